"""One level of a multilevel search: a graph whose nodes may be groups of finer nodes."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from coterie.graph.sums import inner_and_outer
from coterie.kernels import groups as group_kernels
from coterie.kernels.links import aggregate_rows
from coterie.kernels.statistics import Rows
from coterie.multilevel.parts import coarse_rows, two_links
from coterie.multilevel.writing import write_rows
from coterie.runtime.sharding import ShardedArray, by_nodes
from coterie.runtime.threads import ONE_THREAD, ThreadPool

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NO_WEIGHTS = np.empty(0, np.float32)
# What a channel holds for a link that it lacks. Aggregation takes a sum of 0 for a group not seen.
ABSENT = np.float32(1e-20)


@dataclass(eq=False)
class Level:
    """Symmetric CSR rows without a diagonal.

    ``channels`` holds one float32 array for each quantity that a link carries; an empty one is all
    ones. ``stats`` has a row of sums for each node. Aggregation adds those rows, and adds the
    links of channel c that fall inside a group to column ``inner_columns[c]``.
    """

    indptr: np.ndarray
    indices: np.ndarray
    channels: tuple[np.ndarray, ...]
    stats: np.ndarray
    inner_columns: tuple[int, ...] = ()

    @property
    def n_nodes(self) -> int:
        return self.indptr.size - 1

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self.indptr, self.indices, *self.channels)

    def plain(self, weights: np.ndarray, x: np.ndarray) -> "Level":
        """The same links, with only the weights and the x that the quadratic form reads."""
        return Level(self.indptr, self.indices, (weights,), x[:, None].copy())


def rows_of(indptr: np.ndarray, indices: np.ndarray, *channels: np.ndarray) -> Rows:
    """Links as the models' kernels take them."""
    counts, *others = channels
    stacked = others[0][None] if len(others) == 1 else np.array(others, np.float32, ndmin=2)
    return Rows(indptr, indices, counts, stacked[: len(others)])


def identity(n: int) -> np.ndarray:
    """Labels that leave each of n nodes alone."""
    return np.arange(n, dtype=np.int32)


def renumber(labels: np.ndarray, slots: int, fixed: int = 0) -> int:
    """Close the gaps in labels below ``slots``, in place, and count them. ``fixed`` ones stay."""
    return group_kernels.renumber(labels, np.zeros(slots, np.int32), fixed)


def lift(values: np.ndarray, labels: np.ndarray, n_groups: int) -> np.ndarray:
    """For each group, the value of one of its nodes, such as the larger group that holds it."""
    lifted = np.empty(n_groups, np.int32)
    lifted[labels] = values
    return lifted


def sort_by_group(
    labels: np.ndarray, n_groups: int, nodes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes in order of group, and where each group starts."""
    nodes = identity(labels.size) if nodes is None else nodes
    members, starts = np.empty_like(nodes), np.zeros(n_groups + 1, np.int64)
    group_kernels.sort_by_group(nodes, labels, starts, members)
    return members, starts


def sum_rows(rows: np.ndarray, labels: np.ndarray, n_groups: int) -> np.ndarray:
    sums = np.zeros((n_groups, rows.shape[1]))
    group_kernels.add_rows(rows, labels, sums)
    return sums


def connected_pieces(
    indptr: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    n_groups: int,
    pool: ThreadPool = ONE_THREAD,
) -> tuple[np.ndarray, int]:
    """Label the connected pieces of each group, and count them."""
    if isinstance(indices, ShardedArray):
        return _pieces_of_sharded_rows(indptr, indices, labels, n_groups)
    n = labels.size
    ends, pieces = np.empty(2 * n, np.int32), np.empty(n, np.int32)

    def link(_: int, first: int, stop: int) -> None:
        group_kernels.first_links(indptr, indices, labels, first, ends[2 * first : 2 * stop])

    pool.run_in_parts(link, n, n / 2)
    main_piece, votes = np.zeros((2, n_groups), np.int32)
    group_kernels.join_pieces(indptr, indices, labels, ends, pieces, main_piece, votes)
    return pieces, renumber(pieces, n)


def _pieces_of_sharded_rows(
    indptr: np.ndarray, indices: ShardedArray, labels: np.ndarray, n_groups: int
) -> tuple[np.ndarray, int]:
    """Two links of each node join most pieces, and the graph of those is far smaller."""
    ends = by_nodes(two_links, indptr, [indices], labels)
    pieces, count = connected_pieces(2 * np.arange(labels.size + 1), ends, labels, n_groups)
    group_of_piece = lift(labels, pieces, count)
    if count in (labels.size, np.count_nonzero(np.bincount(group_of_piece))):
        return pieces, count
    coarse = indices.new_rows(coarse_rows, [indices, NO_WEIGHTS], (pieces, count), count, True)
    joined, count = connected_pieces(*coarse[:2], group_of_piece, n_groups)
    return joined.take(pieces), count


def components(
    indptr: np.ndarray, indices: np.ndarray, pool: ThreadPool = ONE_THREAD
) -> tuple[np.ndarray, int]:
    """Label the connected components, and count them."""
    return connected_pieces(indptr, indices, np.zeros(indptr.size - 1, np.int32), 1, pool)


def as_matrix(level: Level) -> "csr_array":
    """A level's links as a SciPy matrix."""
    from scipy.sparse import csr_array

    weights = level.channels[0]
    data = weights.astype(np.float64) if weights.size else np.ones(level.indices.size)
    indptr = level.indptr.astype(np.int32 if data.size < 2**31 else np.int64)
    return csr_array((data, level.indices, indptr), shape=(level.n_nodes, level.n_nodes))


def aggregate(level: Level, labels: np.ndarray, n_groups: int, pool: ThreadPool) -> Level:
    """The graph of the groups."""
    if isinstance(level.indices, ShardedArray):
        arrays, stats = (level.indices, *level.channels), sum_rows(level.stats, labels, n_groups)
        rows = level.indices.new_rows(coarse_rows, arrays, (labels, n_groups), n_groups, True)
    else:
        stats, rows = _coarse_rows(level, labels, n_groups, pool)
    indptr, indices, channels, inner = rows
    for channel, column in enumerate(level.inner_columns):
        stats[:, column] += inner[channel]
    return Level(indptr, indices, channels, stats, level.inner_columns)


def _coarse_rows(
    level: Level, labels: np.ndarray, n_groups: int, pool: ThreadPool
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...], np.ndarray]]:
    work, room = np.zeros(n_groups + 1, np.int64), np.zeros(n_groups + 1, np.int64)
    jobs = (
        partial(sort_by_group, labels, n_groups),
        partial(sum_rows, level.stats, labels, n_groups),
        partial(group_kernels.bound_rows, level.indptr, labels, work, room),
    )
    (members, starts), stats, _ = pool.run_each(jobs, labels.size / 4)
    groups, inner, accumulators = identity(n_groups), np.zeros((len(level.channels), n_groups)), {}

    def write(share: int, first: int, stop: int, ends: np.ndarray, *arrays: np.ndarray) -> None:
        if share not in accumulators:
            accumulators[share] = np.zeros(n_groups), np.empty(n_groups + labels.size + 1, np.int32)
        for channel, weights in enumerate(level.channels):
            aggregate_rows(
                *(level.indptr, level.indices, weights, labels),
                *(members, starts[first : stop + 1], groups[first:], *accumulators[share]),
                *(ends, inner[channel, first:], arrays[0], arrays[1 + channel]),
            )

    dtypes = [np.int32] + [np.float32] * len(inner)
    indptr, (indices, *channels) = write_rows(write, work, room, dtypes, pool)
    return stats, (indptr, indices, tuple(channels), inner)


def group_stats(
    level: Level, labels: np.ndarray, n_groups: int, pool: ThreadPool = ONE_THREAD
) -> np.ndarray:
    """The stats that `aggregate` would give, without the links between groups."""
    stats = sum_rows(level.stats, labels, n_groups)
    for weights, column in zip(level.channels, level.inner_columns, strict=True):
        inner, _ = inner_and_outer(level.indptr, level.indices, weights, labels, pool)
        stats[:, column] += np.bincount(labels, inner, n_groups) / 2
    return stats
