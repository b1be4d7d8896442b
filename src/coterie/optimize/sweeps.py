"""Sweeps of moves that raise the score. Threads pick out the nodes to move, and one moves them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from coterie.kernels.degrees import fill_stats
from coterie.kernels.groups import take_active
from coterie.kernels.regroup import ANY, Scratch, State, improve_nodes
from coterie.kernels.statistics import SIZE, Objective, Rows
from coterie.multilevel.level import Level, identity, rows_of
from coterie.multilevel.parts import picked_rows
from coterie.optimize.state import BlockState
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray, by_rows

# Moves settle long before this; it only bounds the time.
MOST_SWEEPS = 20
# Ctrl-C waits for a batch, and its screening must not grow stale.
_ENTRIES_A_BATCH = 4_000_000
# Scoring the moves of a node, and of a piece, costs about as much as reading so many links.
_NODE_WORK, _PIECE_WORK = 20, 100
_WORTH_SCREENING = 60_000

_Batch = tuple[Rows, np.ndarray, np.ndarray]  # with its nodes and their choices


def improve(
    context: Context,
    state: BlockState,
    level: Level,
    active: np.ndarray | None = None,
    *,
    free: np.ndarray | None = None,
    sweeps: int = MOST_SWEEPS,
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
    sweeper = _Sweeper(context, level, live, state.model.objective, free)
    moves = 0
    for _ in range(sweeps):
        before, moved = state.score, 0
        for batch in sweeper.batches():
            count, state.score = sweeper.visit(*batch)
            moved += count
        moves += moved
        if not moved or state.score - before < settled * abs(before):
            break
    state.groups = groups[: used[0]]
    return moves


class _Sweeper:
    def __init__(
        self,
        context: Context,
        level: Level,
        state: State,
        objective: Objective,
        free: np.ndarray | None,
    ) -> None:
        self._context, self._level, self._state, self._objective = context, level, state, objective
        self._order = (
            identity(level.n_nodes) if free is None else free.nonzero()[0].astype(np.int32)
        )
        self._scratch: dict[int, Scratch] = {}

    def batches(self) -> Iterator[_Batch]:
        sharded = isinstance(self._level.indices, ShardedArray)
        return self._from_shards() if sharded else self._from_memory()

    def visit(
        self,
        rows: Rows,
        nodes: np.ndarray,
        choices: np.ndarray,
        commit: bool = True,
        share: int = 0,
    ) -> tuple[int, float]:
        if share not in self._scratch:
            self._scratch[share] = _scratch(rows, self._state)
        return improve_nodes(
            *(rows, self._level.stats, self._state, self._objective),
            *(nodes, choices, self._scratch[share], commit),
        )

    def _from_memory(self) -> Iterator[_Batch]:
        """The active nodes; if they are many, only those that would move."""
        level = self._level
        single = level.n_nodes == self._objective.terms[0]["n_nodes"]
        work_a_node = level.indices.size / level.n_nodes + (_NODE_WORK if single else _PIECE_WORK)
        batch = int(_ENTRIES_A_BATCH / work_a_node) + 1
        for first in range(0, self._order.size, batch):
            self._context.on_sweep()
            nodes = self._order[first : first + batch].copy()
            nodes = nodes[: take_active(nodes, self._state.active)]
            choices = np.full(nodes.size, ANY, np.int32)
            # The graph alone decides whether to screen, so that labels do not vary with threads.
            if (work := nodes.size * work_a_node) > _WORTH_SCREENING:
                self._context.pool.run_in_parts(
                    partial(self._screen, nodes, choices), nodes.size, work
                )
                nodes, choices = _chosen(nodes, choices)
            yield level.rows, nodes, choices

    def _screen(
        self, nodes: np.ndarray, choices: np.ndarray, share: int, first: int, stop: int
    ) -> None:
        self.visit(self._level.rows, nodes[first:stop], choices[first:stop], False, share)

    def _from_shards(self) -> Iterator[_Batch]:
        """Only the rows of the nodes that would move come to the driver, a shard at a time."""
        level, state = self._level, self._state
        # The statistics of single nodes follow from their degrees, and need not travel.
        stats = None if (level.stats[:, SIZE] == 1).all() else level.stats
        frozen = State(*map(np.copy, state._replace(groups=state.groups[: state.used[0] + 1])))
        state.active.fill(False)
        arrays, shared = [level.indices, *level.channels], (frozen, self._objective, stats)
        for nodes, choices, starts, *picked in by_rows(_movers, level.indptr, arrays, *shared):
            self._context.on_sweep()
            sparse = np.empty_like(level.indptr)
            sparse[nodes], sparse[nodes + 1] = starts[:-1], starts[1:]
            yield rows_of(sparse, *picked), nodes, choices


def _chosen(nodes: np.ndarray, choices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    movers = (choices != ANY).nonzero()[0]
    return nodes[movers], choices[movers]


def _scratch(rows: Rows, state: State) -> Scratch:
    (slots, columns), n_terms = state.groups.shape, state.totals.size
    return Scratch(
        links=np.zeros((len(rows.channels) + 2, slots)),
        touched=np.empty(state.labels.size + 1, np.int32),
        totals=np.empty((4, n_terms), state.totals.dtype),
        stats=np.empty(columns),
        pulls=np.empty(n_terms + 1),
        slopes=np.empty((slots, columns)),
    )


def _movers(first: int, stop: int, indptr: np.ndarray, *rest: Any) -> tuple[np.ndarray, ...]:
    """A row job: the active nodes that would move, and their rows."""
    *arrays, state, objective, stats = rest
    if stats is None:
        stats = np.empty((state.labels.size, state.groups.shape[1]))
        fill_stats(indptr[first:], stats[first:stop])
    nodes = (first + np.flatnonzero(state.active[first:stop])).astype(np.int32)
    rows, choices = rows_of(indptr, *arrays), np.full(nodes.size, ANY, np.int32)
    improve_nodes(rows, stats, state, objective, nodes, choices, _scratch(rows, state), False)
    nodes, choices = _chosen(nodes, choices)
    starts, picked = picked_rows(indptr, tuple(arrays), nodes)
    return nodes, choices, starts, *picked
