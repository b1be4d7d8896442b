"""Kernels of the regression of each customer on the others of a block.

A block's weights are held by product: column j lists its customers, in rising order.
"""

import numpy as np

from coterie.kernels.jit import kernel


@kernel
def add_products(
    starts: np.ndarray, customers: np.ndarray, weights: np.ndarray, gram: np.ndarray
) -> None:
    """Add the inner products of the customers' rows to the lower triangle of ``gram``."""
    for column in range(starts.size - 1):
        first = np.uint64(starts[column])
        for entry in range(first, np.uint64(starts[column + 1])):
            row, weight = gram[customers[entry]], weights[entry]
            for other in range(first, np.uint64(entry + 1)):
                row[np.uint32(customers[other])] += weight * weights[other]


@kernel
def predict(
    starts: np.ndarray,
    customers: np.ndarray,
    weights: np.ndarray,
    coefficients: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each row of ``coefficients``, its weighted sum over each of its ``columns`` but -1."""
    for row in range(columns.shape[0]):
        for slot in range(columns.shape[1]):
            column, total = columns[row, slot], 0.0
            if column >= 0:
                for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                    total += coefficients[row, np.uint32(customers[entry])] * weights[entry]
            out[row, slot] = total
