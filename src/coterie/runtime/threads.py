"""Threads for kernels that release the GIL."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from numbers import Integral
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self

import numpy as np

from coterie.errors import CoterieError

# Waking a thread costs about as much as visiting this many edges.
_WORK_WORTH_A_THREAD = 8_000
_LIMIT: ContextVar[int | None] = ContextVar("threads", default=None)


class ThreadPool:
    """The threads of one call, started when first needed and ended with the ``with`` block.

    No pool outlives a call, so concurrent calls share nothing and a fork inherits no dead threads.
    """

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise CoterieError(f"threads must be a whole number of at least 1, not {threads!r}")
        self._threads = _LIMIT.get() if threads is None else threads
        self._jobs: SimpleQueue[Any] = SimpleQueue()
        self._outcomes: SimpleQueue[BaseException | None] = SimpleQueue()
        self._workers: list[Thread] = []
        self._closing = False

    @cached_property
    def size(self) -> int:
        """The most threads at a time. A small job never asks, and so spares a slow import."""
        return usable_cores() if self._threads is None else int(self._threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        for _worker in self._workers:
            self._jobs.put(None)
        for worker in self._workers:
            worker.join()
        self._workers.clear()
        self._closing = False

    def stop_if_closing(self) -> None:
        """For a long job to call between its steps, so that Ctrl-C need not wait for its end."""
        if self._closing:
            raise InterruptedError

    def shares(self, work: float) -> int:
        """How many threads a job of about ``work`` edge visits can keep busy."""
        if work < _WORK_WORTH_A_THREAD:
            return 1
        return min(self.size, int(work // _WORK_WORTH_A_THREAD))

    def run(self, job: Callable[[int], object], shares: int) -> None:
        """Call ``job(0)`` to ``job(shares - 1)`` side by side, and wait for all of them."""
        if shares == 1:
            job(0)
            return
        while len(self._workers) < min(shares, self.size) - 1:
            worker = Thread(target=self._serve, daemon=True)
            worker.start()
            self._workers.append(worker)
        if not self._workers:
            for share in range(shares):
                job(share)
            return
        for share in range(1, shares):
            self._jobs.put((job, share))
        job(0)
        for failure in [self._outcomes.get() for _ in range(1, shares)]:
            if failure is not None:
                raise failure

    def run_in_parts(self, job: Callable[[int, int, int], object], count: int, work: float) -> None:
        """Call ``job(share, first, stop)`` on even parts of ``count`` items, side by side."""
        shares = self.shares(work)
        cuts = [count * share // shares for share in range(shares + 1)]
        self.run(lambda share: job(share, cuts[share], cuts[share + 1]), shares)

    def run_each(self, jobs: Sequence[Callable[[], Any]], work: float) -> list[Any]:
        """The results of different jobs, run side by side."""
        if (shares := min(self.shares(work), len(jobs))) <= 1:
            return [job() for job in jobs]
        results, left = [None] * len(jobs), deque(enumerate(jobs))

        def take_turns(_: int) -> None:
            while True:
                try:
                    place, job = left.popleft()
                except IndexError:
                    return
                results[place] = job()

        self.run(take_turns, shares)
        return results

    def _serve(self) -> None:
        while (task := self._jobs.get()) is not None:
            try:
                task[0](task[1])
            except BaseException as failure:
                self._outcomes.put(failure)
            else:
                del task  # An idle thread must not keep the job's arrays alive.
                self._outcomes.put(None)


ONE_THREAD = ThreadPool(1)


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    """Give this size to every pool in the block that is made without one, as the readers' are."""
    token = _LIMIT.set(ThreadPool(threads)._threads)
    try:
        yield
    finally:
        _LIMIT.reset(token)


def even_cuts(work_before: np.ndarray, shares: int) -> np.ndarray:
    """Cut a sequence into runs of about equal work, given the work before each item and in all."""
    cuts = work_before.searchsorted(work_before[-1] * np.arange(shares + 1) // shares)
    cuts[-1] = work_before.size - 1
    return cuts


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's CPU quota."""
    from joblib import cpu_count

    return cpu_count()
