"""Sweeps of local moves on a cluster: the rounds of `move_nodes`, with a shard for a thread."""

import threading
from typing import Any
from uuid import uuid4

import numpy as np

from coterie.distributed.tasks import Layout, padded, share, submit, writable
from coterie.kernels.groups import WORK_A_ROW
from coterie.kernels.moves import Agenda, Links, Proposals, Rules, apply_proposals, visit_nodes
from coterie.multilevel.level import identity
from coterie.multilevel.moves import FEWEST_ROUNDS, Problem, new_groups, new_undo
from coterie.runtime.context import Context
from coterie.runtime.threads import even_cuts

Moves = tuple[np.ndarray, np.ndarray]  # as in `Proposals`, with their margins

_NO_MARKS = np.empty(0, np.bool_)
# Each worker thread keeps the state that it last reached. It is only a memo: any task can rebuild
# it from the labels at the start of the sweep and the proposals since.
_memo = threading.local()


class OnCluster:
    """In each round every shard proposes moves for one chunk of its nodes."""

    def __init__(
        self,
        layout: Layout,
        rows: list[Any],
        problem: Problem,
        labels: np.ndarray,
        context: Context,
    ) -> None:
        self._layout, self._rows, self._problem = layout, rows, problem
        self.labels = labels.astype(np.int32)
        self._active = np.ones(labels.size, np.bool_)
        indptr = problem.level.indptr
        self._rules = share(layout.client, problem.rules)
        # With few shards, more rounds keep each chunk a small share of the graph.
        rounds = FEWEST_ROUNDS * (2 if layout.cuts.size < 5 else 1)
        self._chunks = []
        for first, stop in zip(layout.cuts[:-1], layout.cuts[1:], strict=True):
            work = (
                indptr[first : stop + 1] - indptr[first] + WORK_A_ROW * np.arange(stop - first + 1)
            )
            cuts = (first + even_cuts(work, rounds)).tolist()
            self._chunks.append([(cuts[i], cuts[i + 1]) for i in context.order(rounds)])

    def sweep(self, marking: bool) -> int:
        layout, problem = self._layout, self._problem
        client, token = layout.client, uuid4().hex
        start = share(client, (self.labels, self._active))
        earlier: list[Any] = []
        marks = []
        for chunks in zip(*self._chunks, strict=True):
            visits = [
                submit(
                    *(client, _visit, token, self._rules, start, list(earlier), chunk, marking),
                    *(int(layout.cuts[shard]), layout.indptrs[shard]),
                    self._rows[shard],
                )
                for shard, chunk in enumerate(chunks)
            ]
            earlier.append(submit(client, _proposals, visits))
            marks.append(submit(client, _marks, visits))
        groups, moved = new_groups(problem.rules, self.labels), 0
        self._active = np.full(self.labels.size, not marking)
        for proposals, marked in zip(earlier, marks, strict=True):
            moves, margins = writable(proposals.result())
            apply_proposals(problem.rules, groups, self._active, moves, margins)
            moved += margins.size
            self._active |= np.unpackbits(marked.result(), count=self.labels.size).view(np.bool_)
        self.labels = groups.labels
        return moved


def _visit(
    token: str,
    rules: Any,
    start: Any,
    earlier: list[Moves],
    chunk: tuple[int, int],
    marking: bool,
    first: int,
    indptr: np.ndarray,
    arrays: Any,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    labels, active = start
    if getattr(_memo, "token", None) != token or _memo.rounds > len(earlier):
        _memo.groups = _memo.token = None
        _memo.rules = Rules(*writable(rules))
        _memo.groups, _memo.token, _memo.rounds = new_groups(_memo.rules, labels), token, 0
    rules = _memo.rules
    for proposals in earlier[_memo.rounds :]:
        apply_proposals(rules, _memo.groups, _NO_MARKS, *writable(proposals))
    _memo.rounds = len(earlier)

    n, (low, high) = labels.size, chunk
    awake = np.empty(n, np.bool_)
    awake[low:high] = active[low:high]
    marks = np.zeros(n, np.bool_)
    moves, margins = np.empty((high - low, 2), np.int32), np.empty(high - low)
    seen = np.empty(np.diff(indptr).max(initial=0) + 1, np.int32)
    count = visit_nodes(
        Links(padded(indptr, first, n), *writable(arrays)),
        rules,
        _memo.groups,
        Agenda(low + identity(high - low), awake, marks if marking else _NO_MARKS, seen),
        Proposals(moves, margins, new_undo(rules, high - low)),
    )
    return moves[:count].copy(), margins[:count].copy(), np.packbits(marks)


def _proposals(visits: list[tuple[np.ndarray, ...]]) -> Moves:
    moves, margins, _ = zip(*visits, strict=True)
    return np.concatenate(moves), np.concatenate(margins)


def _marks(visits: list[tuple[np.ndarray, ...]]) -> np.ndarray:
    return np.bitwise_or.reduce([visit[2] for visit in visits])
