"""Power iteration on the non-backtracking matrix, which sees groups too faint for local moves.

Noise fades from walks that never step straight back far sooner than from ordinary ones, and hubs
do not trap them (Krzakala and others 2013).
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from coterie.graph.sums import neighbour_sums
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.level import NO_WEIGHTS, Level, renumber
from coterie.runtime.context import Context

# The signs of four vectors tell apart up to sixteen groups.
_VECTORS = 4
# Over the last few steps noise keeps its height, give or take. A pattern grows by more than this.
_STEPS_OF_GROWTH, _GROWTH = 4, 1.1**4
_HEAVY = 0.75  # as a rank


def sign_labels(level: Level, context: Context) -> Iterator[np.ndarray]:
    """Ever finer labels, by the signs of one leading vector more, while those show a pattern."""
    labels = whole = np.zeros(level.n_nodes, np.int32)
    found: list[np.ndarray] = []
    for _ in range(_VECTORS):
        vector, grows = leading_vector(level, whole, context, found)
        if not grows[0]:
            return
        labels = 2 * labels + (vector > 0)
        found.append(vector / np.sqrt(np.square(vector).sum()))
        yield labels


def strong_links(level: Level, channels: Sequence[int]) -> Level:
    """The links that any of these channels holds: a layer's ties, or the heaviest quarter."""
    if not level.channels[channels[0]].size:
        return level
    kept = np.flatnonzero(np.any([level.channels[it] > _HEAVY for it in channels], axis=0))
    return Level(kept.searchsorted(level.indptr), level.indices[kept], (NO_WEIGHTS,), level.stats)


def halves(level: Level, labels: np.ndarray, context: Context) -> np.ndarray | None:
    """The labels with each group that shows a pattern cut in two; None if none does."""
    count = int(labels.max()) + 1
    blocks = Blocks(level, labels, count)
    inner = blocks.cut_out(blocks.starts, context.pool)
    vector, grows = leading_vector(inner, labels.take(blocks.members), context)
    if not grows.any():
        return None
    cut = labels + np.int32(count) * ((vector.take(blocks.place) > 0) & grows.take(labels))
    renumber(cut, 2 * count, fixed=1)
    return cut


def leading_vector(
    level: Level, labels: np.ndarray, context: Context, known: Sequence[np.ndarray] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """A vector apart from the ``known`` ones, and whether it is a pattern in each group.

    The groups must share no link.
    """
    n, degrees = level.n_nodes, np.diff(level.indptr).astype(np.float64)
    volume = np.maximum(np.bincount(labels, degrees), 1)
    branching = np.maximum(np.bincount(labels, degrees**2) / volume - 1, 1)
    # A link is less of a surprise in a dense group, so noise is weaker there.
    absent = np.maximum(1 - volume / np.maximum(np.bincount(labels), 2) ** 2, 0.01)
    growth, fading = np.sqrt(branching * absent)[labels], (degrees - 1) / branching[labels]
    vector, earlier = context.order(n) - (n - 1) / 2, np.zeros(n)
    labels = labels.astype(np.intp)
    # A vector starts with 1 / n of its energy in any pattern, so a large graph needs more steps.
    for left in range(round(2.5 * math.log2(n + 2)), 0, -1):
        if left == _STEPS_OF_GROWTH:
            height = np.bincount(labels, np.abs(vector))
        around = neighbour_sums(level.indptr, level.indices, vector, context.pool)
        vector, earlier = around / growth - fading * earlier, vector
        vector -= degrees * (np.bincount(labels, vector) / volume).take(labels)
        for other in known:
            vector -= other * (vector * other).sum()
    context.on_sweep()
    return vector, np.bincount(labels, np.abs(vector)) > height * _GROWTH
