"""Modularity maximisation."""

from typing import Any

import numpy as np

from coterie.graph.graph import Graph, as_graph, as_plain_graph
from coterie.multilevel.leiden import Resolution, form_level, leiden, optimize
from coterie.multilevel.level import Level, identity, renumber
from coterie.multilevel.modularity import modularity_level
from coterie.results.partition import Partition
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_choice, check_number, check_whole
from coterie.runtime.progress import Report
from coterie.spectra.bisection import SignRule, divide

# A smaller graph gets more passes after its splits, up to about this much work in entries.
_POLISH_WORK, _MOST_POLISHES = 40_000, 6


def maximize_modularity(
    graph: Any,
    *,
    resolution: float = 1.0,
    search: str = "multilevel",
    refine: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Partition:
    """Find connected communities of high modularity.

    Modularity is the sum of ``A_ij - resolution * k_i * k_j / 2m`` over the pairs within
    communities, divided by ``2m``; a self-loop adds twice its weight to its node's degree k.
    Other kinds of graph have the forms that `metrics.modularity` gives. It finds communities even
    in a random graph: `detect` tells whether they are real.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    resolution
        Higher gives smaller communities.
    search
        ``"multilevel"``: local moves on ever coarser graphs, in time close to linear in the edges.
        ``"spectral"``: split each community in two by the signs of a leading eigenvector, for as
        long as that gains (Newman 2006; Algorithm 3.1 in Ouyang 2015). It takes no directions,
        signs or layers.
    refine
        Multilevel: whether to use Leiden's refinement; without it the search is Louvain's.
        Spectral: whether to move nodes across each cut, and end with Leiden's search from there.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Partition
        The communities, the largest first.

    References
    ----------
    Traag, Waltman and van Eck (2019). From Louvain to Leiden: guaranteeing well-connected
    communities. Scientific Reports 9, 5233.

    Newman (2006). Modularity and community structure in networks. PNAS 103, 8577.

    Examples
    --------
    >>> import networkx as nx
    >>> from coterie import Graph
    >>> round(maximize_modularity(Graph(nx.karate_club_graph(), weight=None)).modularity, 4)
    0.4198
    """
    resolution = check_number("resolution", resolution)
    options = {
        "resolution": resolution,
        "search": check_choice("search", search, ("multilevel", "spectral")),
        "refine": bool(refine),
    }
    seed = check_whole("seed", seed)
    graph = as_graph(graph, on_cluster=search == "multilevel", threads=threads)
    if search == "spectral":
        as_plain_graph(graph, "the spectral search")
    labels = identity(graph.n_nodes)
    with running("maximising modularity", seed, threads, progress) as context:
        if graph.indices.size:
            base, scale, _ = modularity_level(graph)
            if search == "multilevel":
                labels = optimize(base, resolution * scale, context, bool(refine))
            else:
                labels = _by_eigenvectors(graph, resolution, context, bool(refine))
                if refine:
                    labels = _polished(base, resolution * scale, context, labels)
    return Partition(graph, labels, "modularity", options, seed)


def _by_eigenvectors(graph: Graph, resolution: float, context: Context, refine: bool) -> np.ndarray:
    """The splits take no account of a two-mode graph's sides; the polish does."""
    base, _ = form_level(graph.indptr, graph.indices, graph.weights, graph.loops)
    rule = SignRule(resolution / base.stats.sum(), zero_rows=True, refine=refine)
    return divide(base, rule, context).leaves


def _polished(
    base: Level, resolution: Resolution, context: Context, labels: np.ndarray
) -> np.ndarray:
    result = labels, renumber(labels, 2 * labels.size)
    for _ in range(min(1 + _POLISH_WORK // base.indices.size, _MOST_POLISHES)):
        result = leiden(base, resolution, context, result)
    return result[0]
