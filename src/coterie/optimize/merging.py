"""Making communities connected, and merging them."""

import numpy as np

from coterie.kernels.regroup import LEAST_GAIN, Tries
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.multilevel.level import Level, connected_pieces, renumber
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.state import BlockState
from coterie.optimize.sweeps import improve

# Scoring this many merges takes under a millisecond, so a small level tries them all.
_MERGES = 5_000


def connect(optimizer: Optimizer, state: BlockState) -> BlockState:
    """Part each community into its connected pieces."""
    labels, level = _connected(optimizer, optimizer.base, state)
    return BlockState(optimizer.model, labels, level.stats)


def connect_and_merge(
    optimizer: Optimizer, state: BlockState, near: np.ndarray | None = None
) -> BlockState:
    """Part each community into its connected pieces, then merge whatever gains by it.

    Given ``near``, only the communities of the nodes that it marks look for a merge.
    """
    labels, level = _connected(optimizer, optimizer.base, state)
    state = BlockState.of_level(optimizer.model, level)
    reached, active = -np.inf, None
    if near is not None:
        active = np.bincount(labels[near], minlength=level.n_nodes) > 0
    while state.score > reached + LEAST_GAIN:  # Parting pieces may undo a gain.
        small = level.indices.size < _MERGES
        # Moving the background costs a pass over the whole graph, which a few strays cannot repay.
        free = np.ones(level.n_nodes, np.bool_)
        free[BACKGROUND] = small or level.stats[BACKGROUND, SIZE] > 0.01 * labels.size
        reached = state.score if reached > -np.inf else -np.finfo(float).max
        moves = improve(
            *(optimizer.context, state, level, None if small else active),
            free=free,
            tries=Tries(level.n_nodes, 0.0) if small else optimizer.schedule.tries,
            settled=optimizer.schedule.settled,
        )
        moved, state = state, state.with_background()
        if state is moved and not moves:
            break
        if state.labels[BACKGROUND] == BACKGROUND:
            parent, level = _connected(optimizer, level, state)
            labels, active = parent.take(labels), np.bincount(parent) > 1
        else:  # The background has joined a community, and only its nodes show where it links.
            state.labels = state.labels.take(labels)
            (labels, level), active = _connected(optimizer, optimizer.base, state), None
        state = BlockState.of_level(optimizer.model, level)
    state.labels = labels
    return state.with_background()


def _connected(optimizer: Optimizer, level: Level, state: BlockState) -> tuple[np.ndarray, Level]:
    """Label the communities' connected pieces, the background staying 0, and aggregate them."""
    labels, pool = state.labels, optimizer.context.pool
    pieces, count = connected_pieces(level.indptr, level.indices, labels, state.n_labels, pool)
    pieces += 1
    pieces[labels == BACKGROUND] = BACKGROUND
    count = renumber(pieces, count + 1, fixed=1)
    return pieces, optimizer.aggregate(level, pieces, count)
