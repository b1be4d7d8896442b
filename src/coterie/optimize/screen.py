"""Picking out, in parallel, the nodes whose move would raise the evidence.

A *state* is the labels, the groups' stats, the labels in use, the model, the totals and the marks
of active nodes, as `improve_nodes` takes them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coterie.kernels.degrees import fill_stats
from coterie.kernels.evidence import SIZE, STAT_COLUMNS, TOTAL_ENTRIES
from coterie.kernels.groups import take_active
from coterie.kernels.regroup import improve_nodes
from coterie.multilevel.level import NO_WEIGHTS, Level, identity
from coterie.multilevel.parts import picked_rows
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray, by_rows

Rows = tuple[np.ndarray, ...]

_ENTRIES_A_BATCH = 4_000_000
_WORK_WORTH_SCREENING = 100_000


def evidence_rows(level: Level) -> Rows:
    counts, ranks = (*level.channels, NO_WEIGHTS)[:2]
    return level.indptr, level.indices, counts, ranks


class Screen:
    """Visits a level's ``free`` nodes, with buffers for so many ``slots`` of labels."""

    def __init__(self, level: Level, context: Context, free: np.ndarray | None, slots: int) -> None:
        n = level.n_nodes
        self._level, self._context, self._slots = level, context, slots
        self._order = identity(n) if n > 5000 else context.order(n)
        if free is not None:
            self._order = self._order[free.take(self._order)]
        self._buffers: dict[int, Rows] = {}

    def visit(
        self,
        rows: Rows,
        state: list[Any],
        nodes: np.ndarray,
        tries: int,
        commit: bool,
        share: int = 0,
    ) -> tuple[int, int]:
        if share not in self._buffers:
            self._buffers[share] = _buffers(self._slots, self._level.n_nodes)
        stats = self._level.stats
        return improve_nodes(*rows, stats, *state, nodes, *self._buffers[share], tries, commit)

    def likely_movers(self, state: list[Any], tries: int) -> Iterator[tuple[Rows, np.ndarray]]:
        """Batches of active nodes to try in turn, each with rows that hold their links."""
        level, pool, active = self._level, self._context.pool, state[-1]
        if isinstance(level.indices, ShardedArray):
            yield from self._from_shards(state, tries)
            return
        rows, work_a_node = evidence_rows(level), level.indices.size / level.n_nodes + 20
        batch = int(_ENTRIES_A_BATCH / work_a_node) + 1
        taken = np.empty(min(batch, level.n_nodes), np.int32)

        def mark(share: int, low: int, high: int) -> None:
            self.visit(rows, state, taken[low:high], tries, False, share)

        for first in range(0, self._order.size, batch):
            self._context.on_sweep()
            nodes = self._order[first : first + batch]
            count = take_active(nodes, active, taken)
            if count * work_a_node > _WORK_WORTH_SCREENING:
                pool.run_in_parts(mark, count, count * work_a_node)
                count = take_active(nodes, active, taken)
            yield rows, taken[:count]

    def _from_shards(self, state: list[Any], tries: int) -> Iterator[tuple[Rows, np.ndarray]]:
        """Only the rows of the nodes that would move come to the driver, a shard at a time."""
        level, (labels, groups, n_labels, entries, totals, active) = self._level, state
        indptr, *arrays = evidence_rows(level)
        # The stats of single nodes follow from their degrees, and need not travel.
        stats = None if (level.stats[:, SIZE] == 1).all() else level.stats
        live = labels, groups[: n_labels + 2], n_labels, entries, totals, active
        frozen = tuple(np.copy(value) if np.ndim(value) else value for value in live)
        active.fill(False)
        for nodes, starts, *picked in by_rows(_movers, indptr, arrays, frozen, stats, tries):
            self._context.on_sweep()
            sparse = np.empty_like(indptr)
            sparse[nodes], sparse[nodes + 1] = starts[:-1], starts[1:]
            yield (sparse, *picked), nodes


def _buffers(slots: int, n: int) -> Rows:
    return *np.zeros((2, slots)), np.empty(n + 1, np.int32), np.empty((3, TOTAL_ENTRIES))


def _movers(first: int, stop: int, indptr: np.ndarray, *rest: Any) -> Rows:
    """A row job: the active nodes that would move, and their rows."""
    *arrays, (*state, active), stats, tries = rest
    if stats is None:
        stats = np.empty((active.size, STAT_COLUMNS))
        fill_stats(indptr[first:], stats[first:stop])
    nodes = (first + np.flatnonzero(active[first:stop])).astype(np.int32)
    marks = np.zeros(active.size, np.bool_)
    buffers = _buffers(len(state[1]), active.size)
    improve_nodes(indptr, *arrays, stats, *state, marks, nodes, *buffers, tries, False)
    nodes = nodes[marks[nodes]]
    starts, picked = picked_rows(indptr, tuple(arrays), nodes)
    return nodes, starts, *picked
