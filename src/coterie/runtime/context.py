"""What a search needs while it runs: threads, a seed and someone to tell of its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import numpy as np

from coterie.kernels.groups import shuffle
from coterie.runtime.progress import Report, reporting
from coterie.runtime.threads import ThreadPool

# How many sweeps a search will take is not known ahead, so the bar slows as it nears the end.
_SWEEPS_TO_HALFWAY = 20


class Context:
    """The threads, the random numbers and the progress hook of one call."""

    def __init__(
        self, pool: ThreadPool, seed: int, on_sweep: Callable[[], None] = lambda: None
    ) -> None:
        self.pool, self.on_sweep = pool, on_sweep
        self._state = int(seed) % 2**61

    def seed(self) -> int:
        """A fresh seed for a kernel."""
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**61
        return self._state

    def order(self, n: int) -> np.ndarray:
        """A fresh permutation of n."""
        order = np.empty(n, np.int32)
        shuffle(self.seed(), order)
        return order


@contextmanager
def running(
    stage: str, seed: int, threads: int | None, progress: bool | Report
) -> Iterator[Context]:
    with ThreadPool(threads) as pool, reporting(progress) as report:
        sweeps = count()
        yield Context(pool, seed, lambda: report(stage, _share_done(next(sweeps))))
        report(stage, 1.0)


def _share_done(sweeps: int) -> float:
    return sweeps / (sweeps + _SWEEPS_TO_HALFWAY)
