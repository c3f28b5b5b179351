"""What each person still owes: further opinions, gold pairs, and the pairs that they skipped."""

from collections import defaultdict

from pita_core.curation.decisions import VERDICTS, Force, Kind, deciding
from pita_core.curation.ledger import Ledger
from pita_core.curation.pairs import Pair
from pita_core.curation.quota import Quota
from pita_core.hashing import digest


class Duties:
    def __init__(self, ledger: Ledger, quota: Quota) -> None:
        self._ledger, self._quota = ledger, quota
        self._owed: dict[Pair, set[str]] = {}  # with who has answered
        self._gold: dict[Pair, set[str]] = {}  # with who has met it
        self._skipped: dict[str, dict[Pair, float]] = defaultdict(dict)
        for pair in ledger.by_pair:
            self.follow(pair)

    def owed(self, person: str) -> list[Pair]:
        return sorted(pair for pair, answered in self._owed.items() if person not in answered)

    def gold(self, person: str) -> list[Pair]:
        """In an order of their own for each person."""
        unmet = (pair for pair, met in self._gold.items() if person not in met)
        return sorted(unmet, key=lambda pair: digest(f"{person}{pair}".encode()))

    def skipped(self, person: str) -> dict[Pair, float]:
        """With when."""
        return self._skipped[person]

    def follow(self, pair: Pair) -> None:
        """Call this whenever the rows about `pair` change."""
        ledger = self._ledger
        rows = ledger.by_pair.get(pair, [])
        for row in rows:
            self._skipped[row.annotator].pop(pair, None)
        standing = [row for row in rows if not ledger.is_taken_back(row)]
        for row in standing:
            if row.kind is Kind.SKIP:
                self._skipped[row.annotator][pair] = row.at
            elif row.kind in VERDICTS:
                self._skipped[row.annotator].pop(pair, None)
        self._owed.pop(pair, None)
        if self._quota.is_owed(ledger, pair):
            self._owed[pair] = set(ledger.opinions(pair))
        self._gold.pop(pair, None)
        marked = any(row.force is Force.GOLD for row in standing)
        if marked and any(row.force is Force.GOLD for row in deciding(ledger.verdicts(pair))):
            self._gold[pair] = {r.annotator for r in standing if r.kind in (*VERDICTS, Kind.SKIP)}
