"""Keep BLAS on one thread. On thin matrices its threads mostly wait, and they change rounding."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

# The limit holds for the whole process, so the last of several calls to end lifts it.
_lock, _limit, _callers = Lock(), ExitStack(), 0


@contextmanager
def serial_blas() -> Iterator[None]:
    global _callers
    with _lock:
        if not _callers:
            pools = _pools("scipy.linalg" in sys.modules)
            _limit.enter_context(pools.limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _pools(with_scipy: bool) -> Any:
    """The libraries that are loaded; SciPy brings a BLAS of its own, so it keys the cache."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
