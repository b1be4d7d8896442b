"""Kernels for ranking weights."""

import numpy as np

from coterie.kernels.groups import fill
from coterie.kernels.jit import kernel
from coterie.kernels.machine import either

_BLOCK = 256


@kernel
def look_up(values: np.ndarray, floors: np.ndarray, out: np.ndarray) -> None:
    """Give each value the position of the highest of the sorted ``floors`` that it reaches."""
    # Many binary searches go in step, so that none waits for its last comparison.
    for first in range(0, values.size, _BLOCK):
        block, lows, width = values[first : first + _BLOCK], out[first:], floors.size
        fill(lows[: block.size], 0.0)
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


@kernel
def residuals(
    indptr: np.ndarray,
    indices: np.ndarray,
    ranks: np.ndarray,
    labels: np.ndarray,
    row_labels: np.ndarray,
    means: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each node, the sum and the sum of squares of its ranks, less their group's mean.

    ``means[0]`` is that of the links between groups.
    """
    for node in range(row_labels.size):
        own, total, squares = row_labels[node], 0.0, 0.0
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            is_inner = labels[np.uint32(indices[entry])] == own
            residual = ranks[entry] - either(is_inner, means[own], means[0])
            total, squares = total + residual, squares + residual * residual
        out[0, node], out[1, node] = total, squares


@kernel
def count_moments(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    factors: np.ndarray,
    row_factors: np.ndarray,
) -> tuple[float, float]:
    """Sum each weight times itself, and times both factors; infinite if one is no count."""
    squares = products = 0.0
    for node in range(row_factors.size):
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            weight = weights[entry]
            if weight != np.floor(weight) or weight > 2**24:
                return np.inf, 0.0
            squares += weight * weight
            products += weight * row_factors[node] * factors[np.uint32(indices[entry])]
    return squares, products
