"""Making communities connected, and merging them."""

import numpy as np

from coterie.kernels.regroup import LEAST_GAIN
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.multilevel.level import Level, connected_pieces, renumber
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.state import BlockState
from coterie.optimize.sweeps import MOST_SWEEPS, improve

# Changing the background costs a pass over the graph, which under this share of it cannot repay.
STRAYS = 0.01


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
    active = None if near is None else np.bincount(labels[near], minlength=level.n_nodes) > 0
    for _ in range(MOST_SWEEPS):
        moved = _merged(optimizer, state.copy(), level, active)
        if np.array_equal(moved.labels, state.labels):
            break
        if moved.labels[BACKGROUND] == BACKGROUND:
            parent, coarser = _connected(optimizer, level, moved)
            joined, active = parent.take(labels), np.bincount(parent) > 1
        else:  # The background has joined a community, and only its nodes show where it links.
            moved.labels = moved.labels.take(labels)
            (joined, coarser), active = _connected(optimizer, optimizer.base, moved), None
        merged = BlockState.of_level(optimizer.model, coarser)
        # Parting pieces may undo a gain.
        if merged.score < state.score + LEAST_GAIN and state.with_background() is state:
            break
        gain, state, labels, level = merged.score - state.score, merged, joined, coarser
        if gain < optimizer.schedule.settled * abs(state.score):
            break
    state.labels = labels
    return state.with_background()


def _merged(
    optimizer: Optimizer, state: BlockState, level: Level, active: np.ndarray | None
) -> BlockState:
    """Move whole groups, and pool those that are no communities."""
    free = np.ones(level.n_nodes, np.bool_)
    free[BACKGROUND] = level.stats[BACKGROUND, SIZE] > STRAYS * optimizer.base.n_nodes
    improve(optimizer.context, state, level, active, free=free, settled=optimizer.schedule.settled)
    return state.with_background()


def _connected(optimizer: Optimizer, level: Level, state: BlockState) -> tuple[np.ndarray, Level]:
    """Label the communities' connected pieces, the background staying 0, and aggregate them."""
    labels, pool = state.labels, optimizer.context.pool
    pieces, count = connected_pieces(level.indptr, level.indices, labels, state.n_labels, pool)
    pieces += 1
    pieces[labels == BACKGROUND] = BACKGROUND
    count = renumber(pieces, count + 1, fixed=1)
    return pieces, optimizer.aggregate(level, pieces, count)
