"""Kernels on labels: renumbering, sorting by group, connected pieces."""

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.machine import prefetch


@helper
def fill(values: np.ndarray, value: float) -> None:
    for position in range(values.size):
        values[position] = value


@helper
def count_up(values: np.ndarray) -> None:
    """Write 0, 1, 2 and so on."""
    for position in range(values.size):
        values[position] = position


@kernel
def renumber(labels: np.ndarray, known: np.ndarray, fixed: int) -> int:
    """Number all but the first ``fixed`` labels as they appear, in place. Zero ``known``."""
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
    """Stable counting sort: ``members[starts[g]:starts[g + 1]]`` is group g. Zero ``starts``."""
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
            sums[labels[node], column] += rows[node, column]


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
def take_active(nodes: np.ndarray, active: np.ndarray, taken: np.ndarray) -> int:
    """Copy the active ones of ``nodes`` to ``taken``, clearing their marks."""
    count = 0
    for node in nodes:
        taken[count] = node
        count += active[node]
        active[node] = False
    return count


@helper
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def join_pieces(
    indptr: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    parent: np.ndarray,
    main_piece: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Turn ``parent``, first 0 to n-1, into the lowest node of each connected piece of a group.

    Two links of each node join most of a group into one piece. Only the nodes outside that piece
    then need their other links read (Sutton, Ben-Nun and Barak's Afforest). Zero ``votes``.
    """
    for thorough in (False, True):
        for node in range(labels.size):
            group = labels[node]
            if thorough and (
                parent[node] == main_piece[group]
                or _root(parent, node) == _root(parent, main_piece[group])
            ):
                continue
            if node + 16 < labels.size and not thorough:
                prefetch(indices, indptr[node + 16])
                for entry in range(indptr[node + 6], min(indptr[node + 6] + 3, indices.size)):
                    prefetch(labels, np.int64(indices[entry]))
                    prefetch(parent, np.int64(indices[entry]))
            used = 0
            for entry in range(indptr[node], indptr[node + 1]):
                if labels[indices[entry]] == group:
                    one, other = _root(parent, node), _root(parent, indices[entry])
                    parent[max(one, other)] = min(one, other)
                    used += 1
                    if used == 2 and not thorough:
                        break
        for node in range(labels.size):
            parent[node] = parent[parent[node]]
            group = labels[node]
            if votes[group] == 0:
                main_piece[group] = parent[node]
            votes[group] += 1 if main_piece[group] == parent[node] else -1


@kernel
def first_links(
    indptr: np.ndarray, indices: np.ndarray, labels: np.ndarray, first: int, found: np.ndarray
) -> None:
    """Write up to two neighbours within its group for each node from ``first`` on."""
    for row in range(found.size // 2):
        node, used = first + row, 0
        for entry in range(indptr[node], indptr[node + 1]):
            if labels[indices[entry]] == labels[node]:
                found[2 * row + used] = indices[entry]
                used += 1
                if used == 2:
                    break
