"""Looking for communities inside communities."""

from collections.abc import Callable, Iterable

import numpy as np

from coterie.kernels.evidence import SIZE
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.level import Level, aggregate, lift
from coterie.multilevel.moves import Form, move_nodes
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping
from coterie.optimize.ripples import Wave, parted, waves
from coterie.optimize.tree import WITHIN, WITHIN_IF_LARGE, Tier, grow_tree, retrace

_ENTRIES_A_BATCH = 3_000_000


def split(
    ground: Ground,
    grouping: Grouping,
    propose: Callable[[Ground, Level, np.ndarray, np.ndarray], list[Tier]],
    *,
    chosen: np.ndarray | None = None,
    crossing: bool = False,
) -> bool:
    """Treat each group as a network of its own, and let its pieces leave it where that pays.

    ``chosen`` marks the labels to search; by default, all. With ``crossing``, pieces see their
    outer links too, and may join another group.
    """
    labels, scales = grouping.labels.copy(), ground.scales(grouping.groups)
    sizes, moves = grouping.groups[:, SIZE].copy(), 0
    before = grouping.labels
    blocks = Blocks(ground.base, labels, grouping.n_labels, chosen)
    for starts in blocks.batches(_ENTRIES_A_BATCH):
        nodes = blocks.members[starts[0] : starts[-1]]
        grouping.labels = labels.take(nodes)
        inner = blocks.cut_out(starts, ground.context.pool)
        x = ground.x(inner, scales.take(grouping.labels))
        tiers = propose(ground, inner, grouping.labels, x)
        del inner, x
        if crossing:
            tiers = retrace(
                blocks.cut_out(starts[[0, -1]], ground.context.pool), tiers, ground.context
            )
        moves += _descend(ground, grouping, tiers)
        labels[nodes] = grouping.labels
    grouping.labels = labels
    if moves and ground.large:
        ground.polished(grouping, labels != before)
    elif moves:
        changed = np.ones(grouping.n_labels, np.bool_)
        changed[: sizes.size] = grouping.groups[: sizes.size, SIZE] != sizes
        ground.polished(grouping, changed.take(labels))
    return moves > 0


def trees(ground: Ground, inner: Level, labels: np.ndarray, x: np.ndarray) -> list[Tier]:
    return list(grow_tree(ground, inner, x, WITHIN_IF_LARGE if ground.large else WITHIN))


def halves(ground: Ground, inner: Level, labels: np.ndarray, x: np.ndarray) -> list[Tier]:
    pieces, count = rippled(ground, inner, labels, x, [next(waves(inner, labels, ground.context))])
    return [Tier(aggregate(inner, pieces, count, ground.context.pool), pieces)]


def rippled(
    ground: Ground, level: Level, labels: np.ndarray, x: np.ndarray, by: Iterable[Wave]
) -> tuple[np.ndarray, int]:
    start = parted(labels, by)
    return move_nodes(
        ground.context, level, Form(level.channels[ground.guide], x, 1.0), start, sweeps=10
    )


def _descend(ground: Ground, grouping: Grouping, tiers: list[Tier]) -> int:
    """Move the pieces of each tier, from the top down, and count the moves."""
    for tier in tiers:
        grouping.labels = lift(grouping.labels, tier.holder, tier.level.n_nodes)
    moves = 0
    for tier in reversed(tiers):
        moves += ground.improve(grouping, tier.level)
        grouping.labels = grouping.labels.take(tier.holder)
    return moves
