"""Weights as the evidence sees them: by rank, so that neither unit nor outliers matter."""

import math

import numpy as np

from coterie.kernels.links import inner_links
from coterie.kernels.ranks import look_up, neighbour_sums, pair_sums
from coterie.search.level import NO_WEIGHTS, identity, row_sums

# Finer classes add no power, and exact ranks would cost a full sort by index.
_CLASSES = 1024
_FITTING_ROUNDS = 12
_LEAST_SCORE = 1e-3


def adjusted_ranks(indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far each edge outranks what its two nodes predict, as positive scores of mean one half.

    The differences are not ranked again, which would blow up whatever the fit leaves behind.
    """
    from scipy.optimize import isotonic_regression

    ranks = weight_ranks(weights)
    predicted = np.empty(weights.size, np.float32)
    pair_sums(indptr, indices, _node_effects(indptr, indices, weights), predicted)
    # Classes of prediction, each with enough edges for its mean rank to be steady.
    classes = min(_CLASSES, 1 + math.isqrt(weights.size) // 2)
    predicted = (weight_ranks(predicted.astype(np.float64)) * classes).astype(np.int16)
    counts = np.bincount(predicted) + 1e-9
    usual = isotonic_regression(np.bincount(predicted, ranks) / counts, weights=counts).x
    ranks -= usual.astype(np.float32).take(predicted)
    ranks.clip(_LEAST_SCORE - 0.5, 0.5, out=ranks)
    ranks += 0.5
    ranks *= 0.5 / ranks.mean(dtype=np.float64)
    return ranks


def weight_ranks(weights: np.ndarray) -> np.ndarray:
    """Each weight's middle rank as a share of all, so that ranks average one half."""
    ordered = np.sort(weights)
    # A value that fills a step is a class of its own, so what follows it must start the next.
    edges = np.unique(ordered[:: max(1, ordered.size // _CLASSES)])
    starts = np.union1d(ordered.searchsorted(edges), ordered.searchsorted(edges, "right"))
    starts = starts[starts < ordered.size]
    floors, middles = ordered[starts], (starts + np.append(starts[1:], ordered.size)) / 2
    del ordered
    ranks = np.empty(weights.size, np.float32)
    look_up(weights, floors, (middles / weights.size).astype(np.float32), ranks)
    return ranks


def some_nodes_are_busier(
    indptr: np.ndarray, indices: np.ndarray, ranks: np.ndarray, labels: np.ndarray
) -> bool:
    """Whether some nodes have heavier edges than others, even outside their communities.

    Inside one, heavy edges may be the very sign of it. Label 0 is the background.
    """
    labels = np.where(labels, labels, -1 - identity(labels.size))
    inner, counts, sums = np.empty((3, labels.size))
    inner_links(indptr, indices, NO_WEIGHTS, labels, inner, counts)
    inner_links(indptr, indices, ranks, labels, inner, sums)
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
