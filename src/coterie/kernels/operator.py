"""Products with a graph's adjacency matrix."""

import numpy as np

from coterie.kernels.jit import kernel


@kernel
def multiply_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    vector: np.ndarray,
    product: np.ndarray,
    first: int,
    stop: int,
) -> None:
    """Write rows ``first`` to ``stop`` of ``A @ vector``. Empty ``weights`` are all ones."""
    for node in range(first, stop):
        slot, end = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
        one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
        # Four sums, because each addition must wait for the one before it in its own sum.
        a = b = c = d = 0.0
        if weights.size:
            while slot + one < end:
                a += weights[slot] * vector[np.uint32(indices[slot])]
                b += weights[slot + one] * vector[np.uint32(indices[slot + one])]
                slot += two
        else:
            while slot + three < end:
                a += vector[np.uint32(indices[slot])]
                b += vector[np.uint32(indices[slot + one])]
                c += vector[np.uint32(indices[slot + two])]
                d += vector[np.uint32(indices[slot + three])]
                slot += four
        while slot < end:
            a += (weights[slot] if weights.size else 1.0) * vector[np.uint32(indices[slot])]
            slot += one
        product[node] = (a + b) + (c + d)
