"""Looking for communities inside communities."""

import numpy as np

from coterie.kernels.statistics import SIZE
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.level import Level, aggregate, lift, renumber
from coterie.optimize.dendrogram import FINE, Coarsening, grow
from coterie.optimize.nonbacktracking import leading_vector
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.state import BlockState

# Groups are cut out in batches of this many entries, which bounds the memory.
_ENTRIES_A_BATCH = 3_000_000
# With fewer, the nodes of a clique inside a group stay scattered over its pieces.
_SWEEPS = 3


def split(
    optimizer: Optimizer, state: BlockState, chosen: np.ndarray, bisecting: bool = False
) -> bool:
    """Treat each chosen group as a network of its own, and let its pieces leave where that pays."""
    groups, pool = state.groups.copy(), optimizer.context.pool
    labels, moves, schedule = state.labels.copy(), 0, optimizer.schedule
    blocks = Blocks(optimizer.base, labels, state.n_labels, chosen)
    for starts in blocks.batches(_ENTRIES_A_BATCH):
        nodes = blocks.members[starts[0] : starts[-1]]
        state.labels = labels.take(nodes)
        inner = blocks.cut_out(starts, pool)
        x = optimizer.x(inner, groups, state.labels)
        if bisecting:
            steps = [_halves(optimizer, inner, state.labels)]
        else:
            steps = list(grow(optimizer, inner, x, FINE, schedule.split_floor, _SWEEPS))
        del inner, x
        level = blocks.cut_out(starts[[0, -1]], pool)  # With the links between the groups.
        for place, step in enumerate(steps):
            level = aggregate(level, step.parent, step.level.n_nodes, pool)
            steps[place] = Coarsening(level, step.parent)
        for step in steps:
            state.labels = lift(state.labels, step.parent, step.level.n_nodes)
        for step in reversed(steps):
            moves += optimizer.improve(state, step.level)
            state.labels = state.labels.take(step.parent)
        labels[nodes] = state.labels
    state.labels = labels
    if moves:
        resized = np.append(state.groups[: len(groups), SIZE] != groups[:, SIZE], True)
        optimizer.polished(state, resized.take(labels, mode="clip"))
    return moves > 0


def _halves(optimizer: Optimizer, inner: Level, labels: np.ndarray) -> Coarsening:
    """The signs of each group's leading vector."""
    context = optimizer.context
    pieces = 2 * labels + (leading_vector(inner, labels, context)[0] > 0)
    count = renumber(pieces, int(pieces.max()) + 1)
    return Coarsening(aggregate(inner, pieces, count, context.pool), pieces)
