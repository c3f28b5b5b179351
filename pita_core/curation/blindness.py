"""What an annotator may see of the log."""

from dataclasses import replace

from pita_core.curation.decisions import RULINGS, VERDICTS, Force, Kind
from pita_core.curation.ledger import Ledger
from pita_core.curation.quota import Quota


def visible_to(person: str, ledger: Ledger, quota: Quota) -> Ledger:
    """`ledger` without what others said of a pair that wants opinions, or that tests `person`."""
    gold = [row for kind in VERDICTS for row in ledger.live(kind) if row.force is Force.GOLD]
    if not gold and quota.opinions == 1:
        return ledger
    tests = {ledger.vocabulary.pair(row.a, row.b) for row in gold}
    hidden = {
        row.id
        for pair, rows in ledger.by_pair.items()
        if (person not in ledger.opinions(pair) if pair in tests else quota.is_owed(ledger, pair))
        for row in rows
        if row.annotator != person and row.kind is not Kind.SUGGEST
    }
    # Once it is answered, a gold pair shows as the ruling that it also is.
    rows = (row for row in ledger.rows.values() if row.id not in hidden)
    return Ledger(
        ledger.vocabulary,
        (replace(r, force=Force.RULING) if r.force in RULINGS else r for r in rows),
    )
