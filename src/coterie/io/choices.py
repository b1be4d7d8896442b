"""Lists of nearest neighbours, known by their arcs before the two directions are merged."""

import numpy as np

from coterie.io.edges import Edges

_FEWEST_NODES, _FEWEST_CHOICES = 40, 3


def lists_nearest(edges: Edges) -> bool:
    """Whether every node chooses as many others, and it shows that it chose the nearest."""
    n, source, target = len(edges.nodes), edges.source, edges.target
    n_loops = int(np.count_nonzero(source == target))
    k, rest = divmod(len(source) - n_loops, max(n, 1))
    if rest or n < _FEWEST_NODES or not _FEWEST_CHOICES <= k < n / 2 or edges.is_signed:
        return False
    others = edges.select(source != target)
    source, target, weights = others.source, others.target, others.weights
    if (np.bincount(source, minlength=n) != k).any() or np.ptp(np.bincount(target)) == 0:
        return False
    # A point is its own nearest neighbour, whereas nobody names themselves as a friend.
    if n_loops == n:
        return True
    if weights is None:
        return False
    # A link that is shorter than the longest choice of both its ends is chosen by both.
    reach = np.zeros(n)
    np.maximum.at(reach, source, weights)
    short = weights < 0.9999 * np.minimum(reach[source], reach[target])  # Lengths are rounded.
    sent, received = (np.bincount(end[short], weights[short], n) for end in (source, target))
    return bool(short.sum() > n / 4 and np.allclose(sent, received, rtol=1e-3, atol=0))
