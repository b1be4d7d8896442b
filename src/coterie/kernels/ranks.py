"""Kernels for ranking weights."""

import numpy as np

from coterie.kernels.jit import kernel
from coterie.kernels.machine import either

_BLOCK = 256


@kernel
def look_up(values: np.ndarray, floors: np.ndarray, out: np.ndarray) -> None:
    """Give each value the position of the highest of the sorted ``floors`` that it reaches."""
    # Many binary searches go in step, so that none waits for its last comparison.
    for first in range(0, values.size, _BLOCK):
        block, lows, width = values[first : first + _BLOCK], out[first:], floors.size
        for position in range(block.size):
            lows[position] = 0
        while width > 1:
            half = width // 2
            for position in range(block.size):
                low = np.uint64(lows[position])
                middle = low + np.uint64(half)
                lows[position] = either(floors[middle] <= block[position], middle, low)
            width -= half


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
