"""Dendrograms of ever larger pieces, and the cut through one with the highest score."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from coterie.multilevel.level import Level, aggregate, identity, sum_rows
from coterie.multilevel.moves import Form, move_nodes
from coterie.optimize.optimizer import Optimizer
from coterie.optimize.state import BlockState

# The first pieces are finer than modularity's, so that few of them span two communities.
FINE = 3.0
# From resolution 1 on, it falls by this factor at each level.
_FALL = 0.7
# Pieces are good enough when this share of the nodes still moves, or after so many sweeps.
_SETTLED, _SWEEPS = 0.03, 4


class Coarsening(NamedTuple):
    """A level, and which of its nodes holds each node of the level below."""

    level: Level
    parent: np.ndarray


def grow(
    optimizer: Optimizer,
    level: Level,
    x: np.ndarray,
    resolution: float,
    floor: float,
    sweeps: int = _SWEEPS,
) -> Iterator[Coarsening]:
    """Merge nodes into pieces, level by level, as the resolution falls to ``floor``."""
    context, channel = optimizer.context, optimizer.guide.channel
    # In a dense graph a pair may cost more than its one edge can earn, so none would join.
    if not level.channels[channel].size and resolution * x.min() ** 2 > 1:
        resolution = 1.0
    while level.indices.size and resolution >= floor:
        form = Form(level.channels[channel], x, resolution)
        parent, count = move_nodes(context, level, form, sweeps=sweeps, settled=_SETTLED)
        if count == 1:
            break
        resolution = min(_FALL * resolution, 1.0)
        if count < level.n_nodes:
            level = aggregate(level, parent, count, context.pool)
            yield Coarsening(level, parent)
            x = sum_rows(x.reshape(-1, 1), parent, count).reshape(-1)


def best_cut(
    optimizer: Optimizer, dendrogram: Iterable[Coarsening]
) -> tuple[Coarsening, BlockState] | None:
    """The lowest level, and the best grouping of its nodes; None if nothing merged.

    The flat cut just under the peak merges its branches wherever that pays. Merging only from the
    bottom can stall: while many links run between pieces, one more looks like chance.
    """
    steps: list[Coarsening] = []
    flat: list[BlockState] = []
    for step in dendrogram:
        labels = step.parent.take(flat[-1].labels - 1) if flat else identity(step.level.n_nodes)
        steps.append(step)
        flat.append(BlockState.of_pieces(optimizer.model, step.level.stats, labels))
        if len(flat) > 1 and flat[-2].score > max(flat[-1].score, optimizer.clear_evidence):
            break
    if not steps:
        return None
    peak = max(range(len(flat)), key=lambda height: flat[height].score)
    start = max(peak - 1, 0)
    cut = flat[start]
    for step, above in zip(steps[start + 1 :], flat[start + 1 :], strict=True):
        if not cut.collapse(above.labels - 1, step.level.stats) and cut.score > 0:
            break
    return steps[0], max(cut, flat[peak], key=lambda state: state.score)
