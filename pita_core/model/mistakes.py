"""Where a model is wrong: by dish, by ingredient, and by the pairs that it confuses."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pita_core.curation.pairs import Pair, pair_of
from pita_core.model.amounts import regrouped, row_of
from pita_core.model.transport import transport
from pita_core.model.yardstick import Yardstick, under


@dataclass(frozen=True)
class Flow:
    predicted: str
    true: str
    grams: float
    distance: float


@dataclass(frozen=True)
class DishView:
    title: str
    photo: str | None
    cvg: float
    iou: float
    emd: float
    true: dict[str, float]  # grams per 1000 g
    predicted: dict[str, float]
    flows: list[Flow]  # the optimal transport


@dataclass(frozen=True)
class ErrorRow:
    name: str
    dishes: int  # that have it
    predicted: int
    precision: float | None
    recall: float | None
    error: float  # mean absolute grams per 1000 g, over the dishes that have it or were said to


@dataclass(frozen=True)
class Confusion:
    a: str
    b: str
    grams: float  # moved between the two, over all dishes
    dishes: int


class Mistakes:
    def __init__(self, yardstick: Yardstick, by_id: csr_array) -> None:
        self._yardstick, self._snapshot = yardstick, yardstick.snapshot
        self._predicted = under(yardstick.snapshot, by_id)
        self._scores = yardstick.per_dish(by_id)
        self._best_first = np.argsort(self._scores.emd, kind="stable")

    def __len__(self) -> int:
        return len(self._best_first)

    def dish(self, rank: int) -> DishView:
        """The dish with the `rank`-th lowest EMD, from 0."""
        row, names, scores = self._best_first[rank], self._snapshot.names, self._scores
        dish = self._yardstick.dishes[row]
        true, predicted = (
            {
                names[place]: float(grams)
                for place, grams in sorted(
                    zip(*row_of(amounts, row), strict=True), key=lambda entry: -entry[1]
                )
            }
            for amounts in (self._yardstick.true, self._predicted)
        )
        flows = [
            Flow(names[a], names[b], grams, distance) for a, b, grams, distance in self._flows(row)
        ]
        photo = dish.photos[0] if dish.photos else None
        return DishView(
            dish.title or f"Dish {dish.id}",
            photo,
            scores.cvg[row],
            scores.iou[row],
            scores.emd[row],
            true,
            predicted,
            flows,
        )

    def errors(self, *, by_group: bool = False) -> list[ErrorRow]:
        """The most frequent first."""
        true, predicted, names = self._yardstick.true, self._predicted, self._snapshot.names
        if by_group:
            group = self._snapshot.distances.group
            names = [
                self._snapshot.group_names[place]
                for place in np.unique(group, return_index=True)[1]
            ]
            true = regrouped(true, group, len(names))
            predicted = regrouped(predicted, group, len(names))
        has, said, right = (
            (present > 0).sum(axis=0).tolist()
            for present in (true, predicted, true.minimum(predicted))
        )
        missed = abs(true - predicted).sum(axis=0).tolist()
        rows = [
            ErrorRow(name, h, s, r / s if s else None, r / h if h else None, grams / (h + s - r))
            for name, h, s, r, grams in zip(names, has, said, right, missed, strict=True)
            if h or s
        ]
        return sorted(rows, key=lambda row: -row.dishes)

    @cached_property
    def confusions(self) -> list[Confusion]:
        """Pairs in different groups, by the mass that the transport moves between them."""
        moved: dict[Pair, float] = defaultdict(float)
        dishes: Counter[Pair] = Counter()
        for row in range(len(self)):
            for a, b, grams, distance in self._flows(row):
                if distance > 0:
                    moved[pair_of(a, b)] += grams
                    dishes[pair_of(a, b)] += 1
        names = self._snapshot.names
        return [
            Confusion(names[a], names[b], moved[a, b], dishes[a, b])
            for a, b in sorted(moved, key=lambda pair: -moved[pair])
        ]

    def _flows(self, row: int) -> list[tuple[int, int, float, float]]:
        (sources, given) = row_of(self._predicted, row)
        (targets, needed) = row_of(self._yardstick.true, row)
        if not len(sources):
            return []
        costs = self._snapshot.distances.block(sources, targets)
        plan = transport(given, needed, costs).plan
        return [
            (int(sources[i]), int(targets[j]), float(plan[i, j]), float(costs[i, j]))
            for i, j in np.argwhere(plan > 1e-6)
        ]
