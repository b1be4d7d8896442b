"""What a fit knows of each membership, from all the draws or from running sums of them."""

from typing import NamedTuple

import numpy as np

from coterie.bayes.diagnostics import STILL, effective_size, r_hat_of, split_r_hat
from coterie.bayes.draws import Draws, shares

QUANTILES = (0.025, 0.5, 0.975)
_VALUES_AT_ONCE = 1 << 19


class Estimates(NamedTuple):
    """The outcome of a fit. A variational one gives ``Estimates(mean, parameters)`` alone.

    ``mean``, ``sd``, ``r_hat`` and ``ess`` are n by k. ``parameters`` holds point estimates: each a
    number, a k-vector or a k by k matrix. ``traces`` holds their draws and ``kept`` those of the
    memberships, if they were kept, both with (chains, draws) as the first axes. ``hard`` says that
    each draw puts a node wholly in one community.
    """

    mean: np.ndarray
    parameters: dict[str, np.ndarray]
    sd: np.ndarray | None = None
    r_hat: np.ndarray | None = None
    ess: np.ndarray | None = None
    traces: dict[str, np.ndarray] | None = None
    kept: np.ndarray | None = None
    hard: bool = False

    def quantiles(self) -> np.ndarray:
        """`QUANTILES` of each membership, 3 by n by k."""
        assert self.sd is not None
        levels = np.array(QUANTILES)[:, None, None]
        if self.hard:
            return (self.mean > 1 - levels).astype(np.float64)
        if self.kept is not None:
            return np.quantile(self.kept, QUANTILES, axis=(0, 1))
        from scipy.special import betaincinv

        # The draws are gone: take the beta distribution with their mean and variance.
        mean = self.mean.clip(1e-9, 1 - 1e-9)
        weight = (mean * (1 - mean) / np.maximum(self.sd**2, 1e-12) - 1).clip(1e-6, 1e9)
        return betaincinv(mean * weight, (1 - mean) * weight, levels)


def from_draws(kept: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    """Mean, s.d., R-hat and effective size, from the memberships of (chains, draws)."""
    chains, draws, n = kept.shape[:3]
    mean, sd, r_hat = np.empty((n, k)), np.zeros((n, k)), np.ones((n, k))
    ess = np.full((n, k), float(chains * draws))
    step = max(1, _VALUES_AT_ONCE // (chains * draws * k))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        values = shares(kept[:, :, rows], k)
        mean[rows] = values.mean(axis=(0, 1), dtype=np.float64)
        moving = np.ptp(values, axis=(0, 1)) > 0
        if moving.any():
            values = values[:, :, moving]
            sd[rows][moving] = values.std(axis=(0, 1), ddof=1, dtype=np.float64)
            r_hat[rows][moving] = split_r_hat(values)
            ess[rows][moving] = effective_size(values)
    return mean, sd, r_hat, ess


class RunningSums:
    """The same four figures without the draws, in memory that does not grow with their number.

    Each chain comes in an even number of equal batches. The effective size is by batch means.
    """

    def __init__(self, chains: int, n: int, k: int, batches: int, batch_length: int) -> None:
        self._batches, self._batch_length, self._closed = batches, batch_length, 0
        self._batch, self._half = np.zeros((2, chains, n, k))
        self._squares: list[np.ndarray | None] = [None] * chains
        self._total, self._batch_squares, self._half_squares = np.zeros((3, n, k))

    def add(self, chain: int, draws: Draws) -> None:
        """Count draws towards a chain's open batch. Each chain may call from its own thread."""
        batch = self._batch[chain]
        if draws.hard:  # Zeros and ones are their own squares.
            for labels in draws.memberships:
                batch[np.arange(labels.size), labels] += 1
            return
        batch += draws.total(batch.shape[1])
        squares = np.square(draws.memberships, dtype=np.float64).sum(axis=0)
        earlier = self._squares[chain]
        self._squares[chain] = squares if earlier is None else squares + earlier

    def close_batch(self) -> None:
        self._closed += 1
        for batch, half in zip(self._batch, self._half, strict=True):
            self._batch_squares += batch**2
            half += batch
            batch.fill(0)
            if self._closed % (self._batches // 2) == 0:
                self._half_squares += half**2
                self._total += half
                half.fill(0)

    def figures(self) -> tuple[np.ndarray, ...]:
        """Mean, s.d., R-hat and effective size."""
        halves, batches = 2 * len(self._batch), self._batches * len(self._batch)
        count = batches * self._batch_length
        length = count // halves
        soft = [squares for squares in self._squares if squares is not None]
        squares = sum(soft) if soft else self._total
        centre = self._total**2 / count

        def spread(of: np.ndarray) -> np.ndarray:
            return np.where(of > 1e-12 * centre, of, 0)  # Less is rounding.

        variance = spread(squares - centre) / (count - 1)
        within = spread(squares - self._half_squares / length) / (count - halves)
        between = spread(self._half_squares / length - centre) / (length * (halves - 1))
        batched = spread(self._batch_squares / self._batch_length - centre) / (batches - 1)
        ess = count * np.where(batched > STILL, variance / np.maximum(batched, STILL), 1)
        r_hat = r_hat_of(within, between, length)
        return self._total / count, np.sqrt(variance), r_hat, ess.clip(max=count)
