"""Writing the rows of a new level side by side, before their lengths are known."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from coterie.runtime.threads import ThreadPool, even_cuts

# Room that threads leave between their rows is touched and never used, so it is kept this small.
_ENTRIES_A_ROUND = 4_000_000

# Takes a thread's number, its first row and its stop, then the lengths and arrays from there on.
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
    room, shares = int(room_before[-1]), pool.shares(work_before[-1] / 8)
    indptr = np.zeros(room_before.size, np.int64)
    arrays = [np.empty(room, dtype) if dtype else np.empty(0, np.float32) for dtype in dtypes]
    filled = [array for array in arrays if array.size]
    cuts = [0, indptr.size - 1]
    if shares > 1:
        cuts = even_cuts(work_before, shares * (1 + room // _ENTRIES_A_ROUND)).tolist()

    def write_part(rows: list[int], offsets: list[int], share: int) -> None:
        first, stop, offset = rows[share], rows[share + 1], offsets[share]
        write(share, first, stop, indptr[first + 1 :], *[array[offset:] for array in arrays])

    end = 0
    for part in range(0, len(cuts) - 1, shares):
        rows = cuts[part : part + shares + 1]
        offsets = [end + room_before[row] - room_before[rows[0]] for row in rows]
        pool.run(partial(write_part, rows, offsets), shares)
        lengths = indptr[rows[0] : rows[-1] + 1]
        lengths.cumsum(out=lengths)
        for share in range(1, shares):
            first, stop = indptr[rows[share]], indptr[rows[share + 1]]
            for array in filled if first < offsets[share] else ():
                array[first:stop] = array[offsets[share] : offsets[share] + stop - first]
        end = indptr[rows[-1]]
    for array in filled:
        array.resize(end, refcheck=False)
    return indptr, arrays
