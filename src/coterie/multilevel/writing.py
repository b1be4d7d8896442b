"""Writing the rows of a new level side by side, before their lengths are known."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from coterie.runtime.threads import ThreadPool, even_cuts

# Room that threads leave between their rows is touched and never used, so it is kept this small.
_ENTRIES_A_ROUND = 4_000_000

# Takes a thread's number, its first row and its stop, then the rows' ends and the arrays from
# there on. The ends count from the first row.
RowWriter = Callable[..., None]


def write_rows(
    write: RowWriter,
    work_before: np.ndarray,
    room_before: np.ndarray,
    dtypes: Sequence[Any],
    pool: ThreadPool,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The indptr, and an array of entries for each of ``dtypes``; an empty one for None.

    Before each row, and after the last, come so much work and at most so many entries. The arrays
    start at that size, but pages that are never written take no memory.
    """
    room, shares = int(room_before[-1]), pool.shares(int(work_before[-1]) / 8)
    indptr = np.zeros(room_before.size, np.int64)
    arrays = [np.empty(room if dtype else 0, dtype or np.float32) for dtype in dtypes]
    if shares == 1:
        write(0, 0, indptr.size - 1, indptr[1:], *arrays)
    else:
        cuts = even_cuts(work_before, shares * (1 + room // _ENTRIES_A_ROUND)).tolist()
        for first in range(0, len(cuts) - 1, shares):
            _write_round(write, cuts[first : first + shares + 1], room_before, indptr, arrays, pool)
    for array in arrays:
        array.resize(min(array.size, indptr[-1]), refcheck=False)
    return indptr, arrays


def _write_round(
    write: RowWriter,
    cuts: list[int],
    room_before: np.ndarray,
    indptr: np.ndarray,
    arrays: list[np.ndarray],
    pool: ThreadPool,
) -> None:
    """Write a run of rows on each thread, then close the gaps between the runs."""
    offsets = (indptr[cuts[0]] + room_before[cuts] - room_before[cuts[0]]).tolist()

    def write_run(share: int) -> None:
        first, stop, offset = cuts[share], cuts[share + 1], offsets[share]
        write(share, first, stop, indptr[first + 1 :], *[array[offset:] for array in arrays])

    pool.run(write_run, len(cuts) - 1)
    for (first, stop), offset in zip(pairwise(cuts), offsets, strict=False):
        indptr[first + 1 : stop + 1] += indptr[first]
        low, high = indptr[first], indptr[stop]
        for array in arrays if low < offset else ():
            array[low:high] = array[offset : offset + high - low]
