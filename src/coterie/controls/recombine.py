"""Evening out the sizes of groups while each stays connected."""

from typing import TYPE_CHECKING

import numpy as np

from coterie.controls.limits import Limits
from coterie.multilevel.clusters import FREE
from coterie.multilevel.level import Level, as_matrix, identity, sort_by_group
from coterie.runtime.context import Context

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Give up after so many recombinations in a row that bring the sizes no nearer. One of many nodes
# counts for several, so that a large graph is refused in about the same time.
_PATIENCE, _NODES_A_TRY = 300, 3000


def even_out(
    base: Level, labels: np.ndarray, limits: Limits, context: Context
) -> np.ndarray | None:
    """Labels whose sizes are within the limits, or None if none were found.

    A group that is too large or too small is pooled with a neighbour, and the pool is cut again
    at one edge of a random spanning tree (DeFord, Duchin and Solomon's recombination).
    """
    sizes = np.bincount(labels)
    if not _excess(sizes, limits).any():
        return labels
    random = np.random.default_rng(context.order(16))
    links = as_matrix(base)
    ordered, starts = sort_by_group(labels, sizes.size)
    members, labels = np.split(ordered, starts[1:-1]), labels.copy()
    least_excess, failures = np.inf, 0.0
    while (excess := _excess(sizes, limits)).any():
        failures = 0 if excess.sum() < least_excess else failures + 1
        least_excess = min(least_excess, excess.sum())
        if failures > _PATIENCE:
            return None
        context.on_sweep()
        one = random.choice(np.flatnonzero(excess))
        around = np.unique(labels[links[members[one]].indices])
        if not (around := around[around != one]).size:
            continue
        other = random.choice(around)
        pool = np.concatenate([members[one], members[other]])
        failures += pool.size / _NODES_A_TRY
        side = _recut(links[pool][:, pool], labels[pool], limits.anchors[pool], limits, random)
        if side is not None:
            for group, nodes in ((one, pool[side]), (other, pool[~side])):
                members[group], labels[nodes], sizes[group] = nodes, group, nodes.size
    return labels


def _excess(sizes: np.ndarray, limits: Limits) -> np.ndarray:
    return np.maximum(limits.least - sizes, 0) + np.maximum(sizes - limits.most, 0)


def _recut(
    links: "csr_array",
    labels: np.ndarray,
    anchors: np.ndarray,
    limits: Limits,
    random: np.random.Generator,
) -> np.ndarray | None:
    """Mark one side of a cut that is no worse for the sizes, and parts no fixed community."""
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    n = labels.size
    pairs = links.tocoo()
    # Old borders weigh a little more, so that the new cut tends to follow them.
    pairs.data = 1 + random.random(pairs.nnz) + 0.1 * (labels[pairs.row] != labels[pairs.col])
    order, parent = breadth_first_order(minimum_spanning_tree(pairs), 0, directed=False)
    if order.size < n:
        return None
    order, below = _depth_first(order, parent)
    # A subtree is a run of the depth-first order.
    starts, lengths = identity(n)[1:], below[order[1:]]
    excess = _excess(lengths, limits) + _excess(n - lengths, limits)
    for anchor in np.unique(anchors[anchors != FREE]):
        held = np.append(0, np.cumsum(anchors[order] == anchor))
        inside = held[starts + lengths] - held[starts]
        excess = np.where((inside == 0) | (inside == held[-1]), excess, np.inf)
    before = _excess(np.unique(labels, return_counts=True)[1], limits).sum()
    if excess.min() > before:
        return None
    best = random.choice(np.flatnonzero(excess == excess.min()))
    side = np.zeros(n, np.bool_)
    side[order[starts[best] : starts[best] + lengths[best]]] = True
    mixed = any(np.unique(anchors[part & (anchors != FREE)]).size > 1 for part in (side, ~side))
    return None if mixed else side


def _depth_first(by_breadth: np.ndarray, parent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A tree's depth-first order, and its subtrees' sizes. SciPy's is quadratic around a hub."""
    n, parents, nodes = parent.size, parent.tolist(), by_breadth[1:].tolist()
    below, place, taken = [1] * n, [0] * n, [1] * n
    for node in reversed(nodes):
        below[parents[node]] += below[node]
    for node in nodes:
        place[node] = place[parents[node]] + taken[parents[node]]
        taken[parents[node]] += below[node]
    return np.argsort(place), np.array(below)
