"""The last step of `local_clique`: nodes that a cut left on the wrong side go back."""

import math

import numpy as np

from coterie.graph.crosstab import heirs
from coterie.models.selection import ModelSelection
from coterie.multilevel.fragments import join_neighbours
from coterie.multilevel.level import Level, aggregate, connected_pieces, renumber
from coterie.optimize.state import BlockState
from coterie.optimize.sweeps import improve
from coterie.runtime.context import Context
from coterie.spectra.bisection import Division


def return_strays(base: Level, division: Division, null: str, context: Context) -> np.ndarray:
    """Move each node to the leaf where it adds most evidence, and keep each leaf in one piece.

    ``base`` is the graph as `ranked_level` gives it.
    """
    leaves = division.leaves.copy()
    top = aggregate(base, leaves, renumber(leaves, division.size.size), context.pool)
    if not top.indices.size:
        return leaves
    groups = np.concatenate([np.zeros_like(top.stats[:1]), top.stats])
    state = BlockState(ModelSelection(base, null).likeliest(groups), leaves + 1, groups)
    improve(context, state, base, settled=1e-4)
    pieces, count = connected_pieces(base.indptr, base.indices, state.labels, state.n_labels)

    # A crumb is a twig that a cut left loose beside a larger part: no rule ever chose it.
    parent = np.maximum(division.parent, 0)
    crumb = np.isnan(division.threshold[parent]) & (division.start > division.start[parent])
    crumb &= division.size <= math.log(base.n_nodes)
    home = heirs(division.leaves, pieces, division.size.size)
    settled = np.zeros(count, np.bool_)
    settled[home[(home >= 0) & ~crumb]] = True
    settled &= np.bincount(pieces) > 1
    return join_neighbours(aggregate(base, pieces, count, context.pool), settled)[pieces]
