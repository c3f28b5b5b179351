"""Substitution groups: the connected components of the approved pairs."""

from collections.abc import Container, Iterable

import networkx as nx
import numpy as np

from pita_core.curation.pairs import Pair, pair_of


class Groups:
    """Follows approvals as they come and go. A group's label is the place of one of its members."""

    def __init__(self, size: int, approved: Iterable[Pair] = ()) -> None:
        self.graph = nx.Graph()
        self.graph.add_nodes_from(range(size))
        self.graph.add_edges_from(approved)
        self.labels = np.arange(size)
        self.members: dict[int, set[int]] = {}
        for component in nx.connected_components(self.graph):
            self._label(component, min(component))

    def of(self, place: int) -> set[int]:
        return self.members[int(self.labels[place])]

    def together(self, pair: Pair) -> bool:
        return bool(self.labels[pair[0]] == self.labels[pair[1]])

    def approve(self, pair: Pair) -> None:
        self.graph.add_edge(*pair)
        if not self.together(pair):
            gone, kept = sorted(
                (int(self.labels[p]) for p in pair), key=lambda g: len(self.members[g])
            )
            self.labels[list(self.members[gone])] = kept
            self.members[kept] |= self.members.pop(gone)

    def withdraw(self, pair: Pair) -> None:
        halves = self.without(pair)
        self.graph.remove_edge(*pair)
        if halves[0] is not halves[1]:
            label = int(self.labels[pair[0]])
            for half in halves:
                self._label(half, label if label in half else min(half))

    def without(self, pair: Pair) -> tuple[set[int], set[int]]:
        """The groups that the pair's two ingredients would be in if it were not approved."""
        whole = self.of(pair[0])
        if not self.graph.has_edge(*pair):
            return whole, self.of(pair[1])
        # Search from both ends in step, so that the work is bounded by the smaller half.
        reached, frontiers = ({pair[0]}, {pair[1]}), ([pair[0]], [pair[1]])
        while frontiers[0] and frontiers[1]:
            side = int(len(reached[1]) < len(reached[0]))
            place = frontiers[side].pop()
            for other in self.graph.neighbors(place):
                if other in reached[side] or (place in pair and other in pair):
                    continue
                if other in reached[1 - side]:
                    return whole, whole
                reached[side].add(other)
                frontiers[side].append(other)
        return (
            (whole - reached[1], reached[1]) if frontiers[0] else (reached[0], whole - reached[0])
        )

    def reached(self, place: int, hidden: Container[Pair]) -> set[int]:
        """The group that `place` would be in if the `hidden` pairs were not approved."""
        view = nx.subgraph_view(self.graph, filter_edge=lambda a, b: pair_of(a, b) not in hidden)
        members: set[int] = nx.node_connected_component(view, place)
        return members

    def _label(self, members: set[int], label: int) -> None:
        self.members[label] = members
        self.labels[list(members)] = label
