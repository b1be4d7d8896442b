"""How well communities fit a graph, in time proportional to its edges."""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.graph.graph import as_graph
from coterie.graph.labels import align
from coterie.runtime.options import check_number

if TYPE_CHECKING:
    from coterie.graph.tally import Tally


def modularity(graph: Any, labels: Any, *, resolution: float = 1.0) -> float:
    """The share of the weight inside communities, less its mean given the degrees (Newman 2006).

    It is ``sum(inside_r / m - resolution * (volume_r / 2m) ** 2)``, for a total weight of m. A
    self-loop counts once in ``inside_r`` and twice in ``volume_r``. Without edges it is 0.

    >>> modularity([("a", "b"), ("c", "d")], [{"a", "b"}, {"c", "d"}])
    0.5
    """
    return _tally(graph, labels).modularity(check_number("resolution", resolution))


def p_clique_index(graph: Any, labels: Any, p: float) -> float:
    """How far the communities beat random ones of density ``p`` (Ouyang 2015, 3.19).

    It is the mean over all pairs of distinct nodes of ``A_ij - p`` inside a community and of
    ``p - A_ij`` across two. On a weighted graph, p is a weight for each pair.
    """
    return _p_clique_index(_tally(graph, labels), p)


def clique_score(graph: Any, labels: Any) -> np.ndarray:
    """Each community's density: the share of its pairs that are linked (Ouyang 2015, 3.4).

    Weights and self-loops play no part. A single node has no pair, and scores NaN.
    """
    return _tally(graph, labels).density


def conductance(graph: Any, labels: Any) -> np.ndarray:
    """Each community's cut over its volume, or over that of the rest if smaller; 0 with no cut."""
    return _tally(graph, labels).conductance


def normalized_cut(graph: Any, labels: Any) -> float:
    """The sum over the communities of ``cut_r / volume_r``. Lower is better."""
    sums = _tally(graph, labels)
    return _cut_over(sums, sums.volume)


def ratio_cut(graph: Any, labels: Any) -> float:
    """The sum over the communities of ``cut_r / size_r``. Lower is better."""
    sums = _tally(graph, labels)
    return _cut_over(sums, sums.sizes)


def quality(
    graph: Any, labels: Any, *, resolution: float = 1.0, p: float | None = None
) -> dict[str, float]:
    """All the scores, with those of single communities averaged over the nodes."""
    graph = as_graph(graph, on_cluster=True)
    sums = _tally(graph, labels)
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "communities": len(sums.sizes),
        "modularity": sums.modularity(check_number("resolution", resolution)),
        "normalized_cut": _cut_over(sums, sums.volume),
        "ratio_cut": _cut_over(sums, sums.sizes),
        "mean_conductance": _mean_over_nodes(sums, sums.conductance),
        "mean_clique_score": _mean_over_nodes(sums, sums.density),
        **({} if p is None else {"p_clique_index": _p_clique_index(sums, p)}),
    }


def _tally(graph: Any, labels: Any) -> "Tally":
    from coterie.graph.tally import tally  # loads Numba

    graph = as_graph(graph, on_cluster=True)
    labelling = align(labels, graph)
    return tally(graph, labelling.codes, len(labelling.communities))


def _p_clique_index(sums: "Tally", p: float) -> float:
    n = float(sums.sizes.sum())
    pairs, inside = n * (n - 1) / 2, np.sum(sums.sizes * (sums.sizes - 1.0)) / 2
    surplus = sums.inner.sum() - sums.cut.sum() / 2 + check_number("p", p) * (pairs - 2 * inside)
    return float(surplus / pairs) if pairs else 0.0


def _cut_over(sums: "Tally", measure: np.ndarray) -> float:
    is_cut = sums.cut > 0
    return float(np.sum(sums.cut[is_cut] / measure[is_cut]))


def _mean_over_nodes(sums: "Tally", values: np.ndarray) -> float:
    known = ~np.isnan(values)
    return float(np.average(values[known], weights=sums.sizes[known])) if known.any() else np.nan
