"""Run several Markov chains on threads, and pool their draws under one labelling."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np

from coterie.bayes.draws import Draws, joined
from coterie.bayes.estimates import Estimates, RunningSums, from_draws
from coterie.runtime.blas import serial_blas
from coterie.runtime.progress import Report
from coterie.runtime.threads import ThreadPool

# All the draws are kept while chains * draws * n * k is at most this.
KEPT_VALUES = 1 << 24
_WORK_IN_A_STEP = 10_000_000
_VALUES_IN_A_STEP = 1 << 21
_BATCHES = 10
_ALIGNMENT_ROUNDS = 5


class Chain(Protocol):
    """One Markov chain, with its own state and random numbers. Its kernels release the GIL."""

    def warm(self, start: int, stop: int) -> None:
        """Make warm-up sweeps ``start`` to ``stop - 1``, in which it may tune or anneal."""

    def sample(self, count: int) -> Draws:
        """Make ``count`` more draws, in new arrays, which the caller will overwrite."""


def run_chains(
    chains: Sequence[Chain],
    shape: tuple[int, int],
    *,
    warmup: int,
    draws: int,
    work: float,
    pool: ThreadPool,
    report: Report,
) -> Estimates:
    """Warm the chains up, then take ``draws`` (at least 4) from each.

    ``shape`` is (n, k), and ``work`` is about how many edge visits one draw costs. Chains advance
    in short steps, between which Ctrl-C and progress work. The steps do not depend on the threads,
    and so neither does the result. If the draws are too many to keep, their number is rounded up
    to fill equal batches.
    """
    n, k = shape
    step = int(max(1, min(_WORK_IN_A_STEP // max(work, 1), _VALUES_IN_A_STEP // (n * k))))
    run = _Run(chains, step, pool, lambda done: report("sampling", min(1, done / (warmup + draws))))
    with serial_blas():
        for start, stop in run.steps(warmup):
            run.each(lambda chain, a=start, b=stop: chains[chain].warm(a, b))  # type: ignore[misc]
        small = len(chains) * draws * n * k <= KEPT_VALUES
        return _keep_all(run, k, draws) if small else _keep_sums(run, n, k, draws)


class _Run:
    def __init__(
        self, chains: Sequence[Chain], step: int, pool: ThreadPool, tell: Callable[[int], None]
    ) -> None:
        self.chains, self._step, self._pool, self._tell = chains, step, pool, tell
        self._done = 0

    def steps(self, sweeps: int) -> Iterator[tuple[int, int]]:
        for start in range(0, sweeps, self._step):
            stop = min(start + self._step, sweeps)
            yield start, stop
            self._done += stop - start
            self._tell(self._done)

    def each(self, job: Callable[[int], object]) -> None:
        """Call ``job`` with the number of each chain."""
        threads = min(self._pool.size, len(self.chains))

        def share(first: int) -> None:
            for chain in range(first, len(self.chains), threads):
                job(chain)

        self._pool.run(share, threads)

    def sample(self, count: int, take: Callable[[int, Draws], object]) -> None:
        for start, stop in self.steps(count):
            self.each(
                lambda chain, size=stop - start: take(chain, self.chains[chain].sample(size))  # type: ignore[misc]
            )


def _keep_all(run: _Run, k: int, draws: int) -> Estimates:
    parts: list[list[Draws]] = [[] for _ in run.chains]
    run.sample(draws, lambda chain, part: parts[chain].append(part))
    pooled = joined([part for chain in parts for part in chain])
    parts.clear()
    pooled.align(Draws(pooled.memberships[:1], {}).total(k))
    for _ in range(_ALIGNMENT_ROUNDS):
        if not pooled.align(pooled.total(k)):
            break
    kept = _by_chain(pooled.memberships, len(run.chains))
    return _estimates(from_draws(kept, k), pooled, len(run.chains))._replace(kept=kept)


def _keep_sums(run: _Run, n: int, k: int, draws: int) -> Estimates:
    reference = _pilot(run, k)
    batches = min(_BATCHES, draws // 4 * 2)
    length = -(-draws // batches)
    sums = RunningSums(len(run.chains), n, k, batches, length)
    parts: list[list[Draws]] = [[] for _ in run.chains]

    def take(chain: int, part: Draws) -> None:
        part.align(reference)
        sums.add(chain, part)
        parts[chain].append(Draws(part.memberships[:0].copy(), part.parameters))

    for _ in range(batches):
        run.sample(length, take)
        sums.close_batch()
    return _estimates(
        sums.figures(), joined([part for chain in parts for part in chain]), len(run.chains)
    )


def _pilot(run: _Run, k: int) -> np.ndarray:
    """The labelling for all draws to follow: the sum of one aligned draw from each chain."""
    firsts: dict[int, Draws] = {}
    run.sample(1, firsts.__setitem__)
    reference = firsts[0].total(k)
    for chain in range(1, len(firsts)):
        firsts[chain].align(reference)
        reference += firsts[chain].total(k)
    return reference


def _estimates(figures: tuple[np.ndarray, ...], pooled: Draws, chains: int) -> Estimates:
    mean, sd, r_hat, ess = figures
    mean /= mean.sum(axis=1, keepdims=True)
    means = {name: np.asarray(values.mean(axis=0)) for name, values in pooled.parameters.items()}
    traces = {name: _by_chain(values, chains) for name, values in pooled.parameters.items()}
    return Estimates(mean, means, sd, r_hat, ess, traces, hard=pooled.hard)


def _by_chain(values: np.ndarray, chains: int) -> np.ndarray:
    return values.reshape(chains, -1, *values.shape[1:])
