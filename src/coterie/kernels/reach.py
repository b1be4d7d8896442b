"""Following arcs from one node."""

import numpy as np

from coterie.kernels.jit import kernel
from coterie.kernels.links import fetch_ahead


@kernel
def mark_reached(
    indptr: np.ndarray, indices: np.ndarray, arcs: np.ndarray, queue: np.ndarray, seen: np.ndarray
) -> None:
    """Mark in ``seen`` what ``queue[0]`` reaches by the entries that ``arcs`` marks."""
    head, tail = 0, 1
    seen[queue[0]] = True
    while head < tail:
        fetch_ahead(indptr, indices, seen, queue, head, tail)
        node = queue[head]
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            other = np.uint32(indices[entry])
            if arcs[entry] & ~seen[other]:
                queue[tail], seen[other] = other, True
                tail += 1
        head += 1
