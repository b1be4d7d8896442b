"""Rows that stay on a Dask cluster, in runs of consecutive nodes.

Every task is a pure function of the input and of small arrays that travel in its task graph, so
Dask can make again whatever a lost worker held. Where shards begin depends on the graph alone.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np
from distributed import Future

from coterie.distributed.rounds import OnCluster
from coterie.distributed.tasks import Layout, padded, share, submit, unzip, writable
from coterie.errors import CoterieError
from coterie.multilevel.level import identity
from coterie.multilevel.parts import RowParts, picked_rows, sum_rows_by_group
from coterie.runtime.sharding import RowJob, ShardedArray
from coterie.runtime.threads import even_cuts

ENTRIES_A_SHARD = 6_000_000
# Each shuffle has a task for each pair of shards, so a huge graph gets larger shards, not more.
MOST_SHARDS = 512
# A level with no more entries than this comes to the driver.
ENTRIES_ON_THE_DRIVER = 6_000_000


def shard_cuts(entries_before: np.ndarray) -> np.ndarray:
    """The first node of each shard, and the number of nodes."""
    count = min(1 + entries_before[-1] // ENTRIES_A_SHARD, MOST_SHARDS)
    cuts = np.unique(np.append(0, even_cuts(entries_before, count)))
    return cuts if cuts.size > 1 else np.zeros(2, np.int64)


class Shards(ShardedArray):
    def __init__(self, layout: Layout, parts: list[Future], size: int, dtype: Any) -> None:
        self.layout, self.parts, self.size, self.dtype = layout, parts, int(size), np.dtype(dtype)

    def by_rows(self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any]) -> Iterator[Any]:
        futures = self._map(job, arrays, shared)[::-1]
        while futures:
            yield writable(futures.pop().result())

    def by_entries(
        self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any], dtype: Any
    ) -> "Shards":
        return Shards(self.layout, self._map(job, arrays, shared), self.size, dtype)

    def new_rows(
        self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any], count: int, merge: bool
    ) -> tuple[np.ndarray, Any, tuple[Any, ...], np.ndarray]:
        client, parts = self.layout.client, self._map(job, arrays, shared)
        lengths, inner = np.zeros(count + 1, np.int64), np.zeros((len(arrays) - 1, count))
        for outline in [submit(client, _outline, part) for part in parts]:
            rows, part_lengths, part_inner = outline.result()
            lengths[rows + 1] += part_lengths
            inner[: len(part_inner), rows] += part_inner
        cuts = shard_cuts(lengths.cumsum())
        joined = [
            submit(
                client,
                _join,
                [submit(client, _slice, part, first, stop) for part in parts],
                *(first, stop, count, merge),
            )
            for first, stop in pairwise(cuts.tolist())
        ]
        del parts
        indptrs, *columns = unzip(client, joined, len(arrays) + 1)
        del joined
        layout = Layout(client, cuts, indptrs)
        indptr = layout.whole_indptr()
        made: list[Any] = []
        for place, (old, futures) in enumerate(zip(arrays, columns, strict=True)):
            dtype = np.dtype(np.float32) if merge and place else old.dtype
            if not (old.size or merge):
                made.append(old)
            elif indptr[-1] <= ENTRIES_ON_THE_DRIVER:
                made.append(np.concatenate(client.gather(futures), dtype=dtype))
            else:
                made.append(Shards(layout, futures, indptr[-1], dtype))
        return indptr, made[0], tuple(made[1:]), inner

    def sweeper(self, problem: Any, labels: np.ndarray, context: Any) -> Any:
        rows = [self.of_shard(shard, problem.links[1:]) for shard in range(len(self.parts))]
        return OnCluster(self.layout, rows, problem, labels, context)

    def __reduce__(self) -> NoReturn:
        raise CoterieError(
            "edges on a Dask cluster cannot be pickled: keep the result with coterie.save"
        )

    def of_shard(self, shard: int, arrays: Sequence[Any]) -> list[Any]:
        return [array.parts[shard] if isinstance(array, Shards) else array for array in arrays]

    def _map(self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any]) -> list[Future]:
        layout = self.layout
        sent, n_nodes = share(layout.client, shared), int(layout.cuts[-1])
        return [
            submit(
                layout.client, _run, job, first, n_nodes, indptr, self.of_shard(shard, arrays), sent
            )
            for shard, (first, indptr) in enumerate(
                zip(layout.cuts.tolist(), layout.indptrs, strict=False)
            )
        ]


def _run(
    job: RowJob, first: int, n_nodes: int, indptr: np.ndarray, arrays: Any, shared: Any
) -> Any:
    stop = first + indptr.size - 1
    return job(first, stop, padded(indptr, first, n_nodes), *writable(arrays), *writable(shared))


def _outline(part: RowParts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return part.rows, np.diff(part.indptr).astype(np.int32), part.inner


def _slice(part: RowParts, first: int, stop: int) -> tuple[np.ndarray, ...]:
    """The rows for one new shard: their ids, their lengths, and their entries."""
    low, high = part.rows.searchsorted([first, stop])
    entries = slice(part.indptr[low], part.indptr[high])
    arrays = (array[entries].copy() for array in (part.indices, *part.channels))
    return part.rows[low:high].copy(), np.diff(part.indptr[low : high + 1]), *arrays


def _join(
    slices: list[tuple[np.ndarray, ...]], first: int, stop: int, count: int, merge: bool
) -> tuple[np.ndarray, ...]:
    rows, lengths, indices, *channels = map(np.concatenate, zip(*slices, strict=True))
    indptr = np.append(0, np.cumsum(lengths))
    if merge:
        members = identity(rows.size)
        rows, indptr, indices, summed, _ = sum_rows_by_group(
            indptr, indices, tuple(channels), members, rows, identity(count), count
        )
        arrays = [indices, *summed]
    else:
        order = np.argsort(rows)
        rows, (indptr, arrays) = rows[order], picked_rows(indptr, (indices, *channels), order)
    ends = np.zeros(stop - first + 1, np.int64)
    ends[rows - first + 1] = np.diff(indptr)
    return ends.cumsum(), *arrays
