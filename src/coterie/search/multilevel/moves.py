"""Local moves on the quadratic form that modularity and the clique indices share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from coterie.kernels.groups import shuffle
from coterie.kernels.moves import apply_chunks, fill_table, visit_chunks
from coterie.search.multilevel.level import Level, even_cuts, identity, renumber
from coterie.spread import Spread
from coterie.threads import Team

# The graph alone decides how it is swept, never the number of threads, so labels do not vary.
_CHUNKS_A_ROUND = 16
FEWEST_ROUNDS = 8
_ENTRIES_A_ROUND = 8_000_000
_ENTRIES_WORTH_ROUNDS = 300_000
_NODES_WORTH_ROUNDS = 2_000
_NO_MARKS = np.empty(0, np.bool_)
_NO_PROPOSALS = np.empty((0, 2), np.int32), np.empty(0), np.empty((0, 3))


@dataclass(frozen=True, slots=True)
class Form:
    """The score ``sum(weights_ij - resolution * x_i * x_j)`` over the pairs within groups."""

    weights: np.ndarray
    x: np.ndarray
    resolution: float


class Mover:
    """Moves nodes between groups, in an order that depends on the seed alone."""

    def __init__(self, team: Team, seed: int, on_sweep: Callable[[], None] = lambda: None) -> None:
        self.team, self.on_sweep = team, on_sweep
        self._state = int(seed) % 2**61

    def order(self, n: int) -> np.ndarray:
        """A fresh permutation of n."""
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**61
        order = identity(n)
        shuffle(self._state, order)
        return order

    def move(
        self,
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
        sweeper: _InTurn | _InRounds
        if isinstance(level.indices, Spread):
            sweeper = level.indices.sweeper(problem, labels, self)
        elif level.indices.size >= _ENTRIES_WORTH_ROUNDS and n >= _NODES_WORTH_ROUNDS:
            sweeper = _InRounds(problem, labels, self)
        else:
            sweeper = _InTurn(problem, labels, self)
        for sweep in range(sweeps):
            self.on_sweep()
            # From singletons nearly every node moves, so marking their neighbours is wasted.
            if sweeper.sweep(marking=bool(sweep or start)) <= settled * n:
                break
        labels = sweeper.state()[0]
        return labels, renumber(labels, spare + n)


class Problem:
    """What the move kernels read and never write."""

    def __init__(self, level: Level, form: Form, spare: int, loners_only: bool) -> None:
        self.level = level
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


class _InTurn:
    """Sweeps a small graph in random order, each move seeing all those before it."""

    def __init__(self, problem: Problem, labels: np.ndarray, mover: Mover) -> None:
        n = labels.size
        self._state = new_state(problem.rules, labels)
        self._active = np.empty(n, np.bool_)
        self._all_active = True
        self._arguments = (
            *(*problem.rows, *problem.rules, *self._state),
            *(np.empty(n, np.int32), mover.order(n), np.array(((0, n, 0),)), self._active),
        )

    def sweep(self, marking: bool) -> int:
        if self._all_active:
            self._active.fill(True)
        self._all_active = not marking
        marks = self._active if marking else _NO_MARKS
        return visit_chunks(*self._arguments, marks, *_NO_PROPOSALS)

    def state(self) -> tuple[np.ndarray, ...]:
        return self._state


class _InRounds:
    """Sweeps a large graph in rounds of chunks of consecutive nodes.

    Each chunk proposes moves against the state at the start of its round. Every thread has its own
    copy of that state and applies all the proposals to it, in one order: threads that wrote to one
    copy would spend their time passing cache lines back and forth.
    """

    def __init__(self, problem: Problem, labels: np.ndarray, mover: Mover) -> None:
        level, n = problem.level, labels.size
        self._problem, self._team = problem, mover.team
        self._shares = min(mover.team.size, _CHUNKS_A_ROUND)
        rounds = max(FEWEST_ROUNDS, level.indices.size // _ENTRIES_A_ROUND)
        cuts = even_cuts(level.indptr + 6 * np.arange(n + 1), rounds * _CHUNKS_A_ROUND)
        chunks = np.column_stack([cuts[:-1], cuts[1:], np.zeros_like(cuts[1:])])
        self._rounds = list(chunks[mover.order(len(chunks))].reshape(rounds, -1, 3))
        self._pending = chunks[:0]
        self._order, self._active = identity(n), np.ones(n, np.bool_)
        self._proposals = np.empty((n, 2), np.int32), np.empty(n)
        self._undo = np.empty((self._shares, np.diff(cuts).max(), 3))
        self._marks = np.zeros((self._shares, n), np.bool_)
        self._seen = np.empty((self._shares, n), np.int32)
        self._states: dict[int, tuple[np.ndarray, ...]] = {}
        self._team.run(
            lambda share: self._states.update({share: new_state(problem.rules, labels)}),
            self._shares,
        )

    def sweep(self, marking: bool) -> int:
        for chunks in [*self._rounds, self._pending]:
            self._team.run(partial(self._round, chunks, marking), self._shares)
            self._pending = chunks
        if marking:
            self._marks.any(axis=0, out=self._active)
            self._marks.fill(False)
        else:
            self._active.fill(True)
        return sum(int(chunks[:, 2].sum()) for chunks in self._rounds)

    def _round(self, chunks: np.ndarray, marking: bool, share: int) -> None:
        problem, state = self._problem, self._states[share]
        marks = self._marks[share] if marking else _NO_MARKS
        apply_chunks(*problem.rules, *state, self._pending, marks, *self._proposals)
        first, stop = (len(chunks) * edge // self._shares for edge in (share, share + 1))
        visit_chunks(
            *(*problem.rows, *problem.rules, *state, self._seen[share]),
            *(self._order, chunks[first:stop], self._active, marks, *self._proposals),
            self._undo[share],
        )

    def state(self) -> tuple[np.ndarray, ...]:
        return self._states[0]
