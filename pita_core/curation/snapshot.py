"""The vocabulary, vectors and standing decisions at one moment."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from pita_core.curation.decisions import Standing
from pita_core.curation.distances import Distances
from pita_core.curation.ledger import Ledger
from pita_core.curation.naming import group_names
from pita_core.curation.pairs import as_array
from pita_core.curation.vectors import Matrix
from pita_core.records import read_arrays, write_arrays

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Regrouping:
    """Groups that became other groups between two snapshots, by their members' names."""

    before: list[list[str]]
    after: list[list[str]]

    @property
    def verb(self) -> str:
        if len(self.after) == 1:
            return "merged"
        return "split" if len(self.before) == 1 else "regrouped"


@dataclass(frozen=True, eq=False)
class Snapshot:
    names: list[str]  # by place
    group_names: list[str]  # by place
    decisions: int  # rows in the log
    ids: Numbers  # by place
    places: Numbers  # by id, merged ingredients' too; -1 for one that is excluded
    labels: Numbers  # by place; equal within a group
    word: Matrix
    name: Matrix
    approved: Numbers  # (pairs, 2)
    rejected: Numbers

    @classmethod
    def of(cls, ledger: Ledger) -> "Snapshot":
        vocabulary, names = ledger.vocabulary, group_names(ledger)
        places = np.full(max(i.id for i in vocabulary.imported) + 1, -1)
        places[list(vocabulary.place_of)] = list(vocabulary.place_of.values())
        return cls(
            names=vocabulary.names,
            group_names=[names[label] for label in ledger.groups.labels.tolist()],
            decisions=len(ledger.rows),
            ids=np.array(vocabulary.ids),
            places=places,
            labels=ledger.groups.labels.copy(),
            word=vocabulary.vectors.word,
            name=vocabulary.vectors.name,
            approved=_in_order(ledger, Standing.APPROVED),
            rejected=_in_order(ledger, Standing.REJECTED),
        )

    @cached_property
    def distances(self) -> Distances:
        return Distances(self.word, self.labels)

    @cached_property
    def ungrouped(self) -> Distances:
        return Distances(self.word, np.arange(len(self.names)))

    def places_of(self, ids: Numbers) -> Numbers:
        """-1 for an ingredient that is excluded here, or was imported later."""
        return np.append(self.places, -1)[np.minimum(ids, len(self.places))]

    def changes_since(self, earlier: "Snapshot") -> list[Regrouping]:
        """What merged or split, the largest first, among the ingredients that both have."""
        here = self.places_of(earlier.ids)
        then = np.flatnonzero(here >= 0)
        now = here[then]
        # A group is as it was if it shares all its members with one group of the other snapshot.
        before, after = earlier.labels[then], self.labels[now]
        shared = _times_found(before * len(self.labels) + after)
        changed = (shared < _times_found(before)) | (shared < _times_found(after))
        members: dict[tuple[int, int], list[str]] = defaultdict(list)
        overlaps = nx.Graph()
        for old, new in zip(then[changed].tolist(), now[changed].tolist(), strict=True):
            ends = (0, int(earlier.labels[old])), (1, int(self.labels[new]))
            overlaps.add_edge(*ends)
            members[ends[0]].append(earlier.names[old])
            members[ends[1]].append(self.names[new])

        def named(groups: set[tuple[int, int]], side: int) -> list[list[str]]:
            names = (sorted(set(members[group])) for group in groups if group[0] == side)
            return sorted(names, key=lambda group: (-len(group), group))

        changes = [
            Regrouping(named(groups, 0), named(groups, 1))
            for groups in nx.connected_components(overlaps)
        ]
        return sorted(changes, key=lambda change: -sum(map(len, change.after)))

    def save(self, path: Path) -> None:
        stored = {name: getattr(self, name) for name in self.__dataclass_fields__}
        arrays = {name: value for name, value in stored.items() if isinstance(value, np.ndarray)}
        rest = json.dumps({name: value for name, value in stored.items() if name not in arrays})
        write_arrays(path, arrays | {"json": np.frombuffer(rest.encode(), dtype=np.uint8)})

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        arrays: dict[str, Any] = read_arrays(path)
        return cls(**json.loads(arrays.pop("json").tobytes()), **arrays)


def _in_order(ledger: Ledger, standing: Standing) -> Numbers:
    pairs = as_array(ledger.standing_as(standing))
    return pairs[np.lexsort(pairs.T[::-1])]


def _times_found(values: Numbers) -> Numbers:
    """For each entry, how many are equal to it."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which]
