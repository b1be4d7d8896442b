"""Kernels on labels: renumbering, sorting by group, connected pieces."""

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.machine import prefetch

# Starting on a row costs as much as reading so many of its entries.
WORK_A_ROW = 6


@helper
def fill(values: np.ndarray, value: float) -> None:
    for position in range(values.size):
        values[position] = value


@kernel
def renumber(labels: np.ndarray, known: np.ndarray, fixed: int) -> int:
    """Number all but the first ``fixed`` labels as they appear, in place.

    ``known`` must be zeros.
    """
    for label in range(fixed):
        known[label] = label + 1
    count = fixed
    for node in range(labels.size):
        old = labels[node]
        if known[old] == 0:
            count += 1
            known[old] = count
        labels[node] = known[old] - 1
    return count


@kernel
def sort_by_group(
    nodes: np.ndarray, labels: np.ndarray, starts: np.ndarray, members: np.ndarray
) -> None:
    """Stable counting sort: ``members[starts[g]:starts[g + 1]]`` is group g.

    ``starts`` must be zeros.
    """
    for node in nodes:
        starts[labels[node]] += 1
    for group in range(1, starts.size):
        starts[group] += starts[group - 1]
    for position in range(nodes.size - 1, -1, -1):
        node = nodes[position]
        starts[labels[node]] -= 1
        members[starts[labels[node]]] = node


@kernel
def add_rows(rows: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    """Add each row to the row of its group."""
    for node in range(labels.size):
        for column in range(rows.shape[1]):
            sums[np.uint32(labels[node]), column] += rows[node, column]


@kernel
def bound_rows(indptr: np.ndarray, labels: np.ndarray, work: np.ndarray, room: np.ndarray) -> None:
    """For each group, the work and the most entries of the coarse rows before its own.

    ``work`` and ``room`` must be zeros.
    """
    for node in range(labels.size):
        work[np.uint32(labels[node] + 1)] += indptr[node + 1] - indptr[node] + WORK_A_ROW
    for group in range(1, work.size):
        room[group] = room[group - 1] + min(work[group], work.size)
        work[group] += work[group - 1]


@kernel
def shuffle(seed: int, items: np.ndarray) -> None:
    """Write a permutation: Fisher-Yates, with a SplitMix-style hash of seed and position."""
    for position in range(items.size):
        items[position] = position
        bits = np.uint64(seed + position) * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        other = ((bits >> np.uint64(32)) * np.uint64(position + 1)) >> np.uint64(32)
        items[position], items[other] = items[other], items[position]


@kernel
def take_active(nodes: np.ndarray, active: np.ndarray) -> int:
    """Move the active ones of ``nodes`` to the front, clear their marks, and count them."""
    count = 0
    for node in nodes:
        nodes[count] = node
        count += active[node]
        active[node] = False
    return count


@helper
def _root(parent: np.ndarray, node: int) -> int:
    while parent[np.uint32(node)] != node:
        parent[np.uint32(node)] = above = parent[np.uint32(parent[np.uint32(node)])]
        node = above
    return node


@helper
def _unite(parent: np.ndarray, one: int, other: int) -> None:
    one, other = _root(parent, one), _root(parent, other)
    parent[np.uint32(max(one, other))] = min(one, other)


@kernel
def first_links(
    indptr: np.ndarray, indices: np.ndarray, labels: np.ndarray, first: int, ends: np.ndarray
) -> None:
    """For each node from ``first`` on, write two neighbours in its group, or else the node."""
    count = ends.size // 2
    for row in range(count):
        node = first + row
        if row + 16 < count:
            prefetch(indices, indptr[node + 16])
            for entry in range(indptr[node + 6], min(indptr[node + 6] + 3, indices.size)):
                prefetch(labels, np.int64(indices[entry]))
        slot, stop = np.uint64(2 * row), np.uint64(2 * row + 2)
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            ends[slot] = indices[entry]
            slot += np.uint64(labels[np.uint32(indices[entry])] == labels[node])
            if slot == stop:
                break
        for empty in range(slot, stop):
            ends[empty] = node


@kernel
def join_pieces(
    indptr: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    ends: np.ndarray,
    parent: np.ndarray,
    main_piece: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Write the lowest node of each connected piece of a group to ``parent``.

    The `first_links` in ``ends`` join most of a group into one piece. Only the nodes outside that
    piece then need their other links read (Sutton, Ben-Nun and Barak's Afforest).
    ``votes`` must be zeros.
    """
    n = labels.size
    for node in range(n):
        parent[node] = node
        parent[node] = parent[np.uint32(min(node, ends[2 * node]))]
    for node in range(n):
        if node + 16 < n:
            prefetch(parent, np.int64(ends[2 * node + 33]))
        if ends[2 * node] > node:
            _unite(parent, parent[node], ends[2 * node])
        if parent[node] != parent[np.uint32(ends[2 * node + 1])]:
            _unite(parent, parent[node], ends[2 * node + 1])
    for node in range(n):
        parent[node] = piece = parent[np.uint32(parent[node])]
        group = np.uint32(labels[node])
        main_piece[group] = piece if votes[group] == 0 else main_piece[group]
        votes[group] += 1 if main_piece[group] == piece else -1
    joined = False
    for node in range(n):
        group = np.uint32(labels[node])
        if parent[node] == main_piece[group] or ends[2 * node + 1] == node:
            continue
        if _root(parent, np.int32(node)) != _root(parent, main_piece[group]):
            joined = True
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                if labels[np.uint32(indices[entry])] == labels[node]:
                    _unite(parent, parent[node], indices[entry])
    for node in range(n if joined else 0):
        parent[node] = parent[np.uint32(parent[node])]
