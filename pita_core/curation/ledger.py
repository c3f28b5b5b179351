"""What the log amounts to: each pair's standing, and the groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pita_core.curation.decisions import (
    ABOUT_A_PAIR,
    VERDICTS,
    Decision,
    Force,
    Kind,
    Standing,
    latest_of_each,
    standing_of,
)
from pita_core.curation.distances import Distances
from pita_core.curation.groups import Groups
from pita_core.curation.pairs import Pair
from pita_core.curation.vocabulary import Vocabulary

_RETRACTIONS = (Kind.UNDO, Kind.SET_ASIDE)


class Ledger:
    """Takes the log's rows in the server's order, at once or one by one, to the same result."""

    def __init__(self, vocabulary: Vocabulary, log: Iterable[Decision] = ()) -> None:
        self.vocabulary = vocabulary
        self.rows: dict[str, Decision] = {}
        self.batches: dict[str, list[Decision]] = defaultdict(list)
        self.by_person: dict[str, list[Decision]] = defaultdict(list)
        self.by_pair: dict[Pair, list[Decision]] = {}
        self.standings: dict[Pair, Standing] = {}  # of the pairs that are not open
        self.set_aside: set[str] = set()
        self.retractions = 0  # how often rows have stopped or resumed counting
        self._by_kind: dict[Kind, list[Decision]] = defaultdict(list)
        self._taken_back: set[str] = set()
        for row in log:
            self._file(row)
        for pair in self.by_pair:
            self._settle(pair)
        self.groups = Groups(len(vocabulary), self.standing_as(Standing.APPROVED))

    def apply(self, row: Decision) -> dict[Pair, Standing]:
        """Take one more row. Returns the pairs that it bears on, with their standings before."""
        pairs = (self.vocabulary.pair(touched.a, touched.b) for touched in self._file(row))
        before = {pair: self.standing(pair) for pair in pairs if pair}
        for pair, was in before.items():
            now = self._settle(pair)
            if now is Standing.APPROVED and was is not now:
                self.groups.approve(pair)
            elif was is Standing.APPROVED and was is not now:
                self.groups.withdraw(pair)
        return before

    def standing(self, pair: Pair) -> Standing:
        return self.standings.get(pair, Standing.OPEN)

    def standing_as(self, standing: Standing) -> list[Pair]:
        return [pair for pair, found in self.standings.items() if found is standing]

    def tally(self) -> Counter[Standing]:
        return Counter(self.standings.values())

    def is_taken_back(self, row: Decision) -> bool:
        return row.id in self._taken_back or row.batch in self._taken_back

    def counts(self, row: Decision) -> bool:
        return not self.is_taken_back(row) and row.annotator not in self.set_aside

    def verdicts(self, pair: Pair) -> list[Decision]:
        """The approvals and rejections of `pair` that count, in log order."""
        return [
            row for row in self.by_pair.get(pair, ()) if row.kind in VERDICTS and self.counts(row)
        ]

    def opinions(self, pair: Pair) -> dict[str, Decision]:
        """Each person's own last word on `pair`: no ruling, and nothing from imported groups."""
        return latest_of_each(row for row in self.verdicts(pair) if row.force is Force.OPINION)

    def live(self, kind: Kind) -> Iterator[Decision]:
        return (row for row in self._by_kind[kind] if self.counts(row))

    def groups_without(self, person: str) -> Groups:
        """As they would be if the decisions of `person` were set aside."""
        approved = set(self.standing_as(Standing.APPROVED))
        theirs = {self.vocabulary.pair(row.a, row.b) for row in self.by_person.get(person, ())}
        for pair in filter(None, theirs):
            others = [row for row in self.verdicts(pair) if row.annotator != person]
            standing = standing_of(others, self.vocabulary.merged_at(pair))
            (approved.add if standing is Standing.APPROVED else approved.discard)(pair)
        return Groups(len(self.vocabulary), approved)

    def distances(self) -> Distances:
        return Distances(self.vocabulary.vectors.word, self.groups.labels)

    def _file(self, row: Decision) -> list[Decision]:
        """Index `row`, and return the rows whose effect it may change."""
        self.rows[row.id] = row
        self.by_person[row.annotator].append(row)
        self._by_kind[row.kind].append(row)
        if row.batch:
            self.batches[row.batch].append(row)
        if row.kind in ABOUT_A_PAIR and (pair := self.vocabulary.pair(row.a, row.b)):
            self.by_pair.setdefault(pair, []).append(row)
        touched = [row]
        if row.kind not in _RETRACTIONS:
            return touched
        self.retractions += 1
        if row.kind is Kind.UNDO and row.target:
            self._taken_back.add(row.target)
            touched = (
                [self.rows[row.target]]
                if row.target in self.rows
                else list(self.batches.get(row.target, ()))
            )
        if any(other.kind is Kind.SET_ASIDE for other in touched):
            was = self.set_aside
            self.set_aside = {
                r.text for r in self._by_kind[Kind.SET_ASIDE] if not self.is_taken_back(r)
            }
            touched += [
                r for person in was ^ self.set_aside for r in self.by_person.get(person, ())
            ]
        return touched

    def _settle(self, pair: Pair) -> Standing:
        standing = standing_of(self.verdicts(pair), self.vocabulary.merged_at(pair))
        if standing is Standing.OPEN:
            self.standings.pop(pair, None)
        else:
            self.standings[pair] = standing
        return standing
