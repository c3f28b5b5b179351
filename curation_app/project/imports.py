"""Importing decisions, groups and logs, each as a named batch that can be taken back."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from pathlib import Path

from curation_app.clock import when
from curation_app.project.state import State
from curation_app.project.topic import Topic
from db import log, settings
from pita_core.curation.decisions import VERDICTS, Decision, Force, Kind, Standing, new_id
from pita_core.curation.exchange import Known, read_decisions, read_groups, read_log
from pita_core.curation.ledger import Ledger
from pita_core.curation.mending import spanning
from pita_core.curation.naming import by_use, given_names
from pita_core.curation.pairs import Pair
from pita_core.dataset import STARTER
from pita_core.errors import PitaError

EXAMPLE = "example groups (model-labelled)"
_MARK = "import: "  # what tells an import's batch from a batch made on a page


@dataclass(frozen=True)
class Imported:
    batch: str  # empty if nothing was new
    added: int
    unknown: list[str]  # names left out, each with its nearest matches
    clashes: list[str]  # with decisions that stood before


@dataclass(frozen=True)
class Batch:
    name: str
    rows: int


class Imports(Topic):
    def decisions(self, path: Path | str) -> Imported:
        """Columns `a, b, decision`, and optionally `annotator` and `force`."""
        person = self._researcher()
        with self._state.current() as now:
            known = Known(now.vocabulary)
        rows = read_decisions(Path(path), known, person.name)
        with self._state.current() as now:
            ledger = now.ledger
            fresh = [row for row in rows if not _is_repeated(ledger, row)]
            clashes = [
                _clash(ledger, pair, f"{row.annotator} in the file says {row.kind}")
                for row in fresh
                if (pair := now.vocabulary.pair(row.a, row.b))
                and ledger.standing(pair) is _OPPOSED.get(row.kind)
            ]
        return self._store(Path(path).name, fresh, known, clashes)

    def groups(self, path: Path | str, source: str | None = None) -> Imported:
        """Columns `ingredient, group`.

        Each group becomes a spanning set of approvals by `source`.
        """
        self._researcher()
        source = source or Path(path).name
        with self._state.current() as now:
            known = Known(now.vocabulary)
        groups = read_groups(Path(path), known)
        with self._state.current() as now:
            if now.vocabulary is not known.vocabulary:
                raise PitaError("The vocabulary was edited during the import. Try again.")
            rows, clashes = _as_approvals(now.ledger, groups, source)
        return self._store(source, rows, known, clashes)

    def log(self, path: Path | str) -> Imported:
        """A log that `export log` wrote. Rows that are here already are passed over."""
        self._researcher()
        with self._state.current() as now:
            known = Known(now.vocabulary)
        rows = read_log(Path(path), known)
        with self._state.current() as now:
            rows = list({row.id: row for row in rows if row.id not in now.ledger.rows}.values())
            both = Ledger(now.vocabulary, [*now.ledger.rows.values(), *rows])
            clashes = [
                _clash(now.ledger, p, f"is {both.standing(p)} now")
                for p, was in now.ledger.standings.items()
                if both.standing(p) is not was
            ]
            name = _batch_name(Path(path).name) if rows else ""
            # Its rows keep their own batches, so the import is remembered by where they lie.
            with self._state.database.writing() as connection:
                log.append(connection, rows)
                if rows:
                    settings.write(
                        connection,
                        log_imports=now.options.log_imports | {name: (rows[0].id, len(rows))},
                    )
        return Imported(name, len(rows), known.unknown(), clashes)

    def example_groups(self) -> Imported:
        """Load the starter's model-labelled groups."""
        return self.groups(STARTER / "example-groups.csv", source=EXAMPLE)

    def batches(self) -> list[Batch]:
        """The imports that have not been taken back, the oldest first."""
        with self._state.current() as now:
            names = [
                *(name for name in now.ledger.batches if name.startswith(_MARK)),
                *now.options.log_imports,
            ]
            return [Batch(name, len(rows)) for name in names if (rows := _live_rows(now, name))]

    def take_back(self, batch: str) -> None:
        person = self._researcher()
        with self._state.current() as now:
            if not (rows := _live_rows(now, batch)):
                raise PitaError(f"There is no import called {batch!r} to take back.")
            targets = [row.id for row in rows] if batch in now.options.log_imports else [batch]
        self._state.record(Decision(Kind.UNDO, person.name, target=target) for target in targets)

    def _store(
        self, source: str, rows: list[Decision], known: Known, clashes: list[str]
    ) -> Imported:
        batch, now = _batch_name(source) if rows else "", time.time()
        self._state.record(replace(row, batch=batch, at=now) for row in rows)
        return Imported(batch, len(rows), known.unknown(), clashes)


_OPPOSED = {Kind.APPROVE: Standing.REJECTED, Kind.REJECT: Standing.APPROVED}


def _batch_name(source: str) -> str:
    return f"{_MARK}{source[:100]}, {when(time.time())} #{new_id()[:6]}"


def _live_rows(now: State, batch: str) -> list[Decision]:
    rows: Iterable[Decision] = now.ledger.batches.get(batch, ())
    if batch in now.options.log_imports:
        first, count = now.options.log_imports[batch]
        rows = islice(dropwhile(lambda row: row.id != first, now.ledger.rows.values()), count)
    return [row for row in rows if row.kind is not Kind.UNDO and not now.ledger.is_taken_back(row)]


def _is_repeated(ledger: Ledger, row: Decision) -> bool:
    """Whether `row` is already its author's last word on the pair."""
    pair = ledger.vocabulary.pair(row.a, row.b)
    own = [
        r
        for r in (ledger.by_pair.get(pair, ()) if pair else ())
        if r.annotator == row.annotator
        and r.force is row.force
        and r.kind in (*VERDICTS, row.kind)
        and not ledger.is_taken_back(r)
    ]
    return bool(own) and max(reversed(own), key=lambda r: r.at).kind is row.kind


def _as_approvals(
    ledger: Ledger, groups: dict[str, list[int]], source: str
) -> tuple[list[Decision], list[str]]:
    ids, named = ledger.vocabulary.ids, set(given_names(ledger).values())
    rows = []
    for name, members in groups.items():
        for a, b in spanning(ledger, members, afresh=True):
            rows.append(Decision(Kind.APPROVE, source, ids[a], ids[b], force=Force.IMPORTED))
        if len(members) > 1 and not name.isdigit() and name not in named:
            rows.append(
                Decision(Kind.NAME, source, ids[by_use(ledger.vocabulary, members)[0]], text=name)
            )
    group_of = {place: name for name, members in groups.items() for place in members}
    clashes = [
        _clash(ledger, (a, b), f"the file has them {'together' if together else 'apart'}")
        for (a, b), standing in ledger.standings.items()
        if a in group_of and b in group_of
        if standing
        is (Standing.REJECTED if (together := group_of[a] == group_of[b]) else Standing.APPROVED)
    ]
    return [row for row in rows if not _is_repeated(ledger, row)], clashes


def _clash(ledger: Ledger, pair: Pair, but: str) -> str:
    a, b = (ledger.vocabulary.names[place] for place in pair)
    return f"{a} with {b} stood {ledger.standing(pair)}, but {but}"
