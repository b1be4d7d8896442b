"""Sweeps of moves that raise the score. Threads pick out the nodes to move, and one moves them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coterie.kernels.degrees import fill_stats
from coterie.kernels.groups import take_active
from coterie.kernels.objective import score_of
from coterie.kernels.regroup import Scratch, State, Tries, improve_nodes
from coterie.kernels.statistics import SIZE, Objective, Rows
from coterie.multilevel.level import Level, identity
from coterie.multilevel.parts import picked_rows
from coterie.optimize.schedule import THOROUGH
from coterie.optimize.state import BlockState
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray, by_rows

# Moves settle long before this; it only bounds the time.
MOST_SWEEPS = 20
# Ctrl-C waits for a batch, and its screening must not grow stale.
_ENTRIES_A_BATCH = 4_000_000


def improve(
    context: Context,
    state: BlockState,
    level: Level,
    active: np.ndarray | None = None,
    *,
    free: np.ndarray | None = None,
    sweeps: int = MOST_SWEEPS,
    tries: Tries = THOROUGH.tries,
    settled: float = 0.0,
) -> int:
    """Move the nodes of ``level`` one at a time while the score rises, and count the moves.

    Only ``free`` nodes move, and the ``active`` ones are tried first. It stops once a sweep gains
    less than the share ``settled`` of the score.
    """
    n, used = level.n_nodes, np.array([state.n_labels])
    active = np.ones(n, np.bool_) if active is None else active
    # Only pieces of several nodes may found new groups.
    new_groups = min(n, state.model.base.n_nodes - n)
    groups = np.zeros((state.n_labels + max(new_groups, 0) + 1, state.groups.shape[1]))
    groups[: state.n_labels] = state.groups
    live = State(state.labels, groups, used, state.totals, active)
    sweeper = _Sweeper(context, level, live, state.model.objective, free, tries)
    moves = 0
    for _ in range(sweeps):
        before, moved = state.score, sweeper.sweep()
        if not moved:
            break
        moves += moved
        state.groups = groups[: used[0]]
        state.score = score_of(state.totals, state.model.objective)
        if state.score - before < settled * abs(before):
            break
    return moves


def rows_of(indptr: np.ndarray, indices: np.ndarray, *channels: np.ndarray) -> Rows:
    """A level's links as the kernels take them."""
    counts, *others = channels
    stacked = others[0][None] if len(others) == 1 else np.array(others, np.float32, ndmin=2)
    return Rows(indptr, indices, counts, stacked[: len(others)])


class _Sweeper:
    def __init__(
        self,
        context: Context,
        level: Level,
        state: State,
        objective: Objective,
        free: np.ndarray | None,
        tries: Tries,
    ) -> None:
        self._context, self._level, self._state = context, level, state
        self._objective, self._tries = objective, tries
        self._order = (
            identity(level.n_nodes) if free is None else np.flatnonzero(free).astype(np.int32)
        )
        self._scratch: dict[int, Scratch] = {}
        if not isinstance(level.indices, ShardedArray):
            self._rows = rows_of(level.indptr, level.indices, *level.channels)

    def sweep(self) -> int:
        sharded = isinstance(self._level.indices, ShardedArray)
        batches = self._from_shards() if sharded else self._from_memory()
        return sum(self._visit(rows, nodes, True) for rows, nodes in batches)

    def _visit(self, rows: Rows, nodes: np.ndarray, commit: bool, share: int = 0) -> int:
        if share not in self._scratch:
            self._scratch[share] = _scratch(rows, self._state)
        return improve_nodes(
            *(rows, self._level.stats, self._state, self._objective),
            *(nodes, self._scratch[share], self._tries, commit),
        )

    def _from_memory(self) -> Iterator[tuple[Rows, np.ndarray]]:
        """Batches of the active nodes that are likely to move."""
        level, pool, active = self._level, self._context.pool, self._state.active
        # Scoring a node's moves costs about as much as reading twenty links.
        work_a_node = level.indices.size / level.n_nodes + 20
        batch = int(_ENTRIES_A_BATCH / work_a_node) + 1
        taken = np.empty(min(batch, level.n_nodes), np.int32)

        def mark(share: int, low: int, high: int) -> None:
            self._visit(self._rows, taken[low:high], False, share)

        for first in range(0, self._order.size, batch):
            self._context.on_sweep()
            nodes = self._order[first : first + batch]
            count = take_active(nodes, active, taken)
            # The graph alone decides whether to screen, so that labels do not vary with threads.
            if count * work_a_node > _ENTRIES_A_BATCH / 40:
                pool.run_in_parts(mark, count, count * work_a_node)
                count = take_active(nodes, active, taken)
            yield self._rows, taken[:count]

    def _from_shards(self) -> Iterator[tuple[Rows, np.ndarray]]:
        """Only the rows of the nodes that would move come to the driver, a shard at a time."""
        level, state = self._level, self._state
        # The statistics of single nodes follow from their degrees, and need not travel.
        stats = None if (level.stats[:, SIZE] == 1).all() else level.stats
        frozen = State(*map(np.copy, state._replace(groups=state.groups[: state.used[0] + 1])))
        state.active.fill(False)
        arrays, shared = [level.indices, *level.channels], (frozen, self._objective, stats)
        for nodes, starts, *picked in by_rows(_movers, level.indptr, arrays, *shared, self._tries):
            self._context.on_sweep()
            sparse = np.empty_like(level.indptr)
            sparse[nodes], sparse[nodes + 1] = starts[:-1], starts[1:]
            yield rows_of(sparse, *picked), nodes


def _scratch(rows: Rows, state: State) -> Scratch:
    (slots, columns), n_terms = state.groups.shape, state.totals.size
    return Scratch(
        links=np.zeros((len(rows.channels) + 2, slots)),
        touched=np.empty(state.labels.size + 1, np.int32),
        totals=np.empty((3, n_terms), state.totals.dtype),
        stats=np.empty(columns),
        pulls=np.empty(n_terms),
    )


def _movers(first: int, stop: int, indptr: np.ndarray, *rest: Any) -> tuple[np.ndarray, ...]:
    """A row job: the active nodes that would move, and their rows."""
    *arrays, state, objective, stats, tries = rest
    if stats is None:
        stats = np.empty((state.labels.size, state.groups.shape[1]))
        fill_stats(indptr[first:], stats[first:stop])
    nodes = (first + np.flatnonzero(state.active[first:stop])).astype(np.int32)
    rows, state = rows_of(indptr, *arrays), state._replace(active=np.zeros_like(state.active))
    improve_nodes(rows, stats, state, objective, nodes, _scratch(rows, state), tries, False)
    nodes = nodes[state.active[nodes]]
    starts, picked = picked_rows(indptr, tuple(arrays), nodes)
    return nodes, starts, *picked
