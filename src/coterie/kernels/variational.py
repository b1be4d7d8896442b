"""Sweeps of the variational mixed-membership fit."""

import numpy as np

from coterie.kernels.jit import kernel
from coterie.kernels.machine import prefetch

_AHEAD = 8
# A node with fewer edges than this in a community has left it, and costs nothing there.
_LEAST_COUNT = 1e-3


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
    echoes: np.ndarray,
    totals: np.ndarray,
) -> float:
    """Divide each edge of these nodes among the columns, by the product of its ends' factors.

    Overwrites their rows of ``counts``, adds those to ``totals`` and returns how far they moved.
    ``echoes`` gets what a typical edge of each count adds to that count itself.
    """
    width = factors.shape[1]
    own, sums, squares = scratch[0], scratch[1], scratch[2]
    moved = 0.0
    for node in range(first, last):
        size = 0
        for column in range(width):
            if factors[node, column] > 0:
                active[size], own[size] = column, factors[node, column]
                sums[size] = squares[size] = 0.0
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
                part = inverse * factors[other, active[slot]]
                sums[slot] += part
                squares[slot] += part * part
        slot = 0
        for column in range(width):
            count = echo = 0.0
            if slot < size and active[slot] == column:
                count = own[slot] * sums[slot]
                echo = own[slot] * squares[slot] / (sums[slot] + 1e-100)
                slot += 1
            moved += abs(count - counts[node, column])
            counts[node, column], echoes[node, column] = count, echo
            totals[column] += count
    return moved


@kernel
def update_factors(
    indptr: np.ndarray,
    counts: np.ndarray,
    echoes: np.ndarray,
    scales: np.ndarray,
    discount: float,
    alpha: float,
    first: int,
    last: int,
    factors: np.ndarray,
) -> None:
    """Divide each node's edges among its communities as its counts, less their echoes, predict.

    The last column is the background, where a node counts by its degree.
    """
    k = scales.size - 1
    for node in range(first, last):
        degree = indptr[node + 1] - indptr[node]
        edges = total = 1e-100
        for column in range(k):
            count = np.float64(counts[node, column])
            weight = 0.0
            if count > _LEAST_COUNT:
                weight = max(count - discount * echoes[node, column], 0.0) + alpha
            factors[node, column] = weight
            edges += count
            total += weight
        # Half an edge keeps a node of low degree from fading into the background for good.
        edges = min(edges + 0.5, degree)
        for column in range(k):
            factors[node, column] *= scales[column] * edges / total
        factors[node, k] = degree * scales[k]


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
