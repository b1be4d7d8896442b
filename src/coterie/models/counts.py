"""Weights that count events, as of messages between people, need the null of a multigraph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from coterie.graph.sums import row_sums
from coterie.kernels.ranks import count_moments
from coterie.kernels.statistics import SIZE
from coterie.models.degree import DegreeTerm, fill_degrees
from coterie.models.directed import DirectedTerm
from coterie.models.model import Model
from coterie.models.term import inner_column
from coterie.multilevel.level import Level
from coterie.runtime.sharding import by_entries, by_rows

# Counts whose variance is within this factor of a Poisson's may have been drawn by chance.
_DISPERSION = 2.0


class Counts(NamedTuple):
    """One layer's events at each entry and, with directions, those that leave the row's node."""

    events: np.ndarray
    sent: np.ndarray | None = None


def multigraph_model(indptr: np.ndarray, indices: np.ndarray, layers: Sequence[Counts]) -> Model:
    """The model in which each event is an edge."""
    stats = np.zeros((indptr.size - 1, inner_column(len(layers))))
    stats[:, SIZE] = 1
    for channel, layer in enumerate(layers):
        fill_degrees(stats, channel, indptr, *layer)
    channels, inner = (
        tuple(it.events for it in layers),
        tuple(map(inner_column, range(len(layers)))),
    )
    base, terms = Level(indptr, indices, channels, stats, inner), []
    for channel, (_, sent) in enumerate(layers):
        if m := base.stats[:, inner[channel] + 1].sum() / 2:
            term = (
                DegreeTerm(base, channel, m)
                if sent is None
                else DirectedTerm(base, channel, m, 1, sent)
            )
            term.simple = False
            terms.append(term)
    return Model.of("degree", terms)


def could_be_counts(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, sent: np.ndarray | None
) -> bool:
    """Whether these weights could be events whose two ends were drawn at random."""
    strengths = row_sums(indptr, weights)
    total = strengths.sum()
    # Chance gives a pair u_i * v_j + u_j * v_i.
    u = strengths / 2 if sent is None else row_sums(indptr, sent)
    v = (strengths - u) * 2 / total
    squares, products = np.sum(list(by_rows(_moments, indptr, [indices, weights], u, v)), 0)
    if squares == np.inf:
        return False
    expected = (
        2 * (u * u).sum() * (v * v).sum() + 2 * (u * v).sum() ** 2 - 4 * (u * v * u * v).sum()
    )
    return bool(1 / _DISPERSION < (squares + expected - 4 * products) / total < _DISPERSION)


def narrowed(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights as a channel holds them."""
    return by_entries(_narrowed, indptr, [weights])


def _moments(
    first: int, stop: int, indptr: np.ndarray, indices: Any, weights: Any, u: Any, v: Any
) -> np.ndarray:
    return np.array(count_moments(indptr[first:], indices, weights, v, u[first:stop]))


def _narrowed(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights.astype(np.float32)
