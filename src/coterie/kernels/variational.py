"""Sweeps of the variational mixed-membership fit."""

import math

import numpy as np

from coterie.kernels.jit import helper, kernel, prefetch

_AHEAD = 8
# A node with fewer edges than this in a community has left it, and costs nothing there.
_LEAST_COUNT = 1e-4


@kernel
def share_edges(
    indptr: np.ndarray,
    indices: np.ndarray,
    factors: np.ndarray,
    first: int,
    last: int,
    active: np.ndarray,
    scratch: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
) -> float:
    """Divide each edge of these nodes among the columns, by the product of its ends' factors.

    Overwrites their rows of ``counts``, adds those to ``totals`` and returns how far they moved.
    """
    width = factors.shape[1]
    own, sums = scratch[0], scratch[1]
    moved = 0.0
    for node in range(first, last):
        size = 0
        for column in range(width):
            if factors[node, column] > 0:
                active[size], own[size], sums[size] = column, factors[node, column], 0.0
                size += 1
        for link in range(indptr[node], indptr[node + 1]):
            if link + _AHEAD < indices.size:
                row = np.int64(indices[link + _AHEAD]) * width
                prefetch(factors, row + active[0])
                prefetch(factors, row + width - 1)
            other = np.uint32(indices[link])
            rate = 1e-100
            for slot in range(size):
                rate += own[slot] * factors[other, active[slot]]
            inverse = 1.0 / rate
            for slot in range(size):
                sums[slot] += inverse * factors[other, active[slot]]
        slot = 0
        for column in range(width):
            count = 0.0
            if slot < size and active[slot] == column:
                count = own[slot] * sums[slot]
                slot += 1
            moved += abs(count - counts[node, column])
            counts[node, column] = count
            totals[column] += count
    return moved


@kernel
def update_factors(
    indptr: np.ndarray,
    counts: np.ndarray,
    scales: np.ndarray,
    alpha: float,
    first: int,
    last: int,
    factors: np.ndarray,
) -> None:
    """Set each factor to its geometric mean under the fit; with no ``alpha``, to its plain mean.

    The last column is the background, where a node counts by its degree.
    """
    k = scales.size - 1
    for node in range(first, last):
        for column in range(k):
            count = np.float64(counts[node, column])
            if count < _LEAST_COUNT:
                count = 0.0
            elif alpha > 0:
                count = exp_digamma(count + alpha)
            factors[node, column] = count * scales[column]
        factors[node, k] = (indptr[node + 1] - indptr[node]) * scales[k]


@helper
def exp_digamma(x: float) -> float:
    """Two steps of the recurrence, then the asymptotic series: right to four digits."""
    shifted = x + 1.5
    return (shifted + 1 / (24 * shifted)) * math.exp(-1 / x - 1 / (x + 1))


@kernel
def count_neighbours(
    indptr: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    first: int,
    last: int,
    counts: np.ndarray,
) -> None:
    """Add one to a node's row at each neighbour's label. Negative labels are skipped."""
    for node in range(first, last):
        for link in range(indptr[node], indptr[node + 1]):
            label = labels[indices[link]]
            if label >= 0:
                counts[node, label] += 1
