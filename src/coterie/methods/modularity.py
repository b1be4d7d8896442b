"""Modularity maximisation."""

from typing import Any

import numpy as np

from coterie.graph.graph import as_graph
from coterie.multilevel.leiden import form_level, leiden, optimize
from coterie.multilevel.level import Level, identity, renumber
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
    It finds communities even in a random graph: `detect` tells whether they are real.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    resolution
        Higher gives smaller communities.
    search
        ``"multilevel"``: local moves on ever coarser graphs, in time close to linear in the edges.
        ``"spectral"``: split each community in two by the signs of a leading eigenvector, for as
        long as that gains (Newman 2006; Algorithm 3.1 in Ouyang 2015).
    refine
        Multilevel: whether to use Leiden's refinement; without it the search is Louvain's.
        Spectral: whether to move nodes across each cut, and end with Leiden's search from there.
    seed, threads, progress
        As in `detect`.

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
    labels = identity(graph.n_nodes)
    with running("maximising modularity", seed, threads, progress) as context:
        if graph.indices.size:
            base, _ = form_level(graph.indptr, graph.indices, graph.weights, graph.loops)
            find = optimize if search == "multilevel" else _by_eigenvectors
            labels = find(base, resolution / base.stats.sum(), context, bool(refine))
    return Partition(graph, labels, "modularity", options, seed)


def _by_eigenvectors(base: Level, resolution: float, context: Context, refine: bool) -> np.ndarray:
    labels = divide(base, SignRule(resolution, zero_rows=True, refine=refine), context).leaves
    if not refine:
        return labels
    result = labels, renumber(labels, 2 * labels.size)
    for _ in range(min(1 + _POLISH_WORK // base.indices.size, _MOST_POLISHES)):
        result = leiden(base, resolution, context, result)
    return result[0]
