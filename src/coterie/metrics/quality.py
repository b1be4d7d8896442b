"""How well communities fit a graph, in time proportional to its edges.

Cuts, volumes and densities count the positive ties, in either direction and in any layer.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.graph.graph import Graph, as_graph
from coterie.graph.kinds import TWO_MODE, kinds_of, refuse_kinds
from coterie.graph.labels import align
from coterie.runtime.options import check_number

if TYPE_CHECKING:
    from coterie.graph.tally import Tally


def modularity(graph: Any, labels: Any, *, resolution: float = 1.0) -> float:
    """The share of the weight inside communities, less its mean given the degrees.

    It is ``sum(inside_r / m - resolution * (volume_r / 2m) ** 2)``, for a total weight of m. A
    self-loop counts once in ``inside_r`` and twice in ``volume_r``. Without edges it is 0.

    With directions, the square becomes ``out_r * in_r / m ** 2``, and on a two-mode graph the like
    product of the two sides' volumes. With signs or layers it is the mean of their modularities,
    weighted by their total weights, in which that of negative ties has its sign turned.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    labels
        A result, an array in the order of the nodes, a dict or a list of sets.
    resolution
        The factor on the null model's term.

    Returns
    -------
    float
        The score. At resolution 1 it is under 1.

    References
    ----------
    Newman (2006). Modularity and community structure in networks. PNAS 103, 8577.

    Barber (2007). Modularity and community detection in bipartite networks. Physical Review E 76,
    066102.

    Leicht and Newman (2008). Community structure in directed networks. Physical Review Letters
    100, 118703.

    Gómez, Jensen and Arenas (2009). Analysis of community structure in networks of correlated
    data. Physical Review E 80, 016114.

    Examples
    --------
    >>> modularity([("a", "b"), ("c", "d")], [{"a", "b"}, {"c", "d"}])
    0.5
    """
    return _tally(graph, labels).modularity(check_number("resolution", resolution))


def frustration(graph: Any, labels: Any) -> float:
    """The share of the weight on positive ties between communities and negative ties inside them.

    Parameters
    ----------
    graph, labels
        As in `modularity`.

    Returns
    -------
    float
        From 0, for factions in perfect balance, to 1.

    References
    ----------
    Doreian and Mrvar (1996). A partitioning approach to structural balance. Social Networks 18,
    149.

    Examples
    --------
    >>> frustration([("a", "b", 3), ("b", "c", -1)], [0, 0, 0])
    0.25
    """
    return _tally(graph, labels).frustration


def p_clique_index(graph: Any, labels: Any, p: float) -> float:
    """How far the communities beat random ones of density ``p``.

    It is the mean over all pairs of distinct nodes of ``A_ij - p`` inside a community and of
    ``p - A_ij`` across two.

    Parameters
    ----------
    graph, labels
        As in `modularity`, but without directions, signs or layers.
    p
        A density or, on a weighted graph, a weight for each pair.

    Returns
    -------
    float
        Higher is better.

    References
    ----------
    Ouyang (2015), equation 3.19.
    """
    graph = as_graph(graph, on_cluster=True)
    return _p_clique_index(graph, _tally(graph, labels), p)


def clique_score(graph: Any, labels: Any) -> np.ndarray:
    """Each community's density: the share of its possible ties that exist.

    Weights and self-loops play no part. A pair of nodes can have a tie in each direction and layer;
    on a two-mode graph, only a pair from the two sides can.

    Parameters
    ----------
    graph, labels
        As in `modularity`.

    Returns
    -------
    numpy.ndarray
        A score for each community, in the sorted order of their labels; NaN if no tie is possible.

    References
    ----------
    Ouyang (2015), equation 3.4.
    """
    return _tally(graph, labels).density


def conductance(graph: Any, labels: Any) -> np.ndarray:
    """Each community's cut over its volume, or over that of the rest if that is smaller.

    Parameters
    ----------
    graph, labels
        As in `modularity`.

    Returns
    -------
    numpy.ndarray
        A score for each community, in the sorted order of their labels; 0 if nothing leaves it.
    """
    return _tally(graph, labels).conductance


def normalized_cut(graph: Any, labels: Any) -> float:
    """The sum over the communities of ``cut_r / volume_r``.

    Parameters
    ----------
    graph, labels
        As in `modularity`.

    Returns
    -------
    float
        Lower is better.

    References
    ----------
    Shi and Malik (2000). Normalized cuts and image segmentation. IEEE Transactions on Pattern
    Analysis and Machine Intelligence 22, 888.
    """
    sums = _tally(graph, labels)
    return _cut_over(sums, sums.volume)


def ratio_cut(graph: Any, labels: Any) -> float:
    """The sum over the communities of ``cut_r / size_r``.

    Parameters
    ----------
    graph, labels
        As in `modularity`.

    Returns
    -------
    float
        Lower is better.

    References
    ----------
    Hagen and Kahng (1992). New spectral methods for ratio cut partitioning and clustering. IEEE
    Transactions on Computer-Aided Design 11, 1074.
    """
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
        **({"frustration": sums.frustration} if graph.is_signed else {}),
        "normalized_cut": _cut_over(sums, sums.volume),
        "ratio_cut": _cut_over(sums, sums.sizes),
        "mean_conductance": _mean_over_nodes(sums, sums.conductance),
        "mean_clique_score": _mean_over_nodes(sums, sums.density),
        **({} if p is None else {"p_clique_index": _p_clique_index(graph, sums, p)}),
    }


def _tally(graph: Any, labels: Any) -> "Tally":
    from coterie.graph.tally import tally  # loads Numba

    graph = as_graph(graph, on_cluster=True)
    labelling = align(labels, graph)
    return tally(graph, labelling.codes, len(labelling.communities))


def _p_clique_index(graph: Graph, sums: "Tally", p: float) -> float:
    refuse_kinds("the p-clique index", kinds_of(graph), takes=[TWO_MODE])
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
