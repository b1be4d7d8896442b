"""Telling graphs of closeness from other networks, by their degrees and a small sample of rows.

docs/neighbour-graphs.md lists the signs, and `python -m benchmarks.clouds recognition` tries them.
"""

from typing import NamedTuple

import numpy as np

from coterie.geometry import matrices
from coterie.geometry.overlaps import Overlaps, cosine, spatial_sample, spread_out
from coterie.graph.graph import Graph
from coterie.runtime.sharding import ShardedArray

NEIGHBOURS, DISTANCES, CORRELATIONS = "neighbours", "distances", "correlations"

_FEWEST_POINTS, _FEWEST_SERIES = 40, 8
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 4, 250
_SAMPLED_WEIGHTS = 1_024
_FEW_SHARED = 0.2  # as a Jaccard overlap


class Geometry(NamedTuple):
    """What a graph was recognised as."""

    kind: str
    description: str  # as in "The graph is ..."


def recognise(graph: Graph) -> Geometry | None:
    """What kind of closeness the graph records, if any."""
    n = graph.n_nodes
    if graph.links_neighbours:
        return Geometry(NEIGHBOURS, "a graph of nearest neighbours")
    if n < _FEWEST_SERIES or graph.is_two_mode or graph.layers:
        return None
    if isinstance(graph.indices, ShardedArray):
        return None
    if n >= _FEWEST_POINTS and not graph.is_signed and (k := _jaccard_neighbours(graph.weights)):
        return Geometry(NEIGHBOURS, f"a graph of shared neighbours, out of {k}")
    density = graph.indices.size / (n * (n - 1))
    if graph.weights is not None and density > 0.3:  # Clipping at 0 keeps about half.
        if density > 0.95 and matrices.holds_distances(graph):
            return Geometry(DISTANCES, "a matrix of distances")
        if matrices.holds_correlations(graph):
            return Geometry(CORRELATIONS, "a correlation matrix")
    if n < _FEWEST_POINTS or graph.is_signed or density > 0.95:
        return None
    degrees = np.diff(graph.indptr)
    counts = np.bincount(degrees)
    name = _nearest(graph, degrees, counts) or _mutual(graph, degrees, counts)
    name = name or _weighted(graph, degrees) or _within_radius(graph, degrees)
    return Geometry(NEIGHBOURS, name) if name else None


def _nearest(graph: Graph, degrees: np.ndarray, counts: np.ndarray) -> str | None:
    """Where each point chooses k others, k is the least degree, and the mean is under 2 k."""
    n, k = graph.n_nodes, int(np.argmax(counts > 0))
    # A few nodes may have lost links, as copies do whose distance is 0.
    floor = int(np.argmax(counts.cumsum() > n / 50))
    if counts[floor] > max(4 * counts[floor - 1], n / 30) and graph.indices.size < 1.85 * floor * n:
        k = floor
    # Some choices are mutual, unlike in a graph that grew by k links a node. Not all are.
    if k < _FEWEST_NEIGHBOURS or not 1.05 * k * n < graph.indices.size < 2 * k * (0.998 * n - k):
        return None
    limit = 0.95 if counts[k] > max(n / 30, 4) else 0.6
    if spatial_sample(graph, degrees, limit) or _keeps_shortest(graph, k):
        return f"a graph of {k} nearest neighbours"
    return None


def _keeps_shortest(graph: Graph, k: int) -> bool:
    """Whether each link is among the k lightest of one of its ends, as only distances are."""
    if (weights := graph.weights) is None:
        return False

    def reach(node: int) -> float:
        return np.sort(weights[slice(*graph.indptr[node : node + 2])])[:k].max()

    entries = spread_out(weights.size, _SAMPLED_WEIGHTS)
    ends = np.searchsorted(graph.indptr, entries, "right") - 1, graph.indices[entries]
    reaches = np.array([list(map(reach, nodes)) for nodes in ends])
    # Weights that are mostly equal would pass too, but none is then beyond an end's reach.
    is_beyond = weights[entries] > reaches
    return bool(is_beyond.any(axis=0).mean() > 0.1 and not is_beyond.all(axis=0).any())


def _mutual(graph: Graph, degrees: np.ndarray, counts: np.ndarray) -> str | None:
    """Where only mutual choices count, the degrees end abruptly at k."""
    n, k = graph.n_nodes, counts.size - 1
    mean_degree = graph.indices.size / max(n - counts[0], 1)  # of the nodes that have links
    if not _FEWEST_NEIGHBOURS < k <= min(_MOST_NEIGHBOURS, 30 * mean_degree):
        return None
    below, full = counts[-2:]
    if not (3 <= full < 0.6 * n and below < 4 * full):
        return None
    limit = 0.9 if full > max(n / 30, 4) else 0.6
    if spatial_sample(graph, degrees, limit) or (counts[:2].any() and _has_centre(graph, degrees)):
        return f"a graph of {k} mutual nearest neighbours"
    return None


def _has_centre(graph: Graph, degrees: np.ndarray) -> bool:
    """In many dimensions mutual neighbours share few others, and central points find each other."""
    sample = Overlaps(graph, degrees)
    if not sample.rows.size or not 0 < sample.overlaps.mean() < _FEW_SHARED:
        return False
    # The members of a clique find each other too, so the highest degrees must not decide.
    degrees = np.minimum(degrees, np.quantile(degrees[degrees > 0], 0.9))
    apart = sample.overlaps < 2 * _FEW_SHARED
    ends = degrees[sample.nodes][sample.rows[apart]], degrees[sample.ends[apart]]
    return cosine(*(end - end.mean() for end in ends)) > 0.15


def _weighted(graph: Graph, degrees: np.ndarray) -> str | None:
    """Weights that say how near two points are also say how many neighbours they share."""
    if graph.weights is None or np.count_nonzero(degrees < _FEWEST_NEIGHBOURS) > degrees.size / 5:
        return None
    if (sample := spatial_sample(graph, degrees, 0.8)) is None:
        return None
    values = sample.weights / sample.weights.max()
    agreement = sample.agreement(values)
    if agreement < -0.4:
        return "a graph of neighbours, with distances as weights"
    # Every point has a nearest neighbour, whereas many people have no strong tie.
    heaviest = np.maximum.reduceat(values, sample.starts)
    low, high = np.quantile(heaviest, [0.1, 0.9])
    if agreement > 0.2 and low > 0.35 * high and np.mean(values) > 0.1 * high:
        return "a graph of neighbours, weighted by closeness"
    return None


def _within_radius(graph: Graph, degrees: np.ndarray) -> str | None:
    """Distances crowd up to the radius, and the ends of a longer link share fewer neighbours."""
    if (weights := graph.weights) is None:
        return None
    values = weights[spread_out(weights.size, _SAMPLED_WEIGHTS)]
    if not values.size or np.median(values) < 0.6 * values.max() or np.unique(values).size < 20:
        return None
    sample = Overlaps(graph, degrees)
    if sample.rows.size < _SAMPLED_WEIGHTS / 10:
        return None
    # Six standard errors, counting each link once, keep unrelated weights from passing.
    limit = max(0.25, 6 / np.sqrt(sample.rows.size / 2))
    if sample.agreement(sample.weights) < -min(limit, 0.6) and sample.crossing < 0.95:
        return "a graph of neighbours within a radius, with distances as weights"
    return None


def _jaccard_neighbours(weights: np.ndarray | None) -> int | None:
    """The k for which each weight is s / (2 k - s), with s a count of shared neighbours."""
    if weights is None:
        return None
    values = np.unique(weights[spread_out(weights.size, _SAMPLED_WEIGHTS)])
    if not 4 <= values.size <= 100 or values[-1] > 1:
        return None
    ks = np.arange(_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)
    shared = 2 * ks[:, None] * (values / (1 + values))
    counts = shared.round()
    fits = (np.abs(shared - counts).max(axis=1) < 0.05) & (np.diff(counts).min(axis=1) > 0)
    fits &= np.mean(np.diff(counts) == 1, axis=1) > 0.6
    return int(ks[fits.argmax()]) if fits.any() else None
