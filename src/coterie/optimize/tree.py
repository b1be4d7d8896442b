"""Trees of ever larger pieces, and the cut through one with the most evidence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from coterie.kernels.pieces import PIECES_SETTLED, next_resolution
from coterie.multilevel.level import Level, aggregate, identity, sum_rows
from coterie.multilevel.moves import Form, move_nodes
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping
from coterie.optimize.models import Model
from coterie.runtime.context import Context

_PROHIBITIVE = 0.8


class Growth(NamedTuple):
    """The resolution at which a tree starts, the lowest that it reaches, and the sweeps a level."""

    resolution: float
    lowest: float
    sweeps: int


FIRST, SECOND, WITHIN = Growth(3.0, 0.1, 10), Growth(1.5, 0.1, 10), Growth(3.0, 0.45, 5)
FIRST_IF_LARGE, WITHIN_IF_LARGE = Growth(3.0, 0.1, 6), Growth(3.0, 0.9, 3)


class Tier(NamedTuple):
    """A level, and which of its nodes holds each node of the level below."""

    level: Level
    holder: np.ndarray


def grow_tree(ground: Ground, level: Level, x: np.ndarray, growth: Growth) -> Iterator[Tier]:
    """Merge nodes into pieces, level by level, as the resolution falls."""
    (resolution, lowest, sweeps), context, height = growth, ground.context, 0
    # In a dense graph a pair may cost about as much as its one edge can earn, so none would join.
    if not level.channels[ground.guide].size and resolution * x.min() ** 2 > _PROHIBITIVE:
        resolution = 1.0
    while level.indices.size and resolution >= lowest:
        form = Form(level.channels[ground.guide], x, resolution)
        holder, count = move_nodes(context, level, form, sweeps=sweeps, settled=PIECES_SETTLED)
        if count == 1:
            break
        resolution = next_resolution(resolution, level.n_nodes, count, height)
        if count < level.n_nodes:
            level = aggregate(level, holder, count, context.pool)
            yield Tier(level, holder)
            x, height = sum_rows(x.reshape(-1, 1), holder, count).reshape(-1), height + 1


def retrace(level: Level, tiers: list[Tier], context: Context) -> list[Tier]:
    """The same pieces, over other links among the same nodes."""
    retraced = []
    for tier in tiers:
        level = aggregate(level, tier.holder, tier.level.n_nodes, context.pool)
        retraced.append(Tier(level, tier.holder))
    return retraced


def flat_cuts(
    tree: Iterable[Tier], model: Model, enough: float
) -> tuple[list[Tier], list[Grouping]]:
    """The tiers, and each as a grouping of the lowest one's nodes.

    They end one past the peak of the evidence, if that peak is ``enough`` to be trusted.
    """
    tiers: list[Tier] = []
    cuts: list[Grouping] = []
    for tier in tree:
        holder = tier.holder.take(cuts[-1].labels - 1) if cuts else identity(tier.level.n_nodes)
        tiers.append(tier)
        cuts.append(Grouping.of_pieces(model, tier.level.stats, holder))
        if len(cuts) > 1 and cuts[-2].evidence > max(cuts[-1].evidence, enough):
            break
    return tiers, cuts


def best_cut(tiers: list[Tier], flat: list[Grouping]) -> Grouping:
    """The best of the flat cuts, after each has merged its branches wherever that pays.

    Merging only from the bottom can stall: while many links run between pieces, one more looks
    like chance.
    """
    peak = max(range(len(flat)), key=lambda height: flat[height].evidence)
    cuts = []
    for start in sorted({0, max(peak - 1, 0), peak}):
        cut = flat[start].copy()
        for tier, above in zip(tiers[start + 1 :], flat[start + 1 :], strict=True):
            if not cut.collapse(above.labels - 1, tier.level.stats) and cut.evidence > 0:
                break
        cuts.append(cut)
    return max(cuts, key=lambda cut: cut.evidence)
