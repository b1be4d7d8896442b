"""The ascent from a start to the highest score near it: move, split and merge."""

import numpy as np

from coterie.kernels.regroup import LEAST_GAIN
from coterie.kernels.statistics import SIZE
from coterie.optimize.merging import connect_and_merge
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.splitting import split
from coterie.optimize.state import BlockState

# A round that gains under this share of the score is the last.
_WORTH_A_ROUND = 0.002
# A group with this share of the graph is large enough to have swallowed a small one.
_GIANT = 0.05


def ascend(optimizer: Optimizer, state: BlockState, active: np.ndarray | None = None) -> BlockState:
    """Connected communities. Given ``active`` nodes, the work stays around them."""
    schedule = optimizer.schedule
    state = optimizer.pooled(optimizer.polished(state, None if active is None else active.copy()))
    if not schedule.rounds:
        return connect_and_merge(optimizer, optimizer.polished(connect_and_merge(optimizer, state)))
    searched: set[bytes] = set()
    for rounds_left in reversed(range(schedule.rounds)):
        before, labels = state.score, state.labels
        changed = _split(optimizer, state, active, searched)
        near = None if active is None else active | (state.labels != labels)
        unmerged = optimizer.pooled(state) if changed else state
        state = connect_and_merge(optimizer, unmerged, near)
        if not rounds_left or state.score - before <= _WORTH_A_ROUND * abs(before):
            break
        if abs(state.score - unmerged.score) > LEAST_GAIN:
            state = optimizer.polished(state, near)
    return state


def _split(
    optimizer: Optimizer, state: BlockState, active: np.ndarray | None, searched: set[bytes]
) -> bool:
    """Search the giants and a sample of the rest; then all, if the sample hid much."""
    sizes, count = state.groups[:, SIZE], state.n_labels
    shares = sizes / optimizer.base.n_nodes
    chance = np.maximum(optimizer.schedule.split_share, shares / _GIANT)
    if active is not None:  # The work follows the change, and many small ones add up to a search.
        stirred = np.bincount(state.labels[active], minlength=count) / np.maximum(sizes, 1)
        chance = np.square(stirred / 0.3)
    chosen = chance * count > optimizer.context.order(count) + 0.5
    if optimizer.schedule.rounds > 1:  # A group is known by its statistics, and searched once.
        keys = [row.tobytes() for row in state.groups]
        chosen &= [key not in searched for key in keys]
        searched.update(keys)
    before, share = state.score, shares[chosen].sum()
    changed = split(optimizer, state, chosen)
    if (
        active is None
        and optimizer.schedule.split_share < 1
        and state.score - before > 0.1 * share * before
    ):
        split(optimizer, state, np.ones(state.n_labels, np.bool_))
    if optimizer.schedule.bisects:
        changed |= split(optimizer, state, np.ones(state.n_labels, np.bool_), bisecting=True)
    return changed
