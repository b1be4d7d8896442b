"""Sums over the communities of a graph, from which every score of a partition follows."""

from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.margins import margins
from coterie.graph.sums import inner_and_outer


class Tally(NamedTuple):
    """Arrays with an entry for each community, but for ``inner_strengths``, which is by node.

    They count the positive ties, in either direction and in any layer.
    """

    sizes: np.ndarray
    pairs: np.ndarray  # the ties that could lie inside; a self-loop is none
    edges: np.ndarray  # those that do
    inner: np.ndarray  # their weight
    loops: np.ndarray  # the weight of self-loops
    cut: np.ndarray  # the weight of edges that leave
    inner_strengths: np.ndarray  # each node's weight of links within its community
    expected: float  # the weight that the null model puts inside, less that of negative ties
    negative_inside: float = 0.0  # the weight of negative ties inside communities
    negative_total: float = 0.0

    @property
    def volume(self) -> np.ndarray:
        return 2 * (self.inner + self.loops) + self.cut

    @property
    def density(self) -> np.ndarray:
        """The share of the possible ties that exist; NaN where none is possible."""
        return _ratio(self.edges, self.pairs, np.nan)

    @property
    def conductance(self) -> np.ndarray:
        """The cut over the smaller of the volumes inside and outside; 0 where nothing leaves."""
        volume = self.volume
        outside = volume.sum() - volume
        if volume.size:  # Subtracting the largest would round the others away.
            outside[volume.argmax()] = np.delete(volume, volume.argmax()).sum()
        return _ratio(self.cut, np.minimum(volume, outside), 0)

    @property
    def total(self) -> float:
        """The magnitude of all ties."""
        return float(self.volume.sum() / 2 + self.negative_total)

    def modularity(self, resolution: float = 1.0) -> float:
        inside = self.inner.sum() + self.loops.sum() - self.negative_inside
        return float((inside - resolution * self.expected) / self.total) if self.total else 0.0

    @property
    def frustration(self) -> float:
        """The share of the weight that is positive between communities, or negative inside one."""
        return float(self.cut.sum() / 2 + self.negative_inside) / self.total if self.total else 0.0


def tally(graph: Graph, labels: np.ndarray, n_groups: int) -> Tally:
    """Sum the graph by labels, which run from 0 to ``n_groups - 1``."""
    labels = labels.astype(np.int32)

    def by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(labels, values, n_groups)

    sizes = np.bincount(labels, minlength=n_groups)
    if graph.sides is None:
        pairs = sizes * (sizes - 1.0) / 2
    else:
        pairs = by_group(graph.sides) * by_group(~graph.sides)
    sums = (_by_ties if graph.relations else _by_rows)(graph, labels)
    return Tally(
        sizes=sizes,
        pairs=pairs * (1 + graph.is_directed) * max(len(graph.layers), 1),
        edges=(by_group(sums.inner_degrees) / 2).astype(np.int64),
        inner=by_group(sums.inner) / 2,
        loops=by_group(sums.loops),
        cut=by_group(sums.outer),
        inner_strengths=sums.inner,
        expected=sum(
            sign * float((by_group(sent) / total * by_group(received)).sum())
            for sign, total, sent, received in margins(graph)
        ),
        negative_inside=sums.negative_inside,
        negative_total=sums.negative_total,
    )


class _NodeSums(NamedTuple):
    inner_degrees: np.ndarray
    inner: np.ndarray
    outer: np.ndarray
    loops: np.ndarray
    negative_inside: float = 0.0
    negative_total: float = 0.0


def _by_rows(graph: Graph, labels: np.ndarray) -> _NodeSums:
    rows = graph.indptr, graph.indices
    counts = inner_and_outer(*rows, np.empty(0), labels)
    weighed = counts if graph.weights is None else inner_and_outer(*rows, graph.weights, labels)
    return _NodeSums(counts[0], weighed[0], weighed[1], graph.loops)


def _by_ties(graph: Graph, labels: np.ndarray) -> _NodeSums:
    _, source, target, weights, *_ = graph.to_edges()
    weights = np.ones(len(source)) if weights is None else weights
    positive, negative = np.maximum(weights, 0), np.maximum(-weights, 0)
    inside, is_loop = labels[source] == labels[target], source == target

    def at_both_ends(values: np.ndarray) -> np.ndarray:
        return np.bincount(source, values, labels.size) + np.bincount(target, values, labels.size)

    inner = positive * (inside & ~is_loop)
    return _NodeSums(
        inner_degrees=at_both_ends(inner > 0),
        inner=at_both_ends(inner),
        outer=at_both_ends(positive * ~inside),
        loops=np.bincount(source[is_loop], positive[is_loop], labels.size),
        negative_inside=negative[inside].sum(),
        negative_total=negative.sum(),
    )


def _ratio(top: np.ndarray, bottom: np.ndarray, undefined: float) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.size, float(undefined)), where=bottom > 0)
