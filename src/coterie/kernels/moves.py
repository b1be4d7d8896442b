"""Local moves on the form ``sum(A_ij - resolution * x_i * x_j)`` over pairs in one group.

``table`` has a row for each label: an accumulator of links, then the group's sum of x, side by side
so that one cache miss brings both. ``counts`` holds the groups' sizes. Label ``spare + i`` is kept
for node i to stand alone in. A *proposal* is a node and its new label; its *margin* is the links
that the node would gain.
"""

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.links import gather_links, sum_up
from coterie.kernels.machine import NODES_IN_CACHE, either, prefetch

LINKS, TOTAL = 0, 1

# A gain must beat rounding, relative to the links at stake, or ties would trade places for ever.
_TOLERANCE = 1e-9
_AHEAD = 24
_LONG_ROW = 64


@helper
def _at(label: int, column: int) -> np.uint64:
    # Unsigned indices spare Numba's test for negative ones, in the hottest loops of all.
    return np.uint64(2 * np.int64(label) + column)


@helper
def _relabel(labels: np.ndarray, counts: np.ndarray, node: int, target: int) -> None:
    counts[np.uint32(labels[node])] -= 1
    counts[np.uint32(target)] += 1
    labels[node] = target


@kernel
def visit_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    x: np.ndarray,
    resolution: float,
    spare: int,
    loners_only: bool,
    labels: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
    seen: np.ndarray,
    nodes: np.ndarray,
    active: np.ndarray,
    marks: np.ndarray,
    proposals: np.ndarray,
    margins: np.ndarray,
    undo: np.ndarray,
) -> int:
    """Move each active one of ``nodes`` to its best group, mark its neighbours, and count moves.

    Given ``proposals``, the moves are written there and then undone. With ``loners_only`` a node
    may only leave a group of one, as in Leiden's refinement.
    """
    moved, far = 0, labels.size > NODES_IN_CACHE and proposals.size > 0
    for position in range(nodes.size):
        node = np.uint32(nodes[position])
        own = labels[node]
        if not active[node] or (loners_only and counts[own] > 1):
            continue
        active[node] = False
        row = indices[indptr[node] : indptr[node + 1]]
        row_weights = weights[indptr[node] : indptr[node + 1]]
        if far:
            # Rows are read in order, so the entries to come are known. A large graph's labels
            # and table miss the cache, and are asked for in two steps.
            for entry in range(indptr[node], min(indptr[node + 1], indices.size - 2 * _AHEAD)):
                prefetch(labels, np.int64(indices[np.uint64(entry + 2 * _AHEAD)]))
                coming = labels[np.uint32(indices[np.uint64(entry + _AHEAD)])]
                prefetch(table, 2 * np.int64(coming))
        listed = row.size
        if row.size > _LONG_ROW:
            listed = gather_links(indptr, indices, weights, labels, node, own, table, 2, seen, 0)
            sum_up(weights, table, 2, seen, listed)
        else:
            # A group that is listed again has no links left, and loses: cheaper than a test.
            for slot in range(row.size):
                seen[slot] = group = labels[np.uint32(row[slot])]
                table[_at(group, LINKS)] += row_weights[slot] if weights.size else 1.0

        own_links, own_total = table[_at(own, LINKS)], table[_at(own, TOTAL)]
        cost = resolution * x[node]
        stay = own_links - cost * (own_total - x[node])
        best, best_gain = own, stay + _TOLERANCE * (own_links + cost * abs(own_total))
        if best_gain < 0 and counts[spare + node] == 0:
            best, best_gain = np.int32(spare + node), 0.0
        for slot in range(listed):
            group = seen[slot]
            gain = table[_at(group, LINKS)] - cost * table[_at(group, TOTAL)]
            table[_at(group, LINKS)] = 0
            best = either(gain > best_gain, group, best)
            best_gain = max(gain, best_gain)
        if best == own:
            continue

        best_total = table[_at(best, TOTAL)]
        if proposals.size:
            proposals[moved, 0], proposals[moved, 1] = node, best
            margins[moved] = best_gain + cost * best_total - own_links
            undo[moved, 0], undo[moved, 1], undo[moved, 2] = own, own_total, best_total
        moved += 1
        table[_at(own, TOTAL)] = own_total - x[node]
        table[_at(best, TOTAL)] = best_total + x[node]
        _relabel(labels, counts, node, best)
        if marks.size:
            for slot in range(row.size):
                marks[np.uint32(row[slot])] |= labels[np.uint32(row[slot])] != best
    if proposals.size:
        for move in range(moved - 1, -1, -1):
            own = np.int32(undo[move, 0])
            table[_at(own, TOTAL)] = undo[move, 1]
            table[_at(proposals[move, 1], TOTAL)] = undo[move, 2]
            _relabel(labels, counts, np.uint32(proposals[move, 0]), own)
    return moved


@kernel
def apply_proposals(
    x: np.ndarray,
    resolution: float,
    spare: int,
    loners_only: bool,
    labels: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
    marks: np.ndarray,
    proposals: np.ndarray,
    margins: np.ndarray,
) -> None:
    """Make the proposed moves in order. One that an earlier move has spoilt is marked instead."""
    for move in range(margins.size):
        if move + 8 < margins.size:
            prefetch(table, 2 * np.int64(proposals[move + 8, 1]))
            prefetch(counts, np.int64(proposals[move + 8, 1]))
            prefetch(table, 2 * np.int64(labels[np.uint32(proposals[move + 8, 0])]))
            prefetch(counts, np.int64(labels[np.uint32(proposals[move + 8, 0])]))
        node, best = np.uint32(proposals[move, 0]), proposals[move, 1]
        own = labels[node]
        growth = table[_at(best, TOTAL)] - table[_at(own, TOTAL)] + x[node]
        if (
            margins[move] > resolution * x[node] * growth
            and (counts[best] > 0 or best == spare + node)
            and not (loners_only and counts[own] > 1)
        ):
            table[_at(own, TOTAL)] -= x[node]
            table[_at(best, TOTAL)] += x[node]
            _relabel(labels, counts, node, best)
        elif marks.size:
            marks[node] = True


@kernel
def fill_table(x: np.ndarray, labels: np.ndarray, table: np.ndarray, counts: np.ndarray) -> None:
    for node in range(labels.size):
        table[_at(labels[node], TOTAL)] += x[node]
        counts[np.uint32(labels[node])] += 1
