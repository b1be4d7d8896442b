"""Partitions to climb from."""

from collections.abc import Iterable

import numpy as np

from coterie.graph.sums import neighbour_sums, row_sums
from coterie.kernels.evidence import STUB_PAIRS, VOLUME
from coterie.multilevel.leiden import leiden
from coterie.multilevel.level import group_stats
from coterie.multilevel.moves import Form, move_nodes
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping
from coterie.optimize.merging import connect_and_merge
from coterie.optimize.ripples import Wave
from coterie.optimize.splitting import rippled
from coterie.optimize.tree import Growth, best_cut, flat_cuts, grow_tree

# A dense spot is sought at this charge a pair or more, which keeps chance pieces tiny.
_SPOT_DENSITY = 0.05
# A loose node has under this share of the degree that its group's links lead to.
_LOOSE, _FEW = 0.45, 0.02
_CORE_STEPS = 5


def from_scratch(ground: Ground, growth: Growth) -> Grouping | None:
    """Cut a tree of pieces, then move pieces. None if nothing would merge apart."""
    tree = grow_tree(ground, ground.base, ground.x(ground.base), growth)
    tiers, flat = flat_cuts(tree, ground.model, ground.strong_evidence)
    if not tiers:
        return None
    ground.keep_pieces(*tiers[0])
    for cut in flat:
        ground.note_balanced(cut, tiers[0].holder)
    grouping = best_cut(tiers, flat)
    ground.improve(grouping, tiers[0].level)
    grouping.labels = grouping.compacted().labels.take(tiers[0].holder)
    return grouping


def from_modularity(ground: Ground) -> Grouping:
    """Start from Leiden's answer, whose moves on the way down mend noisy pieces."""
    base, weights = ground.base, ground.sharpened()
    degrees = row_sums(base.indptr, weights)
    plain = base.plain(weights, degrees)
    return _from_pieces(ground, *leiden(plain, 1 / degrees.sum(), ground.context))


def from_ripples(ground: Ground, by: Iterable[Wave]) -> Grouping:
    """Start from the graph's leading eigenvectors, roughly."""
    base, whole = ground.base, np.zeros(ground.base.n_nodes, np.int32)
    return _from_pieces(ground, *rippled(ground, base, whole, ground.x(base), by))


def from_dense_spots(ground: Ground) -> Grouping | None:
    """Start from small dense pieces in a background, which larger pieces would dilute."""
    n, weights = ground.base.n_nodes, ground.sharpened()
    density = row_sums(ground.base.indptr, weights).sum() / n**2
    charge = np.clip(3 * density, _SPOT_DENSITY, (1 + density) / 2)
    pieces, count = move_nodes(
        ground.context, ground.base, Form(weights, np.ones(n), charge), sweeps=5
    )
    stats = group_stats(ground.base, pieces, count)
    return Grouping.of_pieces(ground.model, stats, pieces).with_background()


def from_core(ground: Ground) -> Grouping | None:
    """Start from one community in a background: busy nodes that link to busy nodes.

    Its links may be too few for any piece of it to show, yet they add to its nodes' degrees.
    """
    base, pool = ground.base, ground.context.pool
    lead = base.stats[:, VOLUME] - base.indices.size / base.n_nodes
    for _ in range(_CORE_STEPS):
        votes = np.maximum(lead, 0)
        if not (total := votes.sum()):
            return None
        lead = neighbour_sums(base.indptr, base.indices, votes / total, pool)
        lead -= lead.sum() / lead.size
    votes = np.maximum(lead, 0)
    # The core's nodes lead by at least half as much as the voters do.
    labels = (2 * votes.sum() * lead > (votes * lead).sum()).astype(np.int32)
    return Grouping(ground.model, labels, group_stats(base, labels, 2, pool))


def without_loose_nodes(ground: Ground, grouping: Grouping) -> Grouping | None:
    """Put the nodes with far fewer links than their group's in the background; None if few are.

    The degree model has no cause to keep such a node out of the group that it links to.
    """
    base, groups = ground.base, grouping.groups
    usual = groups[:, STUB_PAIRS] / np.maximum(groups[:, VOLUME], 1)
    firm = base.stats[:, VOLUME] >= (_LOOSE * usual).take(grouping.labels)
    if np.count_nonzero(firm) > (1 - _FEW) * base.n_nodes:
        return None
    labels = grouping.labels * firm
    return Grouping(ground.model, labels, group_stats(base, labels, len(groups))).compacted()


def _from_pieces(ground: Ground, pieces: np.ndarray, count: int) -> Grouping:
    stats = group_stats(ground.base, pieces, count)
    return connect_and_merge(ground, Grouping.of_pieces(ground.model, stats, pieces)).grouping
