"""Weights that count events, as of messages between people, need the null of a multigraph."""

from typing import Any

import numpy as np

from coterie.graph.sums import row_sums
from coterie.kernels.ranks import count_moments
from coterie.kernels.statistics import EDGES, SIZE, STUB_PAIRS, VOLUME
from coterie.models.degree import DegreeTerm
from coterie.models.directed import DirectedTerm
from coterie.models.model import Model
from coterie.multilevel.level import Level
from coterie.runtime.sharding import by_entries, by_rows

# Counts whose variance is within this factor of a Poisson's may have been drawn by chance.
_DISPERSION = 2.0


def multigraph_model(
    indptr: np.ndarray, indices: np.ndarray, counts: np.ndarray, sent: np.ndarray | None = None
) -> Model:
    """The model in which each unit of ``counts`` is an edge; ``sent`` of them leave the row's node."""
    degrees = row_sums(indptr, counts)
    stats = np.zeros((degrees.size, STUB_PAIRS + 1))
    stats[:, SIZE], stats[:, VOLUME] = 1, degrees
    stats[:, STUB_PAIRS] = degrees * (degrees - 1) if sent is None else row_sums(indptr, sent)
    base, m = Level(indptr, indices, (counts,), stats, (EDGES,)), degrees.sum() / 2
    term = DegreeTerm(base, 0, m) if sent is None else DirectedTerm(base, 0, m, 1, sent)
    term.simple = False
    return Model.of("degree", [term])


def model_of_counts(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, sent: np.ndarray | None
) -> Model | None:
    """`multigraph_model`, if these weights could be events whose two ends were drawn at random."""
    strengths = row_sums(indptr, weights)
    total = strengths.sum()
    # Chance gives a pair u_i * v_j + u_j * v_i.
    u = strengths / 2 if sent is None else row_sums(indptr, sent)
    v = (strengths - u) * 2 / total
    squares, products = np.sum(list(by_rows(_moments, indptr, [indices, weights], u, v)), 0)
    if squares == np.inf:
        return None
    expected = (
        2 * (u * u).sum() * (v * v).sum() + 2 * (u * v).sum() ** 2 - 4 * (u * v * u * v).sum()
    )
    if not 1 / _DISPERSION < (squares + expected - 4 * products) / total < _DISPERSION:
        return None
    return multigraph_model(indptr, indices, by_entries(_narrowed, indptr, [weights]), sent)


def _moments(
    first: int, stop: int, indptr: np.ndarray, indices: Any, weights: Any, u: Any, v: Any
) -> np.ndarray:
    return np.array(count_moments(indptr[first:], indices, weights, v, u[first:stop]))


def _narrowed(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights.astype(np.float32)
