"""k-means on the rows of a spectral embedding."""

import numpy as np

from coterie.multilevel.level import sum_rows
from coterie.runtime.context import Context

_MOST_STEPS, _SETTLED = 100, 1e-5
# Random starts are added up to about this much work for a step of them all.
_RESTART_WORK, _MOST_RESTARTS = 4_000_000, 4


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.ascontiguousarray(vectors / np.maximum(lengths, np.finfo(float).tiny))


def kmeans(rows: np.ndarray, context: Context, restarts: int = _MOST_RESTARTS) -> np.ndarray:
    """Label unit rows with as many groups as there are columns, none of them empty."""
    n, k = rows.shape
    random = np.random.default_rng(context.order(16))
    restarts = min(_RESTART_WORK // (n * (k * k + 100)), restarts)
    starts = [_square_rows(rows), *(_spread_rows(rows, random) for _ in range(restarts))]
    results = [_lloyd(rows, rows[start], context) for start in starts]
    return min(results, key=lambda result: round(result[1], 9))[0]


def _square_rows(rows: np.ndarray) -> list[int]:
    """Rows as near to right angles as can be, which is how ideal clusters lie."""
    left, axes, chosen = np.ones(len(rows)), np.empty((0, rows.shape[1])), []
    for _ in range(rows.shape[1]):
        chosen.append(int(left.round(9).argmax()))
        axis = rows[chosen[-1]] - axes.T @ (axes @ rows[chosen[-1]])
        axes = np.vstack([axes, axis / (np.linalg.norm(axis) or 1)])
        left -= np.square(rows @ axes[-1])
    return chosen


def _spread_rows(rows: np.ndarray, random: np.random.Generator) -> list[int]:
    """k-means++: draw each row by its squared distance from those before."""
    distance, chosen = np.full(len(rows), 4.0), []
    for _ in range(rows.shape[1]):
        chosen.append(int(random.choice(len(rows), p=distance / distance.sum())))
        distance = np.clip(2 - 2 * rows @ rows[chosen[-1]], 1e-12, distance)
    return chosen


def _lloyd(rows: np.ndarray, centres: np.ndarray, context: Context) -> tuple[np.ndarray, float]:
    k, error = len(centres), np.inf
    context.on_sweep()
    for _ in range(_MOST_STEPS):
        nearness = rows @ (2 * centres.T)
        nearness -= np.square(centres).sum(axis=1)
        labels = nearness.argmax(axis=1).astype(np.int32)
        distance = np.maximum(1 - nearness[np.arange(len(rows)), labels], 0)  # Squared.
        sizes = np.bincount(labels, minlength=k)
        for empty in np.flatnonzero(sizes == 0):
            stray = np.where(sizes[labels] > 1, distance, -1).argmax()
            sizes[labels[stray]] -= 1
            labels[stray], sizes[empty] = empty, 1
        before, error = error, float(distance.mean())
        if before - error <= _SETTLED * error:
            break
        centres = sum_rows(rows, labels, k) / sizes[:, None]
    return labels, error
