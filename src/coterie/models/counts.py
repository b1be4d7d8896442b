"""Weights that count events, as of messages between people, need the null of a multigraph."""

from typing import Any

import numpy as np

from coterie.graph.sums import row_sums
from coterie.kernels.ranks import count_moments
from coterie.kernels.statistics import EDGES, SIZE, STUB_PAIRS, VOLUME
from coterie.models.degree import MultigraphTerm
from coterie.models.model import Model
from coterie.multilevel.level import Level
from coterie.runtime.sharding import by_entries, by_rows

# Counts whose variance is within this factor of a Poisson's may have been drawn by chance.
_DISPERSION = 2.0


def multigraph_model(indptr: np.ndarray, indices: np.ndarray, counts: np.ndarray) -> Model:
    """The model in which each unit of ``counts`` is an edge."""
    degrees = row_sums(indptr, counts)
    stats = np.zeros((degrees.size, STUB_PAIRS + 1))
    stats[:, SIZE], stats[:, VOLUME], stats[:, STUB_PAIRS] = 1, degrees, degrees * (degrees - 1)
    base = Level(indptr, indices, (counts,), stats, (EDGES,))
    return Model.of("degree", [MultigraphTerm(base, 0, degrees.sum() / 2)])


def model_of_counts(indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> Model | None:
    """`multigraph_model`, if these weights could be events whose two ends were drawn at random."""
    strengths = row_sums(indptr, weights)
    squares, products = np.sum(list(by_rows(_moments, indptr, [indices, weights], strengths)), 0)
    if not squares < np.inf:
        return None
    shares = np.square(strengths) / strengths.sum()
    expected = shares.sum() ** 2 - np.square(shares).sum()
    dispersion = (squares + expected - 2 * products / strengths.sum()) / strengths.sum()
    if not 1 / _DISPERSION < dispersion < _DISPERSION:
        return None
    return multigraph_model(indptr, indices, by_entries(_narrowed, indptr, [weights]))


def _moments(
    first: int, stop: int, indptr: np.ndarray, indices: Any, weights: Any, strengths: Any
) -> np.ndarray:
    return np.array(
        count_moments(indptr[first:], indices, weights, strengths, strengths[first:stop])
    )


def _narrowed(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights.astype(np.float32)
