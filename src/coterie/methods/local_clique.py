"""Clustering by the local clique index."""

from typing import Any

import numpy as np

from coterie.graph.graph import as_plain_graph
from coterie.models.network import ranked_level
from coterie.models.selection import NULLS
from coterie.multilevel.leiden import form_level
from coterie.results.clique_tree import TreePartition
from coterie.runtime.context import running
from coterie.runtime.options import check_choice, check_significance, check_whole
from coterie.runtime.progress import Report
from coterie.spectra.bisection import divide
from coterie.spectra.local import BoundRule, ChanceRule
from coterie.spectra.strays import return_strays

_HEAVIEST_QUANTILE = 0.99


def local_clique(
    graph: Any,
    *,
    alpha: float = 0.025,
    null: str = "auto",
    refine: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> TreePartition:
    """Split the graph in two, again and again, each block at a threshold of its own.

    A block is split where the density between its two parts is under a threshold p that follows
    from its size and density. ``null="uniform", refine=False`` is Algorithm 4.1 of Ouyang (2015).
    Communities are connected, and self-loops play no part. The result's ``tree`` holds each
    block's size, density, threshold and gain.

    Each level of the tree takes O(edges + n log n) time, with a capped number of solver steps for
    each block. There are about log k levels if the splits are even, and k at worst. Memory is
    O(edges).

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    alpha
        The share of a structureless block's nodes that may be split off, on average.
    null
        What chance keeps of a block: ``"uniform"`` its density, ``"degree"`` its degrees too.
        ``"auto"`` keeps the degrees of the blocks in which they are uneven.
    refine
        If false, cut by the signs of an eigenvector, with p from `thresholds.upper_bound`. If true,
        improve each cut by moving nodes, take p from the thinnest cut that chance would leave
        between parts of those sizes, and at the end move each node to its best community. The
        heaviest 1% of the weights are then lowered to the next, so that no outlier rules a block.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    TreePartition
        The communities, with the ``tree`` of splits that made them.

    References
    ----------
    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    section 4.4.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> result = local_clique(ring_of_cliques(4, 8).graph)
    >>> result.sizes.tolist(), result.tree[0].size
    ([8, 8, 8, 8], 32)
    """
    alpha = check_significance(alpha)
    null = check_choice("null", null, NULLS)
    options = {"alpha": alpha, "null": null, "refine": bool(refine)}
    seed = check_whole("seed", seed)
    graph = as_plain_graph(graph, "local_clique", threads=threads)
    weights = graph.weights
    if refine and weights is not None and weights.size:
        weights = np.minimum(weights, np.quantile(weights, _HEAVIEST_QUANTILE, method="lower"))
    level, unit = form_level(graph.indptr, graph.indices, weights)
    with running("splitting blocks", seed, threads, progress) as context:
        rule = ChanceRule(alpha, null) if refine else BoundRule(alpha, null)
        division = divide(level, rule, context, components_first=bool(refine))
        labels = division.leaves
        if refine and graph.indices.size:
            labels = return_strays(ranked_level(graph), division, null, context)
    return TreePartition(graph, labels, division, unit, options, seed)
