"""Local moves on the quadratic form that modularity and the clique indices share."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from coterie.kernels.moves import fill_table
from coterie.kernels.sweeps import CHUNKS_A_ROUND, PENDING, sweep_in_rounds, sweep_in_turn
from coterie.multilevel.level import Level, identity, renumber
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import even_cuts

# The graph alone decides how it is swept, never the number of threads, so labels do not vary.
FEWEST_ROUNDS = 8
_ENTRIES_A_ROUND = 8_000_000
_WORK_WORTH_ROUNDS = 300_000
_NODES_WORTH_ROUNDS = 800
_NO_MARKS = np.empty(0, np.bool_)
_NAP_SECONDS = 2e-5


@dataclass(frozen=True, slots=True)
class Form:
    """The score ``sum(weights_ij - resolution * x_i * x_j)`` over the pairs within groups."""

    weights: np.ndarray
    x: np.ndarray
    resolution: float


def move_nodes(
    context: Context,
    level: Level,
    form: Form,
    start: tuple[np.ndarray, int] | None = None,
    *,
    sweeps: int = 20,
    settled: float = 0.01,
    loners_only: bool = False,
) -> tuple[np.ndarray, int]:
    """Improve ``start`` (labels and their number; else singletons) by moving single nodes.

    Stops once a sweep moves no more than the share ``settled`` of the nodes.
    """
    n = level.n_nodes
    labels, spare = start or (identity(n), 0)
    problem = Problem(level, form, spare, loners_only)
    if isinstance(level.indices, ShardedArray):
        sweeper = level.indices.sweeper(problem, labels, context)
    elif level.indices.size + n >= _WORK_WORTH_ROUNDS and n >= _NODES_WORTH_ROUNDS:
        sweeper = _InRounds(problem, labels, context)
    else:
        return _move_in_turn(context, problem, labels.astype(np.int32), sweeps, float(settled))
    for sweep in range(sweeps):
        context.on_sweep()
        # From singletons nearly every node moves, so marking their neighbours is wasted.
        if sweeper.sweep(marking=bool(sweep or start)) <= settled * n:
            break
    labels = sweeper.state()[0]
    return labels, renumber(labels, spare + n)


def _move_in_turn(
    context: Context, problem: "Problem", labels: np.ndarray, sweeps: int, settled: float
) -> tuple[np.ndarray, int]:
    context.on_sweep()
    n, slots = labels.size, labels.size + problem.spare + 1
    scratch = np.empty((3, slots), np.int32), np.empty((1, 2 * slots)), np.empty(n, np.bool_)
    pace = context.seed(), sweeps, settled
    return labels, sweep_in_turn(*problem.rows, *problem.rules, labels, *scratch, *pace)


class Problem:
    """What the move kernels read and never write."""

    def __init__(self, level: Level, form: Form, spare: int, loners_only: bool) -> None:
        self.level, self.spare = level, spare
        self.rows = level.indptr, level.indices, form.weights
        self.rules = form.x, float(form.resolution), spare, loners_only


def new_state(
    rules: tuple[np.ndarray, float, int, bool], labels: np.ndarray
) -> tuple[np.ndarray, ...]:
    """A copy of the labels, with the table and the counts of their groups."""
    x, _, spare, _ = rules
    table, counts = np.zeros(2 * (spare + x.size)), np.zeros(spare + x.size, np.int32)
    labels = labels.astype(np.int32)
    fill_table(x, labels, table, counts)
    return labels, table, counts


class _InRounds:
    """Sweeps a large graph in rounds of chunks of consecutive nodes.

    Each chunk proposes moves against the state at the start of its round. Every thread has its own
    copy of that state and applies all the proposals to it, in one order: threads that wrote to one
    copy would spend their time passing cache lines back and forth.
    """

    def __init__(self, problem: Problem, labels: np.ndarray, context: Context) -> None:
        level, n = problem.level, labels.size
        self._problem, self._pool = problem, context.pool
        self._shares = min(context.pool.size, CHUNKS_A_ROUND)
        rounds = max(FEWEST_ROUNDS, level.indices.size // _ENTRIES_A_ROUND)
        cuts = even_cuts(level.indptr + 6 * np.arange(n + 1), rounds * CHUNKS_A_ROUND)
        chunks = np.column_stack([cuts[:-1], cuts[1:]])[context.order(cuts.size - 1)]
        # Ctrl-C waits for a batch of rounds to end.
        batch = FEWEST_ROUNDS * CHUNKS_A_ROUND
        self._batches = [chunks[first : first + batch] for first in range(0, len(chunks), batch)]
        self._order, self._active = identity(n), np.ones(n, np.bool_)
        self._proposals = np.empty((n, 2), np.int32), np.empty(n)
        self._undo = np.empty((self._shares, np.diff(cuts).max(), 3))
        self._marks = np.zeros((self._shares, n), np.bool_)
        self._seen = np.empty((self._shares, n + 1), np.int32)
        self._states: dict[int, tuple[np.ndarray, ...]] = {}
        self._pool.run(
            lambda share: self._states.update({share: new_state(problem.rules, labels)}),
            self._shares,
        )

    def sweep(self, marking: bool) -> int:
        moved = 0
        for chunks in self._batches:
            board = chunks, np.full(len(chunks), PENDING), np.zeros(1, np.int64)
            self._pool.run(partial(self._take_part, board, marking), self._shares)
            moved += int(board[1].sum())
        if marking:
            self._marks.any(axis=0, out=self._active)
            self._marks.fill(False)
        else:
            self._active.fill(True)
        return moved

    def _take_part(self, board: tuple[np.ndarray, ...], marking: bool, share: int) -> None:
        problem, marks = self._problem, self._marks[share] if marking else _NO_MARKS
        advance = partial(
            sweep_in_rounds,
            *(*problem.rows, *problem.rules, *self._states[share], self._seen[share]),
            *(self._order, self._active, marks, *self._proposals, self._undo[share], *board),
        )
        applied = 0
        while (applied := advance(applied)) < len(board[0]):
            time.sleep(_NAP_SECONDS)

    def state(self) -> tuple[np.ndarray, ...]:
        return self._states[0]
