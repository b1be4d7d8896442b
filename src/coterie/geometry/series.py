"""From series with gaps, or a matrix as people keep it, to a clean correlation matrix."""

from typing import NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.geometry.factors import factors
from coterie.io.tables.series import Series
from coterie.phrases import counted, listed
from coterie.runtime.blas import serial_blas

_MOST_SERIES = 10_000
_FEWEST_SAMPLES = 3
_ROUNDING = 1e-3
# Series whose each value correlates so much with the last wander, as prices do.
# A random walk of n steps falls short of 1 by about 5 / n.
_WANDERING, _WALK_SHORTFALL = 0.9, 5
# One wild sample that two series share by chance would pass for a factor.
_WILDEST = 4.0
_FITTING_STEPS = 15


class Correlations(NamedTuple):
    matrix: np.ndarray  # with ones on the diagonal, and zeros where nothing is known
    n_samples: int | None
    notes: tuple[str, ...]


def check_count(count: int) -> None:
    if not count:
        raise CoterieError("there are no series")
    if count > _MOST_SERIES:
        raise CoterieError(
            f"there are {count:,} series; the limit is {_MOST_SERIES:,}. "
            "Each series must be a column: if they are rows, transpose the table"
        )


def correlations_of(series: Series) -> Correlations:
    """Take a symmetric square table as the matrix, and correlate the columns of any other."""
    names, values, notes = series
    check_count(names.size)
    with serial_blas():
        found = _of_matrix(values) or _of_columns(values)
    unknown = np.isnan(found.matrix).all(axis=0)
    if unknown.any():
        notes += (
            f"Constant or nearly empty, and so left alone: {listed(names[unknown].tolist())}.",
        )
    matrix = np.clip(np.nan_to_num(found.matrix), -1, 1)
    np.fill_diagonal(matrix, 1)
    return Correlations(matrix, found.n_samples, notes + found.notes)


def _of_matrix(values: np.ndarray) -> Correlations | None:
    """A matrix of correlations or covariances, of which one triangle is enough."""
    if values.shape[0] != values.shape[1]:
        return None
    if not np.triu(np.nan_to_num(values), 1).any() or not np.tril(np.nan_to_num(values), -1).any():
        values = np.where((values == 0) | np.isnan(values), values.T, values)
    values = np.where(np.isnan(values), values.T, values)
    largest, diagonal = np.abs(np.nan_to_num(values)).max(), np.nan_to_num(values.diagonal())
    if not np.allclose(values, values.T, 0, _ROUNDING * largest, equal_nan=True):
        if np.allclose(diagonal, 1) and largest <= 1 + _ROUNDING:
            raise CoterieError(
                "this has the diagonal of a correlation matrix, but is not symmetric"
            )
        return None
    note = "Read as a correlation matrix."
    if diagonal.any() and np.abs(diagonal[diagonal != 0] - 1).max() > _ROUNDING:
        scale = np.sqrt(np.where(diagonal > 0, diagonal, np.nan))
        values, note = values / scale / scale[:, None], "Read as a covariance matrix."
    if np.abs(np.nan_to_num(values)).max() > 1 + _ROUNDING or diagonal.min() < 0:
        raise CoterieError(
            "this symmetric matrix holds neither correlations, which lie from -1 to 1, nor "
            "covariances. For distances or other weights, use detect"
        )
    return Correlations((values + values.T) / 2, None, (note,))


def _of_columns(values: np.ndarray) -> Correlations:
    values = values[~np.isnan(values).all(axis=1)]
    if len(values) < _FEWEST_SAMPLES:
        raise CoterieError(
            f"the series have {counted(len(values), 'sample')}, and need {_FEWEST_SAMPLES}. "
            "Each series must be a column"
        )
    notes = [f"Correlated {values.shape[1]:,} series over {counted(len(values), 'sample')}."]
    scores = _standardised(values)
    steps = np.ma.masked_invalid(np.diff(scores, axis=0))
    memory = 1 - np.ma.median(np.square(steps).mean(axis=0)) / 2 if steps.count() else 0
    if memory > max(_WANDERING - _WALK_SHORTFALL / len(scores), 0.5):
        scores = _standardised(steps.filled(np.nan))
        notes.append("They wander, as prices do, so their changes from row to row were used.")
    scores = _standardised(np.clip(scores, -_WILDEST, _WILDEST))
    known = ~np.isnan(scores)
    if known[:, known.any(axis=0)].all():
        return Correlations(scores.T @ scores / len(scores), len(scores), tuple(notes))
    notes.append("Each pair is correlated over the samples that both have.")
    return Correlations(_pairwise(np.nan_to_num(scores), known), len(scores), tuple(notes))


def _standardised(values: np.ndarray) -> np.ndarray:
    """Columns of mean 0 and variance 1; all NaN if constant or too short."""
    masked = np.ma.masked_invalid(values)
    masked = masked / np.abs(masked).max(axis=0)  # so that no square overflows
    spread = masked.std(axis=0)
    unfit = (spread.filled(0) < 1e-13) | (masked.count(axis=0) < _FEWEST_SAMPLES)
    return np.where(unfit, np.nan, ((masked - masked.mean(axis=0)) / spread).filled(np.nan))


def _pairwise(scores: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Correlations over shared samples, drawn towards their factors where those samples are few.

    No entry is then noisier than a complete one, so short series do not pass for a group.
    """
    present, counts = known.astype(np.float64), np.maximum(known.sum(axis=0), 1)
    # The common mode is stronger in some periods, which would set apart the series that span them.
    common = present * (scores.sum(axis=1) / np.maximum(present.sum(axis=1), 1))[:, None]
    common /= np.maximum(np.sqrt(np.square(common).sum(axis=0) / counts), 1e-300)
    slopes = (scores * common).sum(axis=0) / counts
    rests, lengths = scores - slopes * common, np.sqrt(np.maximum(1 - slopes**2, 0))
    shared, squares = present.T @ present, np.square(rests).T @ present
    measured = rests.T @ rests / np.maximum(np.sqrt(squares * squares.T), 1e-300)
    measured = np.outer(slopes, slopes) + np.outer(lengths, lengths) * measured
    shares = present.mean(axis=0)
    trust = np.minimum(shared / len(scores), np.outer(shares, shares))
    np.fill_diagonal(trust, 0)
    # Scaling each series by its share keeps the number of factors.
    found = factors(measured * np.sqrt(trust) + np.eye(shares.size), len(scores))
    matrix = _drawn_in(measured, trust, found.whole * found.unit)
    return np.where(np.outer(shares, shares) > 0, matrix, np.nan)


def _drawn_in(measured: np.ndarray, trust: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """Fit the loadings by weighted least squares, and shrink what they leave by the trust in it."""
    steps = 0.5 / np.maximum(trust.max(axis=1, keepdims=True), 1e-300)
    for _ in range(_FITTING_STEPS):
        slopes = trust * (measured - loadings @ loadings.T) @ loadings
        loadings = loadings + steps * slopes @ np.linalg.pinv(loadings.T @ loadings)
        loadings /= np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1)
    fitted = loadings @ loadings.T
    matrix = fitted + (measured - fitted) * np.sqrt(trust)
    np.fill_diagonal(matrix, 1)
    return matrix
