"""A kernel that samples how neighbourhoods overlap, to tell closeness in space from blocks."""

import numpy as np

from coterie.kernels.jit import helper, kernel

_FIRST, _SECOND = 1, 2


@helper
def _mark(
    indptr: np.ndarray, indices: np.ndarray, node: int, marks: np.ndarray, change: int
) -> None:
    for entry in range(indptr[node], indptr[node + 1]):
        marks[indices[entry]] += change


@helper
def _count(indptr: np.ndarray, indices: np.ndarray, node: int, marks: np.ndarray, mark: int) -> int:
    count = 0
    for entry in range(indptr[node], indptr[node + 1]):
        count += marks[indices[entry]] == mark
    return count


@kernel
def sample_overlaps(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    most: int,
    marks: np.ndarray,
    overlaps: np.ndarray,
    sides: np.ndarray,
) -> None:
    """For each of ``nodes``, the overlap with each neighbour, and the links around its closest.

    ``overlaps`` gets Jaccard's index for each entry of their rows in turn. A node and its closest
    neighbour each have neighbours that the other lacks. ``sides`` gets a row of the link ends
    within the first such set, within the second, and from one to the other. Rows longer than
    ``most`` are not read. ``marks`` must be all zero, and is left so.
    """
    written = 0
    for row, node in enumerate(nodes):
        _mark(indptr, indices, node, marks, _FIRST)
        degree, closest, best = indptr[node + 1] - indptr[node], -1, 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            length, overlap = indptr[other + 1] - indptr[other], 0.0
            if length <= most:
                shared = _count(indptr, indices, other, marks, _FIRST)
                overlap = shared / (degree + length - shared)
            if overlap > best:
                closest, best = other, overlap
            overlaps[written] = overlap
            written += 1
        if closest >= 0:
            _mark(indptr, indices, closest, marks, _SECOND)
            marks[node] = marks[closest] = 0
            for side in range(2):
                centre = closest if side else node
                for entry in range(indptr[centre], indptr[centre + 1]):
                    other = indices[entry]
                    if marks[other] == 1 + side and indptr[other + 1] - indptr[other] <= most:
                        sides[row, side] += _count(indptr, indices, other, marks, 1 + side)
                        sides[row, 2] += _count(indptr, indices, other, marks, 2 - side) / 2
            marks[node], marks[closest] = _SECOND, _FIRST
            _mark(indptr, indices, closest, marks, -_SECOND)
        _mark(indptr, indices, node, marks, -_FIRST)
