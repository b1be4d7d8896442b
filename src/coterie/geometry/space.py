"""What `detect` needs of a graph whose nodes lie in some space."""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Protocol

import numpy as np

from coterie.graph.graph import Graph
from coterie.multilevel.clusters import resolve


class Division(NamedTuple):
    """A partition, judged against the geometric null."""

    labels: np.ndarray
    evidence: float
    own_evidence: np.ndarray  # for each node, that of its group; NaN for a stray
    n_cuts: int  # the borders that have no gap, and so only slice a cloud

    def at(self, place: np.ndarray) -> "Division":
        """The same for nodes that each stand at a ``place`` among these, or at -1 and alone."""
        alone = self.labels.max(initial=0) + np.cumsum(place < 0)
        labels = np.where(place < 0, alone, np.append(self.labels, 0)[place])
        return self._replace(
            labels=labels, own_evidence=np.append(self.own_evidence, np.nan)[place]
        )


class Clouds(NamedTuple):
    """Nested levels from the finest, and the merges that lead through them all."""

    levels: list[Division]
    chosen: int  # the result: without limits, the finest level that has a gap at every border
    # Rows of a kept and an absorbed label of the finest level; None once limits have bent these.
    merges: np.ndarray | None

    def cut(self, k: int, counted: np.ndarray) -> np.ndarray:
        """Labels that put the ``counted`` nodes in k groups, or as near to k as the merges come."""
        assert self.merges is not None
        slices = self.levels[0].labels
        counts = np.bincount(slices, counted) > 0
        among_counted = counts[self.merges[:, 1]]
        is_made = ~among_counted | (among_counted.cumsum() <= np.count_nonzero(counts) - k)
        return resolve(self.merges[is_made], counts.size)[slices]

    def at(self, place: np.ndarray) -> "Clouds":
        return self._replace(levels=[level.at(place) for level in self.levels])


def weakest_tree(gaps: Iterable[tuple[float, int, int]], count: int) -> tuple[float, list[int]]:
    """The nats of the weakest gaps that join the groups, and the name of what each ends up in.

    Dividing a cloud into g groups takes g - 1 borders. This is Kruskal's algorithm.
    """
    parents, total = list(range(count)), 0.0

    def root(group: int) -> int:
        while parents[group] != group:
            parents[group] = parents[parents[group]]
            group = parents[group]
        return group

    for nats, one, two in sorted(gaps):
        if root(one) != root(two):
            parents[root(one)], total = root(two), total + nats
    return float(total), list(map(root, range(count)))


def without_weights(graph: Graph) -> Graph:
    """A view of the links alone. Weights may be distances, so nothing here reads them."""
    links = copy(graph)
    links.__dict__.update(weights=None, weighted=False, relations=(), is_directed=False, _ties=None)
    return links


class Space(Protocol):
    """Nodes with a notion of closeness, in which a community is a cloud that a gap sets apart."""

    neighbours: Graph  # links each node to its nearest; it has no weights

    def search(self) -> Clouds: ...

    def judge(self, labels: np.ndarray) -> Division: ...
