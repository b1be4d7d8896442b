"""Weights as the evidence sees them: by rank, so that neither unit nor outliers matter.

The private functions with ``first`` and ``stop`` are row jobs (see runtime/sharding.py).
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from coterie.graph.sums import neighbour_sums, row_sums
from coterie.kernels.ranks import look_up, pair_sums, residuals
from coterie.kernels.statistics import BACKGROUND, EDGES, RANKS, VOLUME
from coterie.models.term import Guide, Term
from coterie.multilevel.level import Level, group_stats
from coterie.runtime.sharding import by_entries, by_nodes, by_rows
from coterie.runtime.threads import ThreadPool

# Finer classes add no power, and exact ranks would cost a full sort by index.
_CLASSES, _SAMPLE = 1024, 50_000
_FITTING_ROUNDS = 12
_LEAST_SCORE = _LEAST_VARIANCE = 1e-3


class RankTerm(Term):
    """The term whose null shuffles the ranks over the edges."""

    kind = RANKS

    def guide(self, x: int) -> Guide:
        return Guide(self.channel, x, self.n_edges)

    def pair_factors(self, stats: np.ndarray) -> np.ndarray:
        return np.zeros((len(stats), 2))


def rank_weights(indptr: np.ndarray, weights: np.ndarray | None) -> np.ndarray | None:
    """The ranks of the weights, or None if all are the same.

    A rank is the middle of its class, as a share of all, so that ranks average one half.
    """
    if weights is None or not weights.size:
        return None
    floors = _class_floors(indptr, weights, _CLASSES)
    classes = by_entries(_classes, indptr, [weights], floors, dtype=np.int16)
    counts = sum(by_rows(_count, indptr, [classes], floors.size))
    if np.count_nonzero(counts) < 2:
        return None
    middles = ((np.cumsum(counts) - counts / 2) / np.sum(counts)).astype(np.float32)
    return by_entries(_values, indptr, [classes], np.maximum(middles, np.float32(1e-12)))


def strengths_vary(base: Level, labels: np.ndarray, pool: ThreadPool) -> bool:
    """Whether some nodes have heavier edges than these communities explain. 0 is the background."""
    groups = group_stats(base, labels, int(labels.max()) + 1, pool)
    edges, ranks = groups[:, EDGES], groups[:, base.inner_columns[-1]]
    # The background's edges count with those between communities.
    m = base.indices.size / 2
    edges[BACKGROUND], ranks[BACKGROUND] = m - edges[1:].sum(), m / 2 - ranks[1:].sum()
    means = ranks / np.maximum(edges, 1)
    rows = [base.indices, base.channels[-1]]
    sums, squares = by_nodes(_residuals, base.indptr, rows, labels, means)
    # Each node's squared standard score has a mean of at most 1, and a variance of at most 3.
    usual = max(squares.sum() / (2 * m), _LEAST_VARIANCE) * np.maximum(base.stats[:, VOLUME], 1)
    n, chi_square = labels.size, (np.square(sums) / np.maximum(squares, usual)).sum()
    return bool(chi_square > n + 5 * math.sqrt(3 * n))


def across_signs(base: Level, friends: np.ndarray) -> Level:
    """Ranks within each sign as ranks of all, on which a liked node is higher at every tie."""
    ranks, share = base.channels[-1], np.float32(friends.mean())
    joined = np.where(friends, 1 - share + share * ranks, (1 - share) * ranks)
    return replace(base, channels=(*base.channels[:-1], joined))


def with_adjusted_ranks(base: Level, weights: np.ndarray, friends: np.ndarray | None) -> Level:
    """Take from each edge's rank what its nodes and its sign predict, keeping the mean one half.

    The differences are not ranked again, which would blow up whatever the fit leaves behind.
    """
    from scipy.optimize import isotonic_regression

    indptr, ranks = base.indptr, base.channels[-1]
    effects = _node_effects(base, weights)
    predicted = by_entries(_pair_sums, indptr, [base.indices], effects, dtype=np.float64)
    if friends is not None:  # One rising curve then serves both signs, the friends' part last.
        ranks, predicted = ranks + friends, predicted + friends * (np.ptp(predicted) + 1)
    # Classes of prediction, each with enough edges for its mean rank to be steady.
    floors = _class_floors(indptr, predicted, min(_CLASSES, 1 + math.isqrt(weights.size) // 4))
    classes = by_entries(_classes, indptr, [predicted], floors, dtype=np.int16)
    del predicted
    counts = sum(by_rows(_count, indptr, [classes], floors.size)) + 1e-9
    sums = sum(by_rows(_add_by_class, indptr, [classes, ranks], floors.size))
    usual = isotonic_regression(sums / counts, weights=counts).x.astype(np.float32)
    scores = by_entries(_excess, indptr, [classes, ranks], usual)
    scores = by_entries(_times, indptr, [scores], scores.size / 2 / row_sums(indptr, scores).sum())
    return replace(base, channels=(*base.channels[:-1], scores))


def _node_effects(base: Level, weights: np.ndarray) -> np.ndarray:
    """Fit ``log weight = effect_i + effect_j`` by damped Jacobi steps."""
    degrees = np.diff(base.indptr)
    totals = row_sums(base.indptr, by_entries(_logs, base.indptr, [weights], dtype=np.float64))
    # Rounding hides what the unit of the weights does to the last digits.
    totals = (totals - degrees * totals.sum() / weights.size).round(6)
    effects = np.zeros(degrees.size)
    for _ in range(_FITTING_ROUNDS):
        around = neighbour_sums(base.indptr, base.indices, effects)
        effects += 0.7 * (totals - degrees * effects - around) / np.maximum(degrees, 1)
    return effects


def _class_floors(indptr: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The least value of each class. A value that many edges share is a class of its own."""
    stride = values.size // _SAMPLE | 1
    sample = np.sort(np.concatenate(list(by_rows(_every, indptr, [values], stride))))
    marks = np.append(sample[:: max(1, sample.size // count)], sample[-1])
    return np.unique(np.concatenate([[-np.inf], marks, np.nextafter(marks, np.inf)]))


def _every(first: int, stop: int, indptr: np.ndarray, values: np.ndarray, stride: int) -> Any:
    return values[::stride].copy()


def _classes(first: int, stop: int, indptr: np.ndarray, values: np.ndarray, floors: Any) -> Any:
    classes = np.empty(values.size, np.int16)
    look_up(values, floors, classes)
    return classes


def _count(first: int, stop: int, indptr: np.ndarray, classes: Any, size: int) -> Any:
    # In slices, since bincount first widens its input to 64 bits.
    slices = np.array_split(classes, 1 + classes.size // 2**20)
    return sum(np.bincount(part, minlength=size) for part in slices)


def _add_by_class(first: int, stop: int, _: Any, classes: Any, ranks: Any, size: int) -> Any:
    return np.bincount(classes, ranks, size)


def _values(first: int, stop: int, indptr: np.ndarray, classes: np.ndarray, table: Any) -> Any:
    return table[classes]


def _excess(first: int, stop: int, _: Any, classes: Any, ranks: Any, usual: Any) -> Any:
    return (ranks - usual[classes] + 0.5).clip(_LEAST_SCORE, 1)


def _times(first: int, stop: int, indptr: np.ndarray, values: np.ndarray, factor: float) -> Any:
    return values * np.float32(factor)


def _logs(first: int, stop: int, indptr: np.ndarray, values: np.ndarray) -> Any:
    return np.log(values)


def _pair_sums(first: int, stop: int, indptr: np.ndarray, indices: Any, values: Any) -> Any:
    sums = np.empty(indices.size)
    pair_sums(indptr[first:], indices, values, values[first:stop], sums)
    return sums


def _residuals(
    first: int, stop: int, indptr: np.ndarray, indices: Any, ranks: Any, labels: Any, means: Any
) -> Any:
    moments = np.empty((2, stop - first))
    residuals(indptr[first:], indices, ranks, labels, labels[first:stop], means, moments)
    return moments
