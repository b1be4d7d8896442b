"""Power iteration on the non-backtracking matrix, which sees groups too faint for local moves.

Noise fades from walks that never step straight back far sooner than from ordinary ones, and hubs
do not trap them (Krzakala and others 2013).
"""

import math

import numpy as np

from coterie.graph.sums import neighbour_sums
from coterie.multilevel.level import Level
from coterie.runtime.context import Context

# The signs of three vectors tell apart up to eight groups.
_VECTORS = 3
# Over the last four steps noise keeps its height, give or take. A pattern grows by more than this.
_GROWTH = 1.1**4


def sign_labels(level: Level, context: Context) -> np.ndarray | None:
    """Label the nodes by the signs of a few leading vectors; None if those show no pattern."""
    whole = np.zeros(level.n_nodes, np.int32)
    labels, grows = leading_signs(level, whole, context)
    if not grows:
        return None
    for _ in range(1, _VECTORS):
        labels = 2 * labels + leading_signs(level, whole, context)[0]
    return labels


def leading_signs(level: Level, labels: np.ndarray, context: Context) -> tuple[np.ndarray, bool]:
    """A 0 or a 1 for each node, and whether they show a pattern. No link may join two groups."""
    n, degrees = level.n_nodes, np.diff(level.indptr).astype(np.float64)
    volume = np.maximum(np.bincount(labels, degrees), 1)
    branching = np.maximum(np.bincount(labels, degrees**2) / volume - 1, 1)
    # A link is less of a surprise in a dense group, so noise is weaker there.
    absent = np.maximum(1 - volume / np.maximum(np.bincount(labels), 2) ** 2, 0.01)
    growth, fading = np.sqrt(branching * absent)[labels], (degrees - 1) / branching[labels]
    vector, earlier, heights = context.order(n) - (n - 1) / 2, np.zeros(n), []
    labels = labels.astype(np.intp)
    # A vector starts with 1 / n of its energy in any pattern, so a large graph needs more steps.
    for _ in range(max(20, round(1.5 * math.log2(n)))):
        heights.append(np.abs(vector).sum())
        around = neighbour_sums(level.indptr, level.indices, vector, context.pool)
        vector, earlier = around / growth - fading * earlier, vector
        vector -= degrees * (np.bincount(labels, vector) / volume).take(labels)
    context.on_sweep()
    return (vector > 0).astype(np.int32), bool(np.abs(vector).sum() > heights[-4] * _GROWTH)
