"""Making communities connected, and merging them."""

from typing import NamedTuple

import numpy as np

from coterie.kernels.evidence import BACKGROUND, SIZE
from coterie.kernels.regroup import ALL_NEIGHBOURS, LEAST_GAIN, TRIES
from coterie.multilevel.level import Level, connected_pieces, renumber
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping

_ENTRIES_WORTH_EVERY_MERGE = 5_000
_STRAYS = 0.01


class Summit(NamedTuple):
    """A grouping of the graph's nodes into connected communities, and the graph of those."""

    grouping: Grouping
    level: Level


def connect(ground: Ground, grouping: Grouping) -> Summit:
    """Part each community into its connected pieces."""
    labels, level = _connected(ground, ground.base, grouping)
    return Summit(Grouping(ground.model, labels, level.stats.copy()), level)


def connect_and_merge(ground: Ground, grouping: Grouping, near: np.ndarray | None = None) -> Summit:
    """Part each community into its connected pieces, then merge whatever gains by it.

    Given ``near``, only the communities of the nodes that it marks look for a merge.
    """
    labels, level = _connected(ground, ground.base, grouping)
    grouping = Grouping.of_level(ground.model, level)
    reached, active = -np.inf, None
    if near is not None:
        active = np.bincount(labels[near], minlength=level.n_nodes) > 0
    while True:
        small = level.indices.size < _ENTRIES_WORTH_EVERY_MERGE
        tries = ALL_NEIGHBOURS if small else TRIES
        # Moving the background costs a pass over the whole graph, which a few strays cannot repay.
        free = np.ones(level.n_nodes, np.bool_)
        free[BACKGROUND] = small or level.stats[BACKGROUND, SIZE] > _STRAYS * labels.size
        moves = grouping.improve(
            level,
            ground.context,
            None if small else active,
            free=free,
            tries=tries,
            settled=ground.settled,
        )
        moved, grouping = grouping, grouping.false_ones_pooled()
        if grouping is moved and not moves:
            break
        if grouping.labels[BACKGROUND] == BACKGROUND:
            holder, level = _connected(ground, level, grouping)
            labels, active = holder.take(labels), np.bincount(holder) > 1
        else:  # The background has joined a community, and only its nodes show where it links.
            grouping.labels = grouping.labels.take(labels)
            (labels, level), active = _connected(ground, ground.base, grouping), None
        grouping = Grouping.of_level(ground.model, level)
        if grouping.evidence < reached + LEAST_GAIN:  # Parting pieces may undo a gain.
            break
        reached = grouping.evidence
    grouping.labels = labels
    return Summit(grouping, level)


def merge_and_polish(ground: Ground, grouping: Grouping) -> tuple[Grouping, Summit | None]:
    """Merge, then move nodes. Where no merge changed anything, the summit comes too."""
    summit = connect_and_merge(ground, grouping)
    if abs(summit.grouping.evidence - grouping.evidence) > LEAST_GAIN:
        return ground.polished(summit.grouping), None
    return summit.grouping.copy(), summit


def _connected(ground: Ground, level: Level, grouping: Grouping) -> tuple[np.ndarray, Level]:
    """Label the communities' connected pieces, the background staying 0, and aggregate them."""
    labels, pool = grouping.labels, ground.context.pool
    pieces, count = connected_pieces(level.indptr, level.indices, labels, grouping.n_labels, pool)
    pieces += 1
    pieces[labels == BACKGROUND] = BACKGROUND
    count = renumber(pieces, count + 1, fixed=1)
    return pieces, ground.aggregate(level, pieces, count)
