"""The rules of `local_clique`, which choose a threshold for each block."""

import math
from dataclasses import dataclass, replace

import numpy as np

from coterie.graph.sums import row_sums
from coterie.multilevel.level import NO_WEIGHTS, Level
from coterie.multilevel.moves import Form
from coterie.runtime.context import Context
from coterie.spectra.bisection import (
    SignRule,
    Split,
    cut_weight,
    form_operator,
    leading_vector,
    refine_sides,
    sweep_cuts,
    total_weight,
)
from coterie.spectra.eigen import dot
from coterie.thresholds import upper_bound

_REFITS = 3
_NEAR_MISS = 15.0  # In nats. A large random block misses by far more.
_THRESHOLD_GRID, _THRESHOLD_ZOOMS = np.linspace(0, 1, 65), 3


@dataclass(frozen=True, slots=True)
class BoundRule:
    """Algorithm 4.1: split by signs, at the block's bound (4.3), scaled by its mean weight."""

    alpha: float
    null: str

    def __call__(self, block: Level, context: Context) -> Split:
        n, edges, weight = block.n_nodes, block.indices.size / 2, total_weight(block)
        pairs = n * (n - 1) / 2
        p = upper_bound(n, edges / pairs, self.alpha) * weight / edges
        if _by_degree(block, self.null):
            return SignRule(p, zero_rows=True)(_with_x(block, by_degree=True), context)
        return SignRule(p)(block, context)


@dataclass(frozen=True, slots=True)
class ChanceRule:
    """Find the block's most surprising cut, and keep it if chance would leave none so thin."""

    alpha: float
    null: str

    def __call__(self, block: Level, context: Context) -> Split:
        if block.n_nodes < 4:
            return Split(None, 0.0, 0.0)
        split, surprise = self._judge(block, context)
        weights = block.channels[0]
        if weights.size and weights.min() < weights.max():
            # Noisy weights must not hide what the edges alone show.
            plain, plain_surprise = self._judge(replace(block, channels=(NO_WEIGHTS,)), context)
            if plain.sides is not None and plain_surprise > surprise:
                mean = float(weights.mean(dtype=np.float64))
                return Split(plain.sides, plain.threshold * mean, plain.gain * mean)
        return split

    def _judge(self, block: Level, context: Context) -> tuple[Split, float]:
        sweep = sweep_cuts(block, _embedding(block, context))
        chance = _Chance(block, _by_degree(block, self.null), self.alpha)
        sides, cut, surprise = _best_cut(block, chance, *sweep, context)
        if self.null == "auto" and chance.by_degree and -_NEAR_MISS < surprise <= 0:
            # The degrees may be uneven only because the two parts differ in density.
            uniform = _Chance(block, False, self.alpha)
            other = _best_cut(block, uniform, *sweep, context)
            if other[2] > 0 and not _by_degree(block, self.null, other[0]):
                chance, (sides, cut, surprise) = uniform, other
        mass = chance.x[sides].sum()
        thickest = chance.thickest_cut(int(sides.sum()), mass)
        threshold = thickest / (mass * chance.x[~sides].sum())
        return Split(sides if thickest > cut else None, threshold, thickest - cut), surprise


def _best_cut(
    block: Level, chance: "_Chance", order: np.ndarray, cuts: np.ndarray, context: Context
) -> tuple[np.ndarray, float, float]:
    """Refine the most surprising cut of an order. Return its sides, weight and surprise."""
    n, x = block.n_nodes, chance.x
    surprises = chance.surprise(np.arange(1, n), x[order].cumsum()[:-1], cuts)
    sides = np.zeros(n, np.bool_)
    sides[order[: 1 + surprises.argmax()]] = True
    best, cut = float(surprises.max()), float(cuts[surprises.argmax()])
    for _ in range(_REFITS):
        mass = x[sides].sum()
        resolution = _fitted_resolution(np.array([mass, n - mass]), cut, chance.weight)
        moved = refine_sides(block, Form(block.channels[0], x, resolution), sides, context)
        moved_cut = cut_weight(block, moved, context)
        surprise = float(chance.surprise(moved.sum(), x[moved].sum(), moved_cut))
        if surprise <= best + 1e-6:
            break
        sides, best, cut = moved, surprise, moved_cut
    return sides, cut, best


class _Chance:
    """The cuts of a random graph with a block's size and edges and, if by degree, its degrees."""

    def __init__(self, block: Level, by_degree: bool, alpha: float) -> None:
        self.n, self.by_degree, self.alpha = block.n_nodes, by_degree, alpha
        self.x = _with_x(block, by_degree=by_degree).stats.reshape(-1)
        self.weight, weights = total_weight(block), block.channels[0]
        # Uneven weights vary as much as fewer, equal edges would.
        self.edge = 1.0
        if weights.size:
            self.edge = np.square(weights, dtype=np.float64).sum() / (2 * self.weight)
        self.simple = not weights.size or weights.min() == weights.max()

    def surprise(
        self, size: np.ndarray | int, mass: np.ndarray, cut: np.ndarray | float
    ) -> np.ndarray:
        """In nats, how far the number of such cuts that chance would leave is under alpha.

        ``size`` and ``mass`` are one side's nodes and its sum of x. Every set of that size is
        counted, so it does not matter how hard the search tried.
        """
        n, m = self.n, self.weight / self.edge
        expected = self._expected_cut(mass)
        cut = np.minimum(cut, expected) / self.edge
        if self.by_degree:
            stubs = 2 * m * mass / n
            inner = _log_factorial((stubs - cut) / 2) + _log_factorial(m - (stubs + cut) / 2)
            pairings = _log_factorial(m) - _log_factorial(cut) - inner + cut * math.log(2)
            log_chance = pairings - _log_choose(2 * m, stubs)
        else:
            pairs, across = n * (n - 1) / 2, mass * (n - mass)
            if self.simple:
                ways = _log_choose(across, cut) + _log_choose(pairs - across, m - cut)
                log_chance = ways - _log_choose(pairs, m)
            else:
                log_chance = _log_choose(m, cut) + cut * np.log(across / pairs)
                log_chance += (m - cut) * np.log1p(-across / pairs)
        surprise = math.log(self.alpha) - _log_choose(n, size) - log_chance
        # Far from the tail the chance of one cut says little, and weights can make it tiny.
        return np.where(cut * self.edge < expected * (1 - 1e-6), surprise, np.minimum(surprise, -1))

    def thickest_cut(self, size: int, mass: np.ndarray) -> float:
        """The weight under which a cut between such sides is surprising; 0 if none is."""
        low, high = 0.0, float(self._expected_cut(mass))
        for _ in range(_THRESHOLD_ZOOMS):
            cuts = low + (high - low) * _THRESHOLD_GRID
            surprising = np.flatnonzero(self.surprise(size, mass, cuts[:-1]) > 0)
            if not surprising.size:
                break
            low, high = cuts[surprising[-1] : surprising[-1] + 2]
        return float(low)

    def _expected_cut(self, mass: np.ndarray) -> np.ndarray:
        n = self.n
        return 2 * self.weight * mass * (n - mass) / (n * (n if self.by_degree else n - 1))


def _by_degree(block: Level, null: str, sides: np.ndarray | None = None) -> bool:
    """Under "auto", whether degrees vary a standard error more than chance, about a side's mean."""
    if null != "auto":
        return null == "degree"
    n, weights = block.n_nodes, block.channels[0]
    degrees = row_sums(block.indptr, weights)
    squares = np.square(weights, dtype=np.float64).sum() if weights.size else block.indices.size
    variance = squares / n - degrees.mean() ** 2 / (n - 1)
    if sides is not None:
        degrees -= np.where(sides, degrees[sides].mean(), degrees[~sides].mean())
    return bool(degrees.var() > variance * (1 + math.sqrt(2 / n)) + 1e-9 * squares / n)


def _with_x(block: Level, *, by_degree: bool) -> Level:
    """x is 1, or a node's degree within the block over their mean. Either way it sums to n."""
    x = row_sums(block.indptr, block.channels[0]) if by_degree else np.ones(block.n_nodes)
    return replace(block, stats=(x / x.mean())[:, None].copy())


def _embedding(block: Level, context: Context) -> np.ndarray:
    """The modularity matrix's leading vector, scaled so that neither hubs nor twigs capture it."""
    degrees = row_sums(block.indptr, block.channels[0])
    scale = 1 / np.sqrt(degrees + degrees.mean())
    form = Form(block.channels[0], degrees * scale, 1 / degrees.sum())
    return scale * leading_vector(form_operator(block, form, scale=scale), context, rough=True)


def _fitted_resolution(stats: np.ndarray, cut: float, weight: float) -> float:
    """The resolution at which the form is the likelihood of these groups (Newman 2016)."""
    within = dot(stats, stats) / 2
    across = max(stats.sum() ** 2 / 2 - within, 1e-12 * within)
    floor = 1e-9 * weight
    inner, outer = max(weight - cut, floor) / within, max(cut, floor) / across
    return inner if math.isclose(inner, outer) else (inner - outer) / math.log(inner / outer)


def _log_factorial(count: np.ndarray | float) -> np.ndarray:
    from scipy.special import gammaln

    return gammaln(np.maximum(count, 0) + 1)


def _log_choose(total: np.ndarray | float, chosen: np.ndarray | float) -> np.ndarray:
    return _log_factorial(total) - _log_factorial(chosen) - _log_factorial(total - chosen)
