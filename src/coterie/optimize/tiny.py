"""The search on a tiny graph, where a call from Python for each level would cost more than it."""

from collections.abc import Iterator

import numpy as np

from coterie.kernels import cycle
from coterie.kernels.evidence import MODEL_ENTRIES, STAT_COLUMNS, TOTAL_ENTRIES
from coterie.kernels.regroup import ALL_NEIGHBOURS, LEAST_GAIN, TRIES
from coterie.kernels.stack import COUNTS, RANK_SUMS, SHARP, VISIBLE, Stack
from coterie.multilevel.level import Level
from coterie.optimize.ground import Ground, sharpen
from coterie.optimize.grouping import Grouping
from coterie.optimize.merging import Summit
from coterie.optimize.tree import FIRST, SECOND, WITHIN, Growth
from coterie.runtime.context import Context

_TIERS = 8
_THIRD = SECOND._replace(resolution=1.0)


class TinyClimber:
    """Stands in for a `Climber`. Its kernels leave their results on one `Stack`."""

    def __init__(self, base: Level, context: Context) -> None:
        self._base, self._seed, self._stack = base, context.seed, _new_stack(base)
        # Starts often end in one partition, known here by its evidence. It is split only once.
        self._searched: set[tuple[float, int]] = set()

    def afresh(self, ground: Ground, growth: Growth = FIRST) -> Summit | None:
        stack, guide = self._stack, SHARP if ground.guide else COUNTS
        stack.model[:], stack.groups[0] = ground.model.entries, ground.model.whole
        height = cycle.grow(stack, 1, guide, *growth, self._seed())
        if not height:
            return None
        pieces = stack.holders[0, : self._base.n_nodes].copy()
        stats = stack.stats[1, : stack.sizes[1]].copy()
        cycle.cut(stack, height, guide, self._seed())
        count, evidence = cycle.connect(stack)
        if evidence <= 0:
            ground.note_balanced(self._grouping(ground, 0, count))
        if ground.is_weak(evidence):
            spots = Grouping.of_pieces(ground.model, stats, pieces).with_background()
            if spots and spots.evidence > evidence:
                return self.onward(ground, spots)
        cycle.descend(stack, 1, count, ALL_NEIGHBOURS, True, self._seed())
        return self._climb(ground, least=-np.inf if growth is FIRST else 0)

    def onward(self, ground: Ground, start: Grouping, polished: bool = False) -> Summit | None:
        self._stack.model[:] = ground.model.entries
        cycle.descend(self._stack, 0, self._load(start, 0), TRIES, not polished, self._seed())
        return self._climb(ground)

    def restarts(self, ground: Ground) -> Iterator[Summit | None]:
        return (self.afresh(ground, growth) for growth in (SECOND, _THIRD))

    def _climb(self, ground: Ground, least: float = -np.inf) -> Summit:
        """Merge; if the evidence is then over ``least``, split and merge while that gains."""
        stack, guide = self._stack, SHARP if ground.guide else COUNTS
        count, evidence = self._merge(ground)
        summit = self._summit(ground, count)
        while evidence > least and (known := (round(evidence, 6), guide)) not in self._searched:
            self._searched.add(known)
            height = cycle.grow(stack, count, guide, *WITHIN, self._seed())
            if not cycle.descend(stack, height, count, TRIES, False, self._seed()):
                break
            least, (count, evidence) = evidence, self._merge(ground)
            if evidence > least:
                summit = self._summit(ground, count)
        return summit

    def _merge(self, ground: Ground) -> tuple[int, float]:
        """Connect, pool, merge and move nodes, until that gains no more."""
        reached = -np.inf
        while True:
            count, evidence = cycle.connect(self._stack)
            if evidence < reached + LEAST_GAIN:
                return count, evidence
            reached, top = evidence, self._grouping(ground, 1, count)
            pooled = top.weak_ones_pooled().false_ones_pooled()
            count = count if pooled is top else self._load(pooled, 1)
            if not cycle.descend(
                self._stack, 1, count, ALL_NEIGHBOURS, pooled is not top, self._seed()
            ):
                return count, evidence

    def _load(self, grouping: Grouping, tier: int) -> int:
        self._stack.labels[tier, : grouping.labels.size] = grouping.labels
        self._stack.groups[: grouping.n_labels] = grouping.groups
        return grouping.n_labels

    def _grouping(self, ground: Ground, tier: int, count: int) -> Grouping:
        labels = self._stack.labels[tier, : self._stack.sizes[tier]]
        return Grouping(ground.model, labels.copy(), self._stack.groups[:count].copy())

    def _summit(self, ground: Ground, count: int) -> Summit:
        stack, base, grouping = self._stack, self._base, self._grouping(ground, 0, count)
        indptr = stack.indptr[1, : count + 1].copy()
        indices = stack.indices[1, : indptr[-1]].copy()
        channels = tuple(stack.channels[1, : len(base.channels), : indices.size].copy())
        ground.note_balanced(grouping)
        stats = grouping.groups.copy()
        return Summit(grouping, Level(indptr, indices, channels, stats, base.inner_columns))


def _new_stack(base: Level) -> Stack:
    n, entries = base.n_nodes, base.indices.size
    slots = 2 * n + 2
    stack = Stack(
        sizes=np.empty(_TIERS, np.int64),
        indptr=np.empty((_TIERS, n + 2), np.int64),
        indices=np.empty((_TIERS, entries), np.int32),
        channels=np.empty((_TIERS, VISIBLE + 1, entries), np.float32),
        stats=np.empty((_TIERS, n + 1, STAT_COLUMNS)),
        holders=np.empty((_TIERS, n + 1), np.int32),
        labels=np.empty((_TIERS, n + 1), np.int32),
        model=np.empty(MODEL_ENTRIES),
        groups=np.empty((slots, STAT_COLUMNS)),
        totals=np.empty((4, TOTAL_ENTRIES)),
        scales=np.empty(slots),
        integers=np.empty((3, slots + 1), np.int32),
        floats=np.empty((2, 2 * slots)),
        zeros=np.zeros((2, slots)),
        marks=np.empty(n + 1, np.bool_),
        starts=np.empty(n + 2, np.int64),
    )
    stack.sizes[0], stack.indptr[0, : n + 1], stack.indices[0] = n, base.indptr, base.indices
    stack.stats[0, :n], stack.labels[0], stack.channels[0, COUNTS] = base.stats, 0, 1
    if len(base.channels) > 1:
        stack.channels[0, RANK_SUMS] = base.channels[1]
        sharp = sharpen(base.channels[1])
        stack.channels[0, SHARP] = sharp * (entries / sharp.sum())
    return stack
