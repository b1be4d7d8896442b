"""Sums over the communities of a graph, from which every score of a partition follows."""

from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.sums import inner_and_outer


class Tally(NamedTuple):
    """One entry for each community, but for ``inner_strengths``, which has one for each node."""

    sizes: np.ndarray
    edges: np.ndarray  # linked pairs inside; a self-loop is no pair
    inner: np.ndarray  # their weight
    loops: np.ndarray  # the weight of self-loops
    cut: np.ndarray  # the weight of edges that leave
    inner_strengths: np.ndarray  # each node's weight of links within its community

    @property
    def volume(self) -> np.ndarray:
        return 2 * (self.inner + self.loops) + self.cut

    @property
    def density(self) -> np.ndarray:
        """The share of pairs that are linked; NaN for a single node, which has no pair."""
        return _ratio(self.edges, self.sizes * (self.sizes - 1.0) / 2, np.nan)

    @property
    def conductance(self) -> np.ndarray:
        """The cut over the smaller of the volumes inside and outside; 0 where nothing leaves."""
        volume = self.volume
        outside = volume.sum() - volume
        if volume.size:  # Subtracting the largest would round the others away.
            outside[volume.argmax()] = np.delete(volume, volume.argmax()).sum()
        return _ratio(self.cut, np.minimum(volume, outside), 0)

    def modularity(self, resolution: float = 1.0) -> float:
        total = self.volume.sum()
        if total == 0:
            return 0.0
        return float(1 - self.cut.sum() / total - resolution * np.square(self.volume / total).sum())


def tally(graph: Graph, labels: np.ndarray, n_groups: int) -> Tally:
    """Sum the graph by labels, which run from 0 to ``n_groups - 1``."""
    labels = labels.astype(np.int32)

    def by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(labels, values, n_groups)

    def by_node(weights: np.ndarray) -> np.ndarray:
        return inner_and_outer(graph.indptr, graph.indices, weights, labels)

    counts = by_node(np.empty(0))
    inner, outer = counts if graph.weights is None else by_node(graph.weights)
    return Tally(
        sizes=np.bincount(labels, minlength=n_groups),
        edges=(by_group(counts[0]) / 2).astype(np.int64),
        inner=by_group(inner) / 2,
        loops=by_group(graph.loops),
        cut=by_group(outer),
        inner_strengths=inner,
    )


def _ratio(top: np.ndarray, bottom: np.ndarray, undefined: float) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.size, float(undefined)), where=bottom > 0)
