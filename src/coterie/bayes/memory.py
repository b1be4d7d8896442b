"""Whether a fit has room in this machine's memory."""

import os
from contextlib import suppress
from pathlib import Path

from coterie.errors import CoterieError

_MEMORY_IF_UNKNOWN = 16 << 30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def sampling_bytes(n: int, k: int, chains: int) -> int:
    """About the most memory that `run_chains` and a `Posterior` take, beside the chains' own."""
    return 8 * n * k * (3 * chains + 14)


def check_memory(needed: float, n: int, k: int, alternative: str) -> None:
    """Refuse a fit that needs more bytes than the machine has, and name the ``alternative``."""
    if needed > (limit := _memory()):
        raise CoterieError(
            f"{n:,} nodes in {k:,} communities need about {needed / 2**30:,.1f} GB, and this "
            f"machine has {limit / 2**30:,.1f} GB: {alternative}"
        )


def _memory() -> int:
    limit = _MEMORY_IF_UNKNOWN
    with suppress(AttributeError, ValueError, OSError):
        limit = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for file in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            limit = min(limit, int(Path(file).read_text(encoding="ascii")))
    return limit
