"""The climb from a start to the most evidence near it."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from coterie.kernels.evidence import SIZE
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping
from coterie.optimize.merging import Summit, connect_and_merge, merge_and_polish
from coterie.optimize.ripples import waves
from coterie.optimize.splitting import halves, split, trees
from coterie.optimize.starts import (
    from_dense_spots,
    from_modularity,
    from_ripples,
    from_scratch,
)
from coterie.optimize.tree import FIRST, FIRST_IF_LARGE, SECOND

_SIZE_WORTH_RIPPLES = 300
_WAVES = 5
_ROUNDS, _WORTH_A_ROUND = 8, 0.002
# A group with this share of the graph is large enough to have swallowed a small one.
_GIANT = 0.05
_FEW, _SAMPLE_EVERY, _WORTH_THE_REST = 50, 10, 0.1


class Climber:
    """The three ways in which a `Contest` tries a model."""

    def afresh(self, ground: Ground) -> Summit | None:
        return self.onward(ground, from_scratch(ground, FIRST_IF_LARGE if ground.large else FIRST))

    def onward(
        self, ground: Ground, start: Grouping | None, polished: bool = False
    ) -> Summit | None:
        if start is None:
            return None
        if not polished:
            start = ground.with_pool(ground.polished(start))
        return _climb(ground, start) if start.evidence > 0 or not ground.large else None

    def restarts(self, ground: Ground) -> Iterator[Summit | None]:
        if not ground.large:
            yield self.onward(ground, from_scratch(ground, SECOND))
        if ground.guide:
            yield self.onward(ground, from_modularity(ground))
        else:
            more = waves(ground.base, np.zeros(ground.base.n_nodes, np.int32), ground.context)
            # Where a wave finds no pattern, there are no groups but perhaps a few small ones.
            if (first := next(more)).grows or not ground.large:
                yield self.onward(ground, from_modularity(ground))
                yield self.onward(ground, from_ripples(ground, [first, *islice(more, _WAVES - 1)]))
        yield self.onward(ground, from_dense_spots(ground))


def _climb(ground: Ground, grouping: Grouping) -> Summit:
    """Split, move and merge while the evidence rises enough to be worth the time."""
    if ground.large and not ground.is_weak(grouping.evidence):
        changed = _split_where_it_pays(ground, grouping)
        return connect_and_merge(ground, ground.with_pool(grouping) if changed else grouping)
    grouping, summit = merge_and_polish(ground, grouping)
    for _ in range(_ROUNDS):
        before = grouping.evidence
        changed = split(ground, grouping, trees, crossing=True)
        if grouping.groups[:, SIZE].max() >= _SIZE_WORTH_RIPPLES:
            changed |= split(ground, grouping, halves)
        if not changed:
            break
        grouping, summit = merge_and_polish(ground, ground.with_pool(grouping))
        if grouping.evidence - before < _WORTH_A_ROUND * abs(before):
            break
    summit = summit or connect_and_merge(ground, grouping)
    ground.note_balanced(summit.grouping)
    return summit


def _split_where_it_pays(ground: Ground, grouping: Grouping) -> bool:
    """Search the giants and a sample of the rest; then all, if the sample hid much."""
    shares = grouping.groups[:, SIZE] / ground.base.n_nodes
    chosen = shares >= _GIANT
    chosen[1 :: _SAMPLE_EVERY if chosen.size > _FEW else 1] = True
    before = grouping.evidence
    changed, share = split(ground, grouping, trees, chosen=chosen), shares[chosen].sum()
    if share < 0.9 and grouping.evidence - before > _WORTH_THE_REST * share * before:
        split(ground, grouping, trees)
    return changed
