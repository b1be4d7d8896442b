"""Counting triangles, which small groups leave even where they are too faint to find at once."""

import numpy as np

from coterie.kernels.jit import kernel


@kernel
def close_wedges(
    indptr: np.ndarray, indices: np.ndarray, most_degree: int, marks: np.ndarray
) -> tuple[int, float]:
    """How many paths u, v, w have a link from u to w, and how many the degrees alone would give.

    Only paths with u < v count, among nodes of at most ``most_degree``. ``marks`` is all -1.
    """
    closed, expected = 0, 0.0
    for u in range(marks.size):
        row = indices[indptr[u] : indptr[u + 1]]
        if row.size > most_degree:
            continue
        for v in row:
            marks[np.uint32(v)] = u
        stubs = 0
        for v in row:
            if v < u or indptr[v + 1] - indptr[v] > most_degree:
                continue
            for w in indices[indptr[v] : indptr[v + 1]]:
                degree = indptr[w + 1] - indptr[w]
                counts = (degree <= most_degree) & (w != u)
                closed += counts & (marks[np.uint32(w)] == u)
                stubs += counts * (degree - 1)
        expected += stubs * (row.size - 1) / indices.size
    return closed, expected
