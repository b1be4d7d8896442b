"""Power iteration on the non-backtracking matrix, which sees groups too faint for local moves.

Noise fades from walks that never step straight back far sooner than from ordinary ones, and hubs
do not trap them (Krzakala and others 2013).
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from coterie.graph.sums import neighbour_sums
from coterie.multilevel.level import Level
from coterie.runtime.context import Context

# The signs of four vectors tell apart up to sixteen groups.
_VECTORS = 4
# Over the last four steps noise keeps its height, give or take. A pattern grows by more than this.
_GROWTH = 1.1**4


def sign_labels(level: Level, context: Context) -> Iterator[np.ndarray]:
    """Ever finer labels, by the signs of one leading vector more, while those show a pattern."""
    labels = whole = np.zeros(level.n_nodes, np.int32)
    found: list[np.ndarray] = []
    for _ in range(_VECTORS):
        vector, grows = leading_vector(level, whole, context, found)
        if not grows:
            return
        labels = 2 * labels + (vector > 0)
        found.append(vector / np.sqrt(np.square(vector).sum()))
        yield labels


def leading_vector(
    level: Level, labels: np.ndarray, context: Context, known: Sequence[np.ndarray] = ()
) -> tuple[np.ndarray, bool]:
    """A vector apart from the ``known`` ones, and whether it is a pattern. Groups share no link."""
    n, degrees = level.n_nodes, np.diff(level.indptr).astype(np.float64)
    volume = np.maximum(np.bincount(labels, degrees), 1)
    branching = np.maximum(np.bincount(labels, degrees**2) / volume - 1, 1)
    # A link is less of a surprise in a dense group, so noise is weaker there.
    absent = np.maximum(1 - volume / np.maximum(np.bincount(labels), 2) ** 2, 0.01)
    growth, fading = np.sqrt(branching * absent)[labels], (degrees - 1) / branching[labels]
    vector, earlier, heights = context.order(n) - (n - 1) / 2, np.zeros(n), []
    labels = labels.astype(np.intp)
    # A vector starts with 1 / n of its energy in any pattern, so a large graph needs more steps.
    for _ in range(round(2.5 * math.log2(n + 2))):
        heights.append(np.abs(vector).sum())
        around = neighbour_sums(level.indptr, level.indices, vector, context.pool)
        vector, earlier = around / growth - fading * earlier, vector
        vector -= degrees * (np.bincount(labels, vector) / volume).take(labels)
        for other in known:
            vector -= other * (vector * other).sum()
    context.on_sweep()
    return vector, bool(np.abs(vector).sum() > heights[-4] * _GROWTH)
