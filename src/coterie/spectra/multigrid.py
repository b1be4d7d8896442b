"""The smoothest eigenvectors of a long, thin graph, where Lanczos would take thousands of steps.

The problem is solved exactly on a coarse copy of the graph. On each finer copy, inverse iteration
improves those vectors, with a cycle of smoothed-aggregation multigrid in place of the inverse.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from coterie.graph.sums import row_sums
from coterie.multilevel.level import Level, aggregate, as_matrix
from coterie.multilevel.moves import Form, move_nodes
from coterie.runtime.context import Context

_COARSEST, _ROUGH_NODES = 300, 1_500
_SPARE_VECTORS, _SHRINK = 3, 5
_AGGREGATE_VOLUME = 24  # in mean degrees: no node joins a group much larger
_MOST_MIXED = 6  # More makes no value more exact, and fills the matrix of a random graph.
_MOST_STEPS, _ROUGH_STEPS, _SETTLED = 30, 2, 0.01
_OVERSHOOT = 1.5  # A cycle falls short of the inverse; any factor under 2 converges.
_ROUNDING = 1e-14


class _Grid(NamedTuple):
    laplacian: csr_array
    mass: np.ndarray
    damping: np.ndarray  # the step of Jacobi's smoother, as a column
    prolong: csr_array  # from the next coarser grid, with a step of the smoother after it


def smoothest(
    level: Level,
    mass: np.ndarray,
    count: int,
    context: Context,
    narrow: Callable[[np.ndarray], int] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The ``count`` lowest pairs of ``L v = value * mass * v``, after the constant one.

    ``narrow`` sees those values on a copy of about a thousand nodes, and says how many to finish.
    """
    n = level.n_nodes
    width = _width(count, n)
    weights = level.channels[0]
    laplacian = diags_array(row_sums(level.indptr, weights), format="csr") - as_matrix(level)
    grids = []
    while level.n_nodes > max(_COARSEST, 5 * width):
        labels, level = _coarsen(level, 3 * width, context)
        damping = 4 / 3 / np.maximum(abs(laplacian).sum(axis=1), np.finfo(np.float32).tiny)
        prolong = _interpolation(laplacian, labels, damping)
        image = laplacian @ prolong
        coarse = prolong.T.tocsr() @ image
        grids.append(
            _Grid(laplacian, mass, damping[:, None], prolong - _scale_rows(image, damping))
        )
        laplacian, mass = coarse, np.bincount(labels, mass)

    values, vectors = _solve_densely(laplacian, mass)
    inverse = vectors / np.maximum(values, _ROUNDING * values.max(initial=1)) @ vectors.T
    values, vectors = values[:width], vectors[:, :width]
    # The finest grid comes twice if it is the first that is fine enough to narrow by.
    for depth in [*reversed(range(len(grids))), 0] if grids else []:
        size, is_fine = grids[depth].mass.size, len(vectors) >= 3 * width
        if len(vectors) == n and not narrow:
            break
        if narrow and (len(vectors) == n or (is_fine and size > _ROUGH_NODES)):
            count, narrow = min(narrow(values[:count]), count), None
            width = _width(count, n)
            vectors = vectors[:, :width]
        if len(vectors) < size:
            vectors = grids[depth].prolong @ vectors
        if (lacking := width - vectors.shape[1]) > 0:
            noise = [context.order(size) / size for _ in range(lacking)]
            vectors = np.column_stack([vectors, *noise])
        steps = _ROUGH_STEPS if narrow else _MOST_STEPS
        values, vectors = _improve(grids[depth:], inverse, vectors, count, steps, context)
    return values[:count], vectors[:, :count]


def _interpolation(laplacian: csr_array, labels: np.ndarray, damping: np.ndarray) -> csr_array:
    """Each node's mix of aggregates: its own, after a step of the smoother.

    All that one node mixes become linked in the coarse matrix, so a hub keeps to its own.
    """
    member = csr_array((np.ones(labels.size), labels, np.arange(labels.size + 1, dtype="i4")))
    links = laplacian @ member
    return member - _scale_rows(links, damping * (np.diff(links.indptr) <= _MOST_MIXED))


def _improve(
    grids: list[_Grid],
    inverse: np.ndarray,
    vectors: np.ndarray,
    count: int,
    steps: int,
    context: Context,
) -> tuple[np.ndarray, np.ndarray]:
    """Iterate on the first grid until the lowest ``count`` values settle."""
    values, vectors, residuals = _ritz(grids[0], vectors)
    for _ in range(steps):
        context.on_sweep()
        before = values[:count]
        vectors -= _OVERSHOOT * _cycle(grids, inverse, residuals)
        values, vectors, residuals = _ritz(grids[0], vectors)
        if (before - values[:count] <= _SETTLED * before + _ROUNDING).all():
            break
    return values, vectors


def _scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    """Multiply each row by its factor, in place."""
    matrix.data *= factors.repeat(np.diff(matrix.indptr))
    return matrix


def _width(count: int, n_nodes: int) -> int:
    return min(count + _SPARE_VECTORS + count // 4, n_nodes - 1)


def _coarsen(level: Level, fewest: int, context: Context) -> tuple[np.ndarray, Level]:
    """Merge twice where once shrinks too little: smoothing would fill the coarse matrix."""
    labels, count = _aggregates(level, context)
    coarse = aggregate(level, labels, count, context.pool)
    is_chain = level.indices.size < 3 * level.n_nodes  # which cannot fill
    if not is_chain and count * _SHRINK > level.n_nodes and count > _SHRINK * fewest:
        again, count = _aggregates(coarse, context)
        return again[labels], aggregate(coarse, again, count, context.pool)
    return labels, coarse


def _aggregates(level: Level, context: Context) -> tuple[np.ndarray, int]:
    """Small, tightly linked groups, at most two for every three nodes."""
    degree = row_sums(level.indptr, level.channels[0])
    resolution = 1 / (_AGGREGATE_VOLUME * degree.mean())
    while True:
        form = Form(level.channels[0], degree, resolution)
        labels, count = move_nodes(context, level, form, sweeps=2, loners_only=True)
        if 3 * count <= 2 * level.n_nodes or resolution == 0:
            return labels, count
        resolution /= 16  # Hubs had no room for their leaves.


def _solve_densely(laplacian: csr_array, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale, constant = mass**-0.5, np.sqrt(mass / mass.sum())
    matrix = scale[:, None] * laplacian.toarray() * scale
    # Sent to the far end of the spectrum, the constant cannot mix with a value near zero.
    matrix += (1 + 2 * np.abs(matrix).sum(axis=1).max()) * np.outer(constant, constant)
    values, vectors = np.linalg.eigh(matrix)
    return values[:-1], scale[:, None] * vectors[:, :-1]


def _cycle(grids: list[_Grid], inverse: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Roughly solve ``L x = right``: smooth, correct on the coarser grids, and smooth again.

    ``prolong`` holds what the smoother does to the correction, which saves a product with L.
    """
    if not grids:
        return inverse @ right
    laplacian, _, damping, prolong = grids[0]
    x = damping * right
    x += damping * (right - laplacian @ x)
    x += prolong @ _cycle(grids[1:], inverse, prolong.T @ right)
    return x


def _ritz(grid: _Grid, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best pairs within the span of the vectors, and their residuals."""
    vectors = vectors - grid.mass @ vectors / grid.mass.sum()
    weighed, image = grid.mass[:, None] * vectors, grid.laplacian @ vectors
    gram = vectors.T @ weighed
    scale = np.maximum(gram.diagonal(), np.finfo(float).tiny) ** -0.5
    spread, axes = np.linalg.eigh(scale[:, None] * gram * scale)
    basis = scale[:, None] * axes / np.sqrt(np.maximum(spread, _ROUNDING))
    values, turn = np.linalg.eigh(basis.T @ (vectors.T @ image) @ basis)
    mix = basis @ turn
    return values, vectors @ mix, image @ mix - weighed @ (mix * values)
