"""The factors of a correlation matrix: what is left without its noise and its common mode."""

import math
from typing import NamedTuple

import numpy as np

from coterie.runtime.blas import serial_blas

# An eigenvalue is more than noise past so many of Tracy and Widom's units beyond the bulk's edge.
_BEYOND_EDGE = 3.0
_FEW_FACTORS, _MOST_FACTORS, _LEAST_BULK = 4, 200, 3
# Correlations without any noise are taken to be as exact as so many samples would make them.
_MOST_SAMPLES = 1e6
# The mean of all series is a common mode unless this share of them clearly moves against it.
_CONTRARY = 0.1
_SAMPLED_SERIES, _GROUPED = 1_000, 0.25
# The moments of a few values are unsure: at so many, the unit is doubled.
_SMALL_BULK = 10


class Factors(NamedTuple):
    """A row for each series and a column for each factor, in standard errors."""

    whole: np.ndarray
    specific: np.ndarray  # without the common mode
    unit: float  # the standard error


def factors(matrix: np.ndarray, n_samples: int | None) -> Factors:
    """The loadings on the eigenvectors that stand out of the noise.

    The noise is measured on the smaller eigenvalues, since heavy tails and memory in the series
    make it wider than ``n_samples`` alone would.
    """
    with serial_blas():
        values, vectors = np.linalg.eigh(matrix)
        n, values = len(matrix), values[::-1]
        most = max(min(n // 2, n - _LEAST_BULK, _MOST_FACTORS, (n_samples or 2 * n) // 2), 0)
        loadings = vectors[:, ::-1][:, :most] * np.sqrt(np.maximum(values[:most], 0))
        kept, noise, clipped = 0, 1.0, min(2 * float(np.mean(matrix == 0)), 1)
        # Equal factors hide each other until the last of them has left the bulk.
        for count in range(1, most + 1):
            edge, unit, error = _bulk(values[count:], n_samples or _MOST_SAMPLES, clipped)
            stands_out = values[count - 1] > edge + _BEYOND_EDGE * unit
            if stands_out and (
                count - kept <= _FEW_FACTORS or _are_grouped(loadings[:, kept:count])
            ):
                kept, noise = count, error
        loadings = loadings[:, :kept] / noise if kept else np.zeros((n, 1))
        return Factors(loadings, _without_common_mode(loadings), noise)


def _bulk(values: np.ndarray, n_samples: float, clipped: float) -> tuple[float, float, float]:
    """The upper edge of Marchenko and Pastur's law with these values' three moments.

    Also the scale on which the largest value varies there, and the standard error of a loading.
    """
    mean = max(values.mean(), 1e-3)
    ratio = math.sqrt(values.size / n_samples)
    spread = max(values.std(), mean * ratio)
    skew = max(np.mean(((values - values.mean()) / spread) ** 3), ratio)
    # Clipping noise at 0 adds this much variance without any skew.
    skew *= 1 + (1 - 2 / math.pi) * clipped
    unit = spread * (1 + skew) ** (4 / 3) * values.size ** (-2 / 3)
    unit *= 1 + _SMALL_BULK / values.size
    return mean + spread * (2 + skew), unit, spread / math.sqrt(mean * values.size)


def _without_common_mode(loadings: np.ndarray) -> np.ndarray:
    mean = loadings.mean(axis=0)
    direction = mean / max(np.linalg.norm(mean), 1e-300)
    shares = loadings @ direction
    if np.mean(shares < -3) > _CONTRARY:
        return loadings
    return loadings - np.outer(shares, direction)


def _are_grouped(loadings: np.ndarray) -> bool:
    """Whether the rows bunch in a few directions.

    Fewer samples than series also give eigenvalues that stand out, but their rows point every way,
    so that the mean cubed cosine is 0. In g equal groups it is about 1 / g.
    """
    rows = loadings[:: -(-len(loadings) // _SAMPLED_SERIES)]
    products, squares = rows @ rows.T, np.square(rows).sum(axis=1)
    np.fill_diagonal(products, 0)
    return bool(np.sum(products**3) * loadings.shape[1] > _GROUPED * np.sum(squares**1.5) ** 2)
