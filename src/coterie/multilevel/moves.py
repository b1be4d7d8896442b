"""Local moves on the quadratic form that modularity and the clique indices share."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from coterie.kernels.groups import WORK_A_ROW
from coterie.kernels.moves import Agenda, Groups, Links, Proposals, Rules, fill_table
from coterie.kernels.sweeps import (
    CHUNKS_A_ROUND,
    PENDING,
    Board,
    sweep_in_rounds,
    sweep_in_turn,
)
from coterie.multilevel.level import Level, identity, renumber
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import even_cuts

# The graph alone decides how it is swept, never the number of threads, so labels do not vary.
FEWEST_ROUNDS = 8
_ENTRIES_A_ROUND = 8_000_000
_WORK_WORTH_ROUNDS = 150_000
_NODES_WORTH_ROUNDS = 800
_NO_MARKS = np.empty(0, np.bool_)
_NO_PROPOSALS = Proposals(np.empty((0, 2), np.int32), np.empty(0), np.empty((0, 3)))
_NAP_SECONDS = 2e-5


@dataclass(frozen=True, slots=True)
class Form:
    """The score ``sum(weights_ij - resolution * x_i * x_j)`` over the pairs within groups.

    A null model of several terms has a column of x and an entry of ``resolution`` for each. Those
    entries may be negative, and then so may the weights.
    """

    weights: np.ndarray
    x: np.ndarray
    resolution: Any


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
        return _move_in_turn(context, problem, labels, sweeps, float(settled))
    for sweep in range(sweeps):
        context.on_sweep()
        # From singletons nearly every node moves, so marking their neighbours is wasted.
        if sweeper.sweep(marking=bool(sweep or start)) <= settled * n:
            break
    labels = sweeper.labels
    return labels, renumber(labels, spare + n)


def _move_in_turn(
    context: Context, problem: "Problem", labels: np.ndarray, sweeps: int, settled: float
) -> tuple[np.ndarray, int]:
    context.on_sweep()
    links, rules, n = problem.links, problem.rules, labels.size
    groups, active = _empty_groups(rules, labels), np.empty(n, np.bool_)
    agenda = Agenda(np.empty(n, np.int32), active, active, np.empty(n + 1, np.int32))
    pace = context.seed(), sweeps, settled
    return groups.labels, sweep_in_turn(links, rules, groups, agenda, _NO_PROPOSALS, pace)


class Problem:
    """What the move kernels read and never write."""

    def __init__(self, level: Level, form: Form, spare: int, loners_only: bool) -> None:
        self.level = level
        self.links = Links(level.indptr, level.indices, form.weights)
        resolutions = (float(form.resolution),) if form.x.ndim == 1 else form.resolution
        self.rules = Rules(form.x, resolutions, spare, loners_only)


def new_groups(rules: Rules, labels: np.ndarray) -> Groups:
    """A copy of the labels, with the table and the counts of their groups."""
    groups = _empty_groups(rules, labels)
    fill_table(rules, groups)
    return groups


def _empty_groups(rules: Rules, labels: np.ndarray) -> Groups:
    slots = rules.spare + labels.size
    table = np.zeros((1 + len(rules.resolutions)) * slots)
    return Groups(labels.astype(np.int32), table, np.zeros(slots, np.int32))


def new_undo(rules: Rules, n_moves: int) -> np.ndarray:
    """The scratch that so many proposals need."""
    return np.empty((n_moves, 1 + 2 * len(rules.resolutions)))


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
        cuts = even_cuts(level.indptr + WORK_A_ROW * np.arange(n + 1), rounds * CHUNKS_A_ROUND)
        chunks = np.column_stack([cuts[:-1], cuts[1:]])[context.order(cuts.size - 1)]
        # Ctrl-C waits for a batch of rounds to end.
        batch = FEWEST_ROUNDS * CHUNKS_A_ROUND
        self._batches = [chunks[first : first + batch] for first in range(0, len(chunks), batch)]
        self._order, self._active = identity(n), np.ones(n, np.bool_)
        self._moves, self._margins = np.empty((n, 2), np.int32), np.empty(n)
        self._undo = [new_undo(problem.rules, np.diff(cuts).max()) for _ in range(self._shares)]
        self._marks = np.zeros((self._shares, n), np.bool_)
        self._seen = np.empty((self._shares, n + 1), np.int32)
        self._groups: dict[int, Groups] = {}
        self._pool.run(
            lambda share: self._groups.update({share: new_groups(problem.rules, labels)}),
            self._shares,
        )

    def sweep(self, marking: bool) -> int:
        moved = 0
        for chunks in self._batches:
            board = Board(chunks, np.full(len(chunks), PENDING), np.zeros(1, np.int64))
            self._pool.run(partial(self._take_part, board, marking), self._shares)
            moved += int(board.counts.sum())
        if marking:
            self._marks.any(axis=0, out=self._active)
            self._marks.fill(False)
        else:
            self._active.fill(True)
        return moved

    def _take_part(self, board: Board, marking: bool, share: int) -> None:
        problem, marks = self._problem, self._marks[share] if marking else _NO_MARKS
        agenda = Agenda(self._order, self._active, marks, self._seen[share])
        proposals = Proposals(self._moves, self._margins, self._undo[share])
        arguments = problem.links, problem.rules, self._groups[share], agenda, proposals, board
        applied = 0
        while (applied := sweep_in_rounds(*arguments, applied)) < len(board.chunks):
            time.sleep(_NAP_SECONDS)

    @property
    def labels(self) -> np.ndarray:
        return self._groups[0].labels
