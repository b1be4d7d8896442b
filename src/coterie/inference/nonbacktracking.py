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
    n, degrees = level.n_nodes, np.diff(level.indptr).astype(np.float64)
    shares = degrees / degrees.sum()
    branching = max((shares * degrees).sum() - 1, 1)
    # A link is less of a surprise in a dense graph, so noise is weaker there.
    growth = math.sqrt(branching * max(1 - degrees.sum() / n**2, 0.01))
    fading, labels = (degrees - 1) / branching, np.zeros(n, np.int32)
    for place in range(_VECTORS):
        vector, earlier, heights = context.order(n) - (n - 1) / 2, np.zeros(n), []
        # A vector starts with 1 / n of its energy in any pattern, so a large graph needs more steps.
        for _ in range(max(20, round(1.5 * math.log2(n)))):
            heights.append(np.abs(vector).sum())
            around = neighbour_sums(level.indptr, level.indices, vector, context.pool)
            vector, earlier = around / growth - fading * earlier, vector
            vector -= shares * vector.sum()
        context.on_sweep()
        if not place and np.abs(vector).sum() <= heights[-4] * _GROWTH:
            return None
        labels = 2 * labels + (vector > 0)
    return labels
