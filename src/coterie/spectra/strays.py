"""The last step of `local_clique`: nodes that a cut left on the wrong side go back."""

import math

import numpy as np

from coterie.graph.crosstab import best_by_owner, heirs
from coterie.kernels.evidence import VOLUME
from coterie.multilevel.level import Level, aggregate, connected_pieces, renumber
from coterie.optimize.grouping import Grouping
from coterie.optimize.models import Model
from coterie.optimize.referee import Referee
from coterie.runtime.context import Context
from coterie.spectra.bisection import Division


def return_strays(base: Level, division: Division, null: str, context: Context) -> np.ndarray:
    """Move each node to the leaf where it adds most evidence, and keep each leaf in one piece.

    ``base`` is the graph as `base_level` gives it.
    """
    leaves = division.leaves.copy()
    top = aggregate(base, leaves, renumber(leaves, division.size.size), context.pool)
    if not top.indices.size:
        return leaves
    if null == "auto":
        null = "degree" if Referee(base.indptr).misfit(top.stats) > 0 else "uniform"
    grouping = Grouping.of_pieces(Model.of(base, null), top.stats, leaves)
    grouping.improve(base, context)
    pieces, count = connected_pieces(base.indptr, base.indices, grouping.labels, grouping.n_labels)

    # A crumb is a twig that a cut left loose beside a larger part: no rule ever chose it.
    parent = np.maximum(division.parent, 0)
    crumb = np.isnan(division.threshold[parent]) & (division.start > division.start[parent])
    crumb &= division.size <= math.log(base.n_nodes)
    home = heirs(division.leaves, pieces, division.size.size)
    settled = np.zeros(count, np.bool_)
    settled[home[(home >= 0) & ~crumb]] = True
    settled &= np.bincount(pieces) > 1
    return _join_neighbours(aggregate(base, pieces, count, context.pool), settled)[pieces]


def _join_neighbours(top: Level, settled: np.ndarray) -> np.ndarray:
    """Give each unsettled piece to its best settled neighbour, working outwards."""
    labels, x = np.arange(top.n_nodes), top.stats[:, VOLUME]
    sources, targets, weights = labels.repeat(np.diff(top.indptr)), top.indices, top.channels[0]
    while True:
        open_ = ~settled[sources]
        sources, targets, weights = sources[open_], targets[open_], weights[open_]
        reach = settled[targets]
        if not reach.any():
            # What is left are whole components without a settled piece.
            pooled = np.where(settled, labels, x.size).astype(np.int32)
            return connected_pieces(top.indptr, top.indices, pooled, x.size + 1)[0]
        source, target = sources[reach], labels[targets[reach]]
        gains = weights[reach] - x[source] * x[target] / x.sum()
        labels[source] = best_by_owner(source, target, gains, x.size)[source]
        settled[source] = True
