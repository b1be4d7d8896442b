"""k-way spectral clustering, one component at a time, and the choice of k."""

from typing import NamedTuple

import numpy as np

from coterie.graph.sums import row_sums
from coterie.multilevel.level import Level, aggregate, sum_rows
from coterie.runtime.blas import serial_blas
from coterie.runtime.context import Context
from coterie.spectra.kmeans import kmeans, unit_rows
from coterie.spectra.laplacian import Components, Spectrum, is_long, mean_degree, spectrum

_TRIED_COUNTS = 16, 64
_FEWEST_VALUES, _COUNTS_COMPARED = 5, 10
_FEWEST_TO_SPLIT = 6
# A featureless path has eigenvalues as 1, 4, 9, so only a ratio past 4 is a gap.
_CLEAR_RATIO = 5.0
# In a short chain of points, one chance hole halves the first eigenvalue.
_SHORT_CHAIN, _SHORT_CHAIN_RATIO = 250, 8.0
_LOOSEST_GROUP = 0.25  # No clear jump can follow a plain eigenvalue much over this.
_CLEAR_DROP = 0.2
_SAMPLED_ROWS = 2_000
_NODES_WORTH_A_RIVAL = 5_000
# Featureless clouds spread by about 0.05 in two groups, and by 0.08 or more in many.
_SPREAD_A_HALVING, _WIDEST_SPREAD, _NODES_A_TIGHT_GROUP = 0.018, 0.055, 110


class Piece(NamedTuple):
    """A component that was divided: its nodes, their unit rows, and the groups of those."""

    nodes: np.ndarray
    rows: np.ndarray
    labels: np.ndarray


@serial_blas()
def divide(
    parts: Components, k: int | None, regularize: bool | str, context: Context
) -> tuple[np.ndarray, list[Piece]]:
    """Make k groups of the major components, or leave them whole if there are as many."""
    spare = None if k is None else k - parts.major.size
    chosen = parts.major[parts.sizes[parts.major] >= (_FEWEST_TO_SPLIT if k is None else 2)]
    levels = list(parts.cut_out(chosen if spare is None or spare > 0 else chosen[:0], context))
    groups, pieces = parts.labels.copy(), []
    if not levels:
        return groups, []
    long = [is_long(level) for _, level in levels]
    # One tau for all, or the components' eigenvalues could not be compared.
    tau = mean_degree(levels[0][1]) * (not long[0] if regularize == "auto" else bool(regularize))
    spectra, counts = [], []
    for (_, level), thin in zip(levels, long, strict=True):
        if spare is None:
            found, count = _estimate(level, tau, thin, context)
            counts.append(count)
        else:
            found = spectrum(level, spare + 1, context, tau=tau, long=thin)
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
            rivals.append(spectrum(level, count, context, long=thin))
        tried = [_cluster(nodes, rival.vectors[:, :count], context) for rival in rivals]
        if len(tried) > 1:
            tried.sort(key=lambda piece: -round(_modularity(level, piece, context), 6))
        pieces.append(tried[0])
        groups[nodes] = unused + pieces[-1].labels
        unused += count
    return groups, pieces


def _cluster(nodes: np.ndarray, vectors: np.ndarray, context: Context) -> Piece:
    rows = unit_rows(vectors)
    return Piece(nodes, rows, kmeans(rows, context))


def _modularity(level: Level, piece: Piece, context: Context) -> float:
    top = aggregate(level, piece.labels, piece.rows.shape[1], context.pool)
    total = top.stats.sum()
    return float(1 - top.channels[0].sum(dtype=float) / total - np.square(top.stats / total).sum())


def _estimate(level: Level, tau: float, long: bool, context: Context) -> tuple[Spectrum, int]:
    """Take more eigenvalues until they show a clear gap or sink into noise."""
    if long and not tau:
        most = min(_TRIED_COUNTS[-1], level.n_nodes // 2 + 1)
        found = spectrum(level, most, context, long=True, narrow=_worth_finishing)
        return found, _by_ratio(found.values, level.n_nodes)[0]
    for count in _TRIED_COUNTS if tau else (2, *_TRIED_COUNTS):
        found = spectrum(level, min(count, level.n_nodes // 2 + 1), context, tau=tau, long=long)
        values = found.values
        k, is_clear = _by_drop(level, values, tau) if tau else _by_ratio(values, level.n_nodes)
        is_noise = k + 1 < count if tau else found.values[-1] > _LOOSEST_GROUP
        if is_clear or is_noise or found.values.size < count:
            break
    if not tau:
        return found, _by_tightness(found, k, context)
    if not is_clear and k > 2:  # Many values stand out, and no gap parts them.
        nodes = np.arange(level.n_nodes)
        k = max(
            np.unique(np.geomspace(2, k, _COUNTS_COMPARED).round().astype(int)).tolist(),
            key=lambda k: _modularity(
                level, _cluster(nodes, found.vectors[:, :k], context), context
            ),
        )
    return found, k


def _worth_finishing(rough: np.ndarray) -> int:
    """How many of a coarse copy's values, after the first, reach past every likely gap.

    The copy blurs gaps, so half of one is enough to look there, unless a double one is in sight.
    """
    ratios = _ratios(np.append(0, rough)) / _CLEAR_RATIO
    is_plain = (ratios > 2).any()
    likely = np.flatnonzero(ratios > (0.7 if is_plain else 0.5))
    return max(int(likely.max(initial=0)) + 2, 0 if is_plain else _FEWEST_VALUES)


def _ratios(values: np.ndarray) -> np.ndarray:
    values = np.maximum(values, 1e-13)
    return values[2:] / values[1:-1]


def _by_ratio(values: np.ndarray, n_nodes: int) -> tuple[int, bool]:
    """The last clear jump in the plain Laplacian's eigenvalues."""
    ratios = _ratios(values)
    clear = ratios > _CLEAR_RATIO
    if n_nodes < _SHORT_CHAIN:
        clear[:1] = ratios[:1] > _SHORT_CHAIN_RATIO
    jumps = np.flatnonzero(clear)
    return (int(jumps[-1]) + 2, True) if jumps.size else (1, False)


def _by_tightness(found: Spectrum, fewest: int, context: Context) -> int:
    """The most groups, past ``fewest``, whose unit rows each point one way.

    This finds groups that touch, and so leave no gap. Cut from a featureless cloud, a group's rows
    fan out, and the more so the more cuts were made.
    """
    n, low = len(found.vectors), int(np.count_nonzero(found.values <= _LOOSEST_GROUP))
    sample = found.vectors[context.order(n)[:_SAMPLED_ROWS]]
    for k in range(min(low, n // _NODES_A_TIGHT_GROUP, _TRIED_COUNTS[0]), fewest, -1):
        rows = unit_rows(sample[:, :k])
        labels = kmeans(rows, context, restarts=0)
        spread = 1 - np.linalg.norm(sum_rows(rows, labels, k), axis=1) / np.bincount(labels)
        if spread.max() < min(_SPREAD_A_HALVING * np.log2(k - fewest + 1), _WIDEST_SPREAD):
            return k
    return fewest


def _by_drop(level: Level, values: np.ndarray, tau: float) -> tuple[int, bool]:
    """The place of a clear drop in the eigenvalues, or else how many stand out from noise.

    Those of a random matrix end near twice the root of a row's sum of squares. The values before
    each one have taken their squares out of that sum.
    """
    share, weights = 1 / (level.stats[:, 0] + tau), level.channels[0]
    squares = share[level.indices] * (np.square(weights, dtype=float) if weights.size else 1)
    rows = share * row_sums(level.indptr, squares)
    heights = np.maximum(1 - values, 1e-9)
    left = np.maximum(1 - np.square(heights[:-2]).cumsum() / rows.sum(), 0)
    noise = 2 * np.sqrt(left * np.square(rows).sum() / rows.sum())
    drops = 1 - heights[2:] / heights[1:-1]
    clear = (drops > _CLEAR_DROP) & (heights[1:-1] > 0.9 * noise)
    if clear.any():
        return int(np.where(clear, drops, -1).argmax()) + 2, True
    return 1 + int(np.cumprod(heights[1:-1] > noise).sum()), False
