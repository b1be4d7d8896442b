"""Filling in the pairs that a correlation matrix lacks. They arrive as zeros."""

import numpy as np

from coterie.geometry.factors import Factors, factors
from coterie.runtime.blas import serial_blas

_MOST_MISSING = 0.25  # Past this share, the zeros come from clipping or a threshold.
# The factors put true zeros within about one noise width of 0, and missing pairs further off.
_MISFIT = 1.5
_ROUNDS, _RANKS, _STEPS = 5, 10, 4


def completed(matrix: np.ndarray, n_samples: int | None) -> tuple[np.ndarray, Factors]:
    """The matrix and its factors, with the zeros that these contradict filled in from them.

    Missing pairs widen the noise and so hide weak factors, which later rounds find.
    """
    found = factors(matrix, n_samples)
    n_missing = matrix.size - np.count_nonzero(matrix)
    if not (0 < n_missing <= _MOST_MISSING * matrix.size and found.whole.any()):
        return matrix, found
    missing = matrix == 0
    for _ in range(_ROUNDS):
        with serial_blas():
            fitted = _fitted(matrix, missing, found.whole)
        squares = np.square(matrix - fitted)
        np.fill_diagonal(squares, 0)
        if squares.mean(where=missing) <= _MISFIT**2 * squares.mean(where=~missing):
            break
        matrix = np.where(missing, fitted, matrix)
        found = factors(matrix, n_samples)
    return matrix, found


def _fitted(matrix: np.ndarray, missing: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """What the factors give each pair, when fitted to the others by subspace iteration."""
    # The diagonal holds each series' own noise too, which would swell the loadings of small groups.
    matrix, free = matrix.copy(), missing | np.eye(len(matrix), dtype=np.bool_)
    count = loadings.shape[1]
    # The strong factors go first, as a weak one may be nothing but a missing pair.
    for rank in np.linspace(1, count, min(count, _RANKS)).round().astype(np.intp):
        product = matrix @ loadings[:, :rank]
        for _ in range(_STEPS):
            basis = np.linalg.qr(product)[0]
            product = matrix @ basis
            fitted = basis @ (basis.T @ product) @ basis.T
            np.copyto(matrix, fitted, where=free)
    return fitted
