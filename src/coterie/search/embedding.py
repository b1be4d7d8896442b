"""k-way spectral clustering, one component at a time, and the choice of k."""

from typing import NamedTuple

import numpy as np

from coterie.search.kmeans import kmeans
from coterie.search.laplacian import Components, Spectrum, is_long, mean_degree, spectrum
from coterie.search.level import Level, aggregate, row_sums
from coterie.search.moves import Mover

_TRIED_COUNTS = 16, 64
_FEWEST_TO_SPLIT = 6
# A featureless path has eigenvalues as 1, 4, 9, so only a ratio past 4 is a gap.
_CLEAR_RATIO = 5.0
_CLEAR_DROP = 0.3
_NODES_WORTH_A_RIVAL = 5_000


class Piece(NamedTuple):
    """A component that was divided: its nodes, their unit rows, and the groups of those."""

    nodes: np.ndarray
    rows: np.ndarray
    labels: np.ndarray


def divide(
    parts: Components, k: int | None, regularize: bool | str, mover: Mover
) -> tuple[np.ndarray, list[Piece]]:
    """Make k groups of the major components, or leave them whole if there are as many."""
    spare = None if k is None else k - parts.major.size
    chosen = parts.major[parts.sizes[parts.major] >= (_FEWEST_TO_SPLIT if k is None else 2)]
    levels = list(parts.cut_out(chosen if spare is None or spare > 0 else chosen[:0], mover))
    groups, pieces = parts.labels.copy(), []
    if not levels:
        return groups, []
    long = [is_long(level) for _, level in levels]
    # One tau for all, or the components' eigenvalues could not be compared.
    tau = mean_degree(levels[0][1]) * (not long[0] if regularize == "auto" else bool(regularize))
    spectra, counts = [], []
    for (_, level), thin in zip(levels, long, strict=True):
        if spare is None:
            found, count = _estimate(level, tau, thin, mover)
            counts.append(count)
        else:
            found = spectrum(level, spare + 1, mover, tau=tau, long=thin)
        spectra.append(found)
    if spare is not None:
        owner = np.repeat(range(len(levels)), [found.values.size - 1 for found in spectra])
        lowest = np.concatenate([found.values[1:] for found in spectra]).argsort(kind="stable")
        counts = (1 + np.bincount(owner[lowest[:spare]], minlength=len(levels))).tolist()

    unused = parts.count
    for (nodes, level), found, count, thin in zip(levels, spectra, counts, long, strict=True):
        if count == 1:
            continue
        rivals = [found]
        if regularize == "auto" and tau and level.n_nodes <= _NODES_WORTH_A_RIVAL:
            rivals.append(spectrum(level, count, mover, long=thin))
        tried = [_cluster(nodes, rival.vectors[:, :count], mover) for rival in rivals]
        if len(tried) > 1:
            tried.sort(key=lambda piece: -round(_modularity(level, piece, mover), 6))
        pieces.append(tried[0])
        groups[nodes] = unused + tried[0].labels
        unused += count
    return groups, pieces


def _cluster(nodes: np.ndarray, vectors: np.ndarray, mover: Mover) -> Piece:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = np.ascontiguousarray(vectors / np.maximum(lengths, np.finfo(float).tiny))
    return Piece(nodes, rows, kmeans(rows, mover))


def _modularity(level: Level, piece: Piece, mover: Mover) -> float:
    top = aggregate(level, piece.labels, piece.rows.shape[1], mover.team)
    total = top.masses.sum()
    return float(1 - top.channels[0].sum(dtype=float) / total - np.square(top.masses / total).sum())


def _estimate(level: Level, tau: float, long: bool, mover: Mover) -> tuple[Spectrum, int]:
    """Take more eigenvalues until they show a clear gap or sink into noise."""
    for count in _TRIED_COUNTS:
        found = spectrum(level, min(count, level.n_nodes // 2 + 1), mover, tau=tau, long=long)
        k, is_clear = _by_drop(level, found.values, tau) if tau else _by_ratio(found.values)
        if is_clear or found.values.size < count:
            break
    return found, k


def _by_ratio(values: np.ndarray) -> tuple[int, bool]:
    """The last clear jump in the plain Laplacian's eigenvalues."""
    values = np.maximum(values, 1e-13)
    jumps = np.flatnonzero(values[2:] > _CLEAR_RATIO * values[1:-1])
    return (int(jumps[-1]) + 2, True) if jumps.size else (1, False)


def _by_drop(level: Level, values: np.ndarray, tau: float) -> tuple[int, bool]:
    """The largest relative drop among the eigenvalues that stand out from noise.

    Those of a random matrix end near twice the root of a row's sum of squares.
    """
    share, weights = 1 / (level.masses[:, 0] + tau), level.channels[0]
    squares = share[level.indices] * (np.square(weights, dtype=float) if weights.size else 1)
    rows = share * row_sums(level.indptr, squares)
    noise = 2 * np.sqrt(np.square(rows).sum() / rows.sum())
    heights = np.maximum(1 - values, 1e-9)
    drops = 1 - heights[2:] / heights[1:-1]
    clear = (drops > _CLEAR_DROP) & (heights[1:-1] > 0.7 * noise)
    credible = clear | (heights[1:-1] > 1.02 * noise)
    if not credible.any():
        return 1, True
    return int(np.where(credible, drops, -1).argmax()) + 2, clear.any() or not credible[-1]
