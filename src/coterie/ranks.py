"""Weights as the evidence sees them: by rank, so that neither unit nor outliers matter."""

import math

import numpy as np

from coterie.kernels.links import inner_links
from coterie.kernels.ranks import look_up, neighbour_sums, pair_sums
from coterie.search.level import Level, identity, row_sums

# Finer classes add no power, and exact ranks would cost a full sort by index.
_CLASSES = 1024
_FITTING_ROUNDS = 12
_LEAST_SCORE = 1e-3


def rank_weights(
    indptr: np.ndarray, weights: np.ndarray | None, among: np.ndarray | None = None
) -> np.ndarray | None:
    """Ranks among the edges of the marked nodes, or None if those all weigh the same."""
    if weights is None:
        return None
    pool = weights.copy() if among is None else weights[among.repeat(np.diff(indptr))]
    if not pool.size or pool.min() == pool.max():
        return None
    classes = _rank_classes(pool)
    del pool
    ranks = np.empty(weights.size, np.float32)
    look_up(weights, *classes, ranks)
    return ranks


def adjust_ranks(base: Level, weights: np.ndarray) -> None:
    """Take from each edge's rank what its two nodes predict, in place, keeping the mean one half.

    The differences are not ranked again, which would blow up whatever the fit leaves behind.
    """
    from scipy.optimize import isotonic_regression

    indptr, indices, ranks = base.indptr, base.indices, base.channels[1]
    effects = np.empty(weights.size)
    pair_sums(indptr, indices, _node_effects(indptr, indices, weights), effects)
    predicted = rank_weights(indptr, effects)
    if predicted is None:
        return
    # Classes of prediction, each with enough edges for its mean rank to be steady.
    predicted = (predicted * min(_CLASSES, 1 + math.isqrt(weights.size) // 2)).astype(np.int16)
    counts = np.bincount(predicted) + 1e-9
    usual = isotonic_regression(np.bincount(predicted, ranks) / counts, weights=counts).x
    ranks -= usual.astype(np.float32).take(predicted)
    ranks.clip(_LEAST_SCORE - 0.5, 0.5, out=ranks)
    ranks += 0.5
    ranks *= 0.5 / ranks.mean(dtype=np.float64)


def _rank_classes(pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort ``pool``, and give each class's least value and its middle rank as a share of all."""
    pool.sort()
    # A value that fills a step is a class of its own, so what follows it must start the next.
    edges = np.unique(pool[:: max(1, pool.size // _CLASSES)])
    starts = np.union1d(pool.searchsorted(edges), pool.searchsorted(edges, "right"))
    starts = starts[starts < pool.size]
    middles = (starts + np.append(starts[1:], pool.size)) / (2 * pool.size)
    return pool[starts], middles.astype(np.float32)


def some_nodes_are_busier(base: Level, labels: np.ndarray) -> bool:
    """Whether some nodes have heavier edges than others, even outside their communities.

    Inside one, heavy edges may be the very sign of it. Label 0 is the background.
    """
    labels = np.where(labels, labels, -1 - identity(labels.size))
    inner, counts, sums = np.empty((3, labels.size))
    for channel, outer in zip(base.channels, (counts, sums), strict=True):
        inner_links(base.indptr, base.indices, channel, labels, inner, outer)
    n = np.count_nonzero(counts)
    excess = sums - counts * sums.sum() / max(counts.sum(), 1)
    chi_square = (np.square(excess) / np.maximum(counts, 1)).sum() * 12
    return bool(chi_square > n + 5 * math.sqrt(3 * n))


def _node_effects(indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit ``log weight = effect_i + effect_j`` by damped Jacobi steps."""
    logs = np.log(weights)
    logs -= logs.mean()
    # Rounding hides what the unit of the weights does to the last digits.
    totals = row_sums(indptr, logs).round(6)
    degrees = np.diff(indptr)
    effects, around = np.zeros((2, degrees.size))
    for _ in range(_FITTING_ROUNDS):
        neighbour_sums(indptr, indices, effects, around)
        effects += 0.7 * (totals - degrees * effects - around) / np.maximum(degrees, 1)
    return effects
