"""Kernels for ranking weights."""

import numpy as np

from coterie.kernels.jit import kernel


@kernel
def look_up(values: np.ndarray, floors: np.ndarray, out: np.ndarray) -> None:
    """Give each value the position of the highest of the sorted ``floors`` that it reaches."""
    for position in range(values.size):
        low, width = 0, floors.size
        while width > 1:
            half = width // 2
            low += half * (floors[np.uint64(low + half)] <= values[position])
            width -= half
        out[position] = low


@kernel
def pair_sums(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    row_values: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each link, the sum of its two nodes' values."""
    for node in range(row_values.size):
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            out[entry] = row_values[node] + values[np.uint32(indices[entry])]
