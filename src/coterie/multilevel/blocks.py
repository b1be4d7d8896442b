"""Cutting groups of nodes out of a level, as graphs of their own."""

from itertools import pairwise

import numpy as np

from coterie.kernels.links import keep_inner_rows
from coterie.multilevel.level import (
    NO_WEIGHTS,
    Level,
    identity,
    sort_by_group,
)
from coterie.multilevel.parts import inner_rows
from coterie.multilevel.writing import write_rows
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import ThreadPool, even_cuts


class Blocks:
    """A level's nodes in order of group, from which to cut the groups out as graphs of their own.

    The nodes of a group get consecutive ids, so a search within it stays in the cache.
    """

    def __init__(
        self, level: Level, labels: np.ndarray, n_groups: int, chosen: np.ndarray | None = None
    ) -> None:
        """Only the groups marked in ``chosen``, if it is given, can be cut out."""
        self.level = level
        nodes = None if chosen is None else np.flatnonzero(chosen.take(labels)).astype(np.int32)
        self.members, self.starts = sort_by_group(labels, n_groups, nodes)
        self.place = np.full(labels.size, -1, np.int32)
        self.place[self.members] = identity(self.members.size)
        self._entries_before = np.zeros(self.members.size + 1, np.int64)
        lengths = level.indptr[1:].take(self.members) - level.indptr.take(self.members)
        lengths.cumsum(out=self._entries_before[1:])

    def batches(self, entries: int) -> list[np.ndarray]:
        """``starts`` in consecutive parts, each with about so many entries in its rows."""
        shares = 1 + self._entries_before[-1] // entries
        parts = [self.starts]
        if shares > 1:
            cuts = np.unique(even_cuts(self._entries_before[self.starts], shares))
            parts = [self.starts[first : stop + 1] for first, stop in pairwise(cuts)]
        return [starts for starts in parts if starts[0] < starts[-1]]

    def cut_out(self, starts: np.ndarray, pool: ThreadPool) -> Level:
        """The nodes ``members[starts[0]:starts[-1]]``, with the links within each run of starts."""
        level, first, stop = self.level, starts[0], starts[-1]
        stats = level.stats.take(self.members[first:stop], axis=0)
        if isinstance(level.indices, ShardedArray):
            arrays, shared = (level.indices, *level.channels), (self.place, starts)
            rows = level.indices.new_rows(inner_rows, arrays, shared, int(stop - first), False)
            return Level(*rows[:3], stats, level.inner_columns)
        before = self._entries_before[first : stop + 1] - self._entries_before[first]
        members = self.members[first:stop]

        def write(_: int, low: int, high: int, ends: np.ndarray, *arrays: np.ndarray) -> None:
            for weights, kept in zip(level.channels, arrays[1:], strict=True):
                keep_inner_rows(
                    *(level.indptr, level.indices, weights, members[low:high], starts, self.place),
                    *(ends, arrays[0], kept),
                )

        dtypes = [np.int32] + [old.dtype.type if old.size else None for old in level.channels]
        indptr, (indices, *channels) = write_rows(write, before, before, dtypes, pool)
        return Level(indptr, indices, tuple(channels), stats, level.inner_columns)


def subgraph(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray | None,
    kept: np.ndarray,
    pool: ThreadPool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The rows of a graph among the nodes marked in ``kept``."""
    if kept.all():
        return indptr, indices, weights
    channels = (NO_WEIGHTS if weights is None else weights,)
    whole = Level(indptr, indices, channels, np.empty((kept.size, 0)))
    blocks = Blocks(whole, np.int32(1) - kept, 2, np.array([True, False]))
    part = blocks.cut_out(blocks.starts[:2], pool)
    return part.indptr, part.indices, None if weights is None else part.channels[0]
