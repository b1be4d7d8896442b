"""Counting sorts that turn a list of edges into sorted, symmetric rows.

An empty ``weights`` means that there are none. Until rows are merged, a weight's sign tells the
direction in which its edge was given.
"""

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.machine import prefetch

_AHEAD = 16
# Two directions this close are equal: matrices such as correlations are symmetric up to rounding.
ROUNDING = 1e-12


@kernel
def count_larger_ends(source: np.ndarray, target: np.ndarray, counts: np.ndarray) -> None:
    """Count the edges at their larger end. Given one array twice, count its values."""
    for edge in range(len(source)):
        counts[np.uint32(max(source[edge], target[edge]))] += 1


@kernel
def file_by_larger_end(
    source: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    cursor: np.ndarray,
    out_indices: np.ndarray,
    out_weights: np.ndarray,
) -> None:
    """Write each edge's smaller end into the row of its larger end."""
    for edge in range(len(source)):
        if edge + _AHEAD < len(source):
            coming = cursor[np.uint32(max(source[edge + _AHEAD], target[edge + _AHEAD]))]
            prefetch(out_indices, coming)
        row = np.uint32(max(source[edge], target[edge]))
        slot = np.uint64(cursor[row])
        cursor[row] += 1
        out_indices[slot] = min(source[edge], target[edge])
        if len(weights):
            out_weights[slot] = weights[edge] if source[edge] <= target[edge] else -weights[edge]


@kernel
def transpose_rows(
    first: int,
    last: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    cursor: np.ndarray,
    out_indices: np.ndarray,
    out_weights: np.ndarray,
) -> None:
    """Write each entry of rows ``first`` to ``last`` into its column, which comes out sorted."""
    for row in range(first, last):
        for entry in range(indptr[row], indptr[row + 1]):
            if entry + _AHEAD < len(indices):
                prefetch(out_indices, cursor[np.uint32(indices[entry + _AHEAD])])
            column = np.uint32(indices[entry])
            slot = np.uint64(cursor[column])
            cursor[column] += 1
            out_indices[slot] = row
            if len(weights):
                out_weights[slot] = weights[entry]


@helper
def _sort_by_size(weights: np.ndarray, start: int, stop: int) -> None:
    """Shell's sort, as one pair can have millions of rows."""
    gap = stop - start
    while gap > 1:
        gap = gap * 4 // 9 | 1
        for entry in range(start + gap, stop):
            weight = weights[entry]
            slot = entry
            while slot - gap >= start and abs(weights[slot - gap]) > abs(weight):
                weights[slot] = weights[slot - gap]
                slot -= gap
            weights[slot] = weight


@kernel
def merge_repeats(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, loops: np.ndarray
) -> bool:
    """Merge the repeats of sorted rows in place, moving the diagonal to ``loops``.

    Weights add up from the smallest, so the order of the input leaves no trace in the rounding.
    Returns whether every pair has the same weight in its two directions.
    """
    mirrored = True
    kept = start = indptr[0]
    for row in range(len(loops)):
        row_stop = indptr[row + 1]
        while start < row_stop:
            column = indices[start]
            stop = start + 1
            while stop < row_stop and indices[stop] == column:
                stop += 1
            total = balance = 1.0
            if len(weights):
                _sort_by_size(weights, start, stop)
                total = balance = 0.0
                for entry in range(start, stop):
                    total += abs(weights[entry])
                    balance += weights[entry]
            start = stop
            if column == row:
                loops[row] = total
            elif total > 0:
                mirrored &= abs(balance) <= ROUNDING * total
                indices[kept] = column
                if len(weights):
                    weights[kept] = total
                kept += 1
        indptr[row + 1] = kept
    return mirrored


@kernel
def append_rows(
    first: int,
    last: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    out_indptr: np.ndarray,
    out_indices: np.ndarray,
    out_weights: np.ndarray,
) -> None:
    """Copy rows ``first`` to ``last`` to the ends of the same rows of the output."""
    for row in range(first, last):
        shift = out_indptr[row + 1] - indptr[row + 1]
        for entry in range(indptr[row], indptr[row + 1]):
            out_indices[entry + shift] = indices[entry]
            if len(weights):
                out_weights[entry + shift] = weights[entry]


@kernel
def mirror(indices: np.ndarray, cursor: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """Transpose the values of sorted, symmetric rows. ``cursor`` has the rows' starts."""
    for entry in range(len(indices)):
        column = np.uint32(indices[entry])
        out[entry] = values[cursor[column]]
        cursor[column] += 1


@kernel
def find_entries(
    indptr: np.ndarray,
    indices: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    slots: np.ndarray,
) -> None:
    """Find each edge in rows that hold it. A self-loop gets the number of entries plus its node."""
    for edge in range(len(source)):
        if edge + _AHEAD < len(source):
            prefetch(indices, indptr[source[edge + _AHEAD]])
        row, column = source[edge], target[edge]
        first, length = indptr[row], indptr[row + 1] - indptr[row]
        while length > 1:
            half = length // 2
            first += half * (indices[first + half] <= column)
            length -= half
        slots[edge] = len(indices) + row if row == column else first
