"""The ascent from a start to the highest score near it: move, split and merge."""

from dataclasses import replace

import numpy as np

from coterie.kernels.regroup import LEAST_GAIN
from coterie.kernels.statistics import SIZE
from coterie.optimize.merging import connect_and_merge
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.splitting import split
from coterie.optimize.state import BlockState

# A sample whose splits raise its part of the score by this share makes all groups worth a search.
_WORTH_ALL = 0.06


def ascend(optimizer: Optimizer, state: BlockState, active: np.ndarray | None = None) -> BlockState:
    """Connected communities. Given ``active`` nodes, the work stays around them."""
    schedule, start = optimizer.schedule, state.score
    state = optimizer.pooled(optimizer.polished(state, None if active is None else active.copy()))
    if not schedule.rounds:
        return connect_and_merge(optimizer, optimizer.polished(connect_and_merge(optimizer, state)))
    if active is None:
        schedule = schedule.after_gain((state.score - start) / max(abs(state.score), 1))
        optimizer = replace(optimizer, schedule=schedule)
    searched: set[bytes] = set()
    for rounds_left in reversed(range(schedule.rounds)):
        before, labels = state.score, state.labels
        changed = _split(optimizer, state, active, searched)
        near = None if active is None else active | (state.labels != labels)
        unmerged = optimizer.pooled(state) if changed else state
        state = connect_and_merge(optimizer, unmerged, near)
        if not rounds_left or state.score - before <= schedule.worth_a_round * abs(before):
            break
        if abs(state.score - unmerged.score) > LEAST_GAIN:
            state = optimizer.polished(state, near)
    return state


def _split(
    optimizer: Optimizer, state: BlockState, active: np.ndarray | None, searched: set[bytes]
) -> bool:
    """Search a sample of the groups; then the rest, if the sample hid much."""
    sizes, count = state.groups[:, SIZE], state.n_labels
    shares = sizes / optimizer.base.n_nodes
    chance = np.maximum(optimizer.schedule.split_share, shares)
    if count > 1:  # Two communities that have merged are often the largest.
        chance[1 + sizes[1:].argmax()] = 1
    if active is not None:  # The work follows the change, and many small ones add up to a search.
        stirred = np.bincount(state.labels[active], minlength=count) / np.maximum(sizes, 1)
        chance = np.square(stirred / 0.3)
    chosen = chance * count > optimizer.context.order(count) + 0.5
    before, share, changed = state.score, shares[chosen].sum(), False
    for _ in range(2):
        keys = [row.tobytes() for row in state.groups[chosen]]  # A group is searched only once.
        chosen[chosen] = [key not in searched for key in keys]
        searched.update(keys)
        changed |= split(optimizer, state, chosen)
        hid_much = state.score - before > _WORTH_ALL * share * abs(before)
        if active is not None or share > 0.99 or not hid_much:
            break
        chosen = np.ones(state.n_labels, np.bool_)
    if optimizer.schedule.bisects:
        changed |= split(optimizer, state, np.ones(state.n_labels, np.bool_), bisecting=True)
    return changed
