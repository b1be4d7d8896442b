"""How well communities fit a graph. Every score uses the weights, in one pass over the edges."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.graph import Graph, as_graph
from coterie.labels import align


class _Totals(NamedTuple):
    """Sums for each community."""

    sizes: np.ndarray
    inner: np.ndarray  # without self-loops
    cut: np.ndarray
    volume: np.ndarray


def modularity(graph: Any, labels: Any, *, resolution: float = 1.0) -> float:
    """The share of the weight inside communities, less its mean given the degrees (Newman 2006).

    It is ``sum(inside_r / m - resolution * (volume_r / 2m) ** 2)``, for a total weight of m. A
    self-loop counts once in ``inside_r`` and twice in ``volume_r``. Without edges it is 0.

    >>> modularity([("a", "b"), ("c", "d")], [{"a", "b"}, {"c", "d"}])
    0.5
    """
    _check_at_least_zero("resolution", resolution)
    totals = _totals(graph, labels)
    whole = totals.volume.sum()
    if whole == 0:
        return 0.0
    return float(1 - totals.cut.sum() / whole - resolution * np.sum((totals.volume / whole) ** 2))


def p_clique_index(graph: Any, labels: Any, p: float) -> float:
    """How far the communities beat random ones of density ``p`` (Ouyang 2015, 3.19).

    It is the mean over all pairs of distinct nodes of ``A_ij - p`` inside a community and of
    ``p - A_ij`` across two. On a weighted graph, p is a weight for each pair.
    """
    _check_at_least_zero("p", p)
    totals = _totals(graph, labels)
    inside, pairs = _pairs(totals.sizes).sum(), _pairs(totals.sizes.sum())
    surplus = totals.inner.sum() - totals.cut.sum() / 2 + p * (pairs - 2 * inside)
    return float(surplus / pairs) if pairs else 0.0


def clique_score(graph: Any, labels: Any) -> np.ndarray:
    """Each community's density: its inner weight over its number of pairs (Ouyang 2015, 3.4).

    Self-loops are left out, and a single node scores 1, as it lacks no edge.
    """
    totals = _totals(graph, labels)
    return _ratio(totals.inner, _pairs(totals.sizes), empty=1.0)


def conductance(graph: Any, labels: Any) -> np.ndarray:
    """Each community's cut over its volume, or over that of the rest if smaller; 0 with no cut."""
    totals = _totals(graph, labels)
    smaller = totals.volume.copy()
    if len(smaller):  # Only the largest can outweigh the rest, and a subtraction could lose them.
        largest = smaller.argmax()
        smaller[largest] = min(smaller[largest], np.delete(smaller, largest).sum())
    return _ratio(totals.cut, smaller)


def normalized_cut(graph: Any, labels: Any) -> float:
    """The sum over the communities of ``cut_r / volume_r``. Lower is better."""
    totals = _totals(graph, labels)
    return float(_ratio(totals.cut, totals.volume).sum())


def ratio_cut(graph: Any, labels: Any) -> float:
    """The sum over the communities of ``cut_r / size_r``. Lower is better."""
    totals = _totals(graph, labels)
    return float(np.sum(totals.cut / totals.sizes))


def quality(
    graph: Any, labels: Any, *, resolution: float = 1.0, p: float | None = None
) -> dict[str, float]:
    """All the scores, with those of single communities averaged over the nodes."""
    graph = as_graph(graph)
    labels = align(labels, graph.nodes)._replace(nodes=None)
    shares = np.bincount(labels.codes) / max(graph.n_nodes, 1)
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "communities": len(labels.communities),
        "modularity": modularity(graph, labels, resolution=resolution),
        "normalized_cut": normalized_cut(graph, labels),
        "ratio_cut": ratio_cut(graph, labels),
        "mean_conductance": float(shares @ conductance(graph, labels)),
        "mean_clique_score": float(shares @ clique_score(graph, labels)),
        **({} if p is None else {"p_clique_index": p_clique_index(graph, labels, p)}),
    }


def _totals(data: Any, labels: Any) -> _Totals:
    graph: Graph = as_graph(data)
    codes = align(labels, graph.nodes).codes
    sizes = np.bincount(codes)
    own = np.repeat(codes, np.diff(graph.indptr))
    crossing = own != codes[graph.indices]
    sums = np.bincount(2 * own + crossing, graph.weights, 2 * len(sizes)).astype(float)
    return _Totals(sizes, sums[::2] / 2, sums[1::2], np.bincount(codes, graph.strengths))


def _pairs(sizes: Any) -> Any:
    return sizes * (sizes - 1.0) / 2


def _ratio(above: np.ndarray, below: np.ndarray, empty: float = 0.0) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), empty), where=below > 0)


def _check_at_least_zero(name: str, value: float) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) < np.inf):
        raise CoterieError(f"{name} must be a finite number of at least 0, not {value!r}")
