"""Multilevel search with Leiden's refinement (Traag, Waltman and van Eck 2019).

It maximises the quadratic form with a level's channel 0 as the weights and its stats as x.
"""

from collections.abc import Iterator

import numpy as np

from coterie.graph.sums import row_sums
from coterie.kernels.moves import Agenda
from coterie.kernels.random import stream
from coterie.kernels.refinement import merge_at_random
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.level import (
    NO_WEIGHTS,
    Level,
    aggregate,
    connected_pieces,
    identity,
    lift,
    renumber,
    sum_rows,
)
from coterie.multilevel.moves import Form, Problem, move_nodes, new_groups
from coterie.runtime.context import Context
from coterie.runtime.sharding import by_entries, by_rows

Resolution = float | np.ndarray  # an array has one for each column of x, as in `Form`

# A smaller graph gets more passes, up to about this much work in entries, and at most this many.
_WORK, _MOST_PASSES = 1_000_000, 2
_RESTART_WORK, _MOST_RESTARTS = 40_000, 4
# Past so many entries, a community is a piece if it charges a node under this share of its links.
_LARGE, _SMALL_CHARGE = 500_000, 0.015


def form_level(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray | None,
    loops: np.ndarray | None = None,
) -> tuple[Level, float]:
    """A graph for the search, and the weight that is its unit.

    Given ``loops``, x is the degrees; otherwise all ones. Weights in that unit round to the same
    float32 whatever unit they came in, so the search does not depend on it.
    """
    unit, scaled = 1.0, NO_WEIGHTS
    if weights is not None and weights.size:
        unit = float(max(by_rows(_heaviest, indptr, [weights])))
        scaled = by_entries(_scaled, indptr, [weights], unit)
    x = np.ones(indptr.size - 1)
    if loops is not None:
        x = row_sums(indptr, scaled) + 2 * np.minimum(loops / unit, 1e30).astype(np.float32)
    return Level(indptr, indices, (scaled,), x[:, None].copy()), unit


def optimize(
    base: Level, resolution: Resolution, context: Context, refine: bool = True, theta: float = 0.0
) -> np.ndarray:
    """The labels of connected communities, from as many passes as the graph's size allows.

    ``theta`` is the randomness of the refinement, in the level's unit of weight: 0 is greedy.
    """
    entries = base.indices.size + 1
    passes = min(max(_WORK // entries, 1), _MOST_PASSES) if refine else 1
    restarts = min(max(_RESTART_WORK // entries, 1), _MOST_RESTARTS) if refine else 1
    results = []
    for _ in range(restarts):
        result = leiden(base, resolution, context, refine=refine, theta=theta)
        for _ in range(passes - 1):
            result = leiden(base, resolution, context, result, theta=theta)
        results.append(result)
    if restarts == 1:
        return results[0][0]
    return max(results, key=lambda result: score(base, resolution, context, *result))[0]


def leiden(
    base: Level,
    resolution: Resolution,
    context: Context,
    start: tuple[np.ndarray, int] | None = None,
    *,
    refine: bool = True,
    theta: float = 0.0,
) -> tuple[np.ndarray, int]:
    """One pass up the levels and back down: the labels of connected communities, and how many."""
    *below, (_, labels, count, _) = _climb(base, resolution, context, start, refine, theta)
    while below:
        level, _, _, pieces = below.pop()
        labels = labels[pieces]
        if refine:
            labels, count = move_nodes(
                context, level, _form(level, resolution), (labels, count), settled=0.001
            )
    return connected_pieces(base.indptr, base.indices, labels, count, context.pool)


def levels(
    base: Level, resolution: Resolution, context: Context, refine: bool, theta: float = 0.0
) -> Iterator[tuple[np.ndarray, float]]:
    """The connected communities at each level on the way up, with their `score`.

    Without ``refine`` these are Louvain's levels, each of which merges communities of the last.
    """
    place = identity(base.n_nodes)
    # Louvain's levels get no polish on the way down, so each is swept again before it is merged.
    steps = _climb(base, resolution, context, None, refine, theta, repeats=0 if refine else 2)
    for level, labels, count, pieces in steps:
        found, _ = connected_pieces(base.indptr, base.indices, labels[place], count)
        yield found, score(level, resolution, context, labels, count)
        place = pieces[place]


def _climb(
    level: Level,
    resolution: Resolution,
    context: Context,
    start: tuple[np.ndarray, int] | None,
    refine: bool,
    theta: float,
    repeats: int = 0,
) -> Iterator[tuple[Level, np.ndarray, int, np.ndarray]]:
    """Each level, its nodes' communities, how many those are, and its nodes' place in the next."""
    while True:
        labels, count = move_nodes(context, level, _form(level, resolution), start)
        for _ in range(repeats):
            labels, count = move_nodes(
                context, level, _form(level, resolution), (labels, count), settled=0
            )
        pieces, n_pieces = labels, count
        if refine and count < level.n_nodes:
            chosen = None if start else _worth_refining(level, labels, resolution)
            pieces, n_pieces = _refine(level, (labels, count), chosen, resolution, theta, context)
            if n_pieces > 0.95 * level.n_nodes:  # Levels must shrink, or there is no end of them.
                pieces, n_pieces = labels, count
        yield level, labels, count, pieces
        if count == level.n_nodes:
            return
        start = lift(labels, pieces, n_pieces), count
        level = aggregate(level, pieces, n_pieces, context.pool)


def _heaviest(first: int, stop: int, indptr: np.ndarray, weights: np.ndarray) -> float:
    return weights.max(initial=0)


def _scaled(first: int, stop: int, _: np.ndarray, weights: np.ndarray, unit: float) -> np.ndarray:
    scaled = np.empty(weights.size, np.float32)
    np.divide(weights, unit, out=scaled, casting="same_kind")
    return np.maximum(scaled, np.finfo(np.float32).tiny, out=scaled)


def _form(level: Level, resolution: Resolution) -> Form:
    x = level.stats if isinstance(resolution, np.ndarray) else level.stats.reshape(-1)
    return Form(level.channels[0], x, resolution)


def _worth_refining(level: Level, labels: np.ndarray, resolution: Resolution) -> np.ndarray | None:
    """Mark the first communities of a large graph that are more than pieces already.

    None stands for all: with weights, one heavy link can tie a node to the wrong small community.
    """
    if level.indices.size < _LARGE or level.channels[0].size:
        return None
    totals = sum_rows(level.stats, labels, labels.max() + 1)
    charges = (resolution * totals * totals.sum(axis=0)).sum(axis=1)
    return charges > _SMALL_CHARGE * level.indices.size


def _refine(
    level: Level,
    communities: tuple[np.ndarray, int],
    chosen: np.ndarray | None,
    resolution: Resolution,
    theta: float,
    context: Context,
) -> tuple[np.ndarray, int]:
    """Part the chosen communities into pieces, by one sweep in which only single nodes move."""
    if chosen is not None and not chosen.any():
        return communities
    blocks = Blocks(level, *communities, chosen)
    inner = blocks.cut_out(blocks.starts, context.pool)
    form = _form(inner, resolution)
    if theta:
        pieces, count = _merge_at_random(inner, form, theta, context)
    else:
        pieces, count = move_nodes(context, inner, form, sweeps=1, loners_only=True)
    if chosen is None:
        return pieces.take(blocks.place), count
    mixed = communities[0] + np.int32(count)
    mixed[blocks.members] = pieces
    return mixed, renumber(mixed, count + communities[1])


def _merge_at_random(
    level: Level, form: Form, theta: float, context: Context
) -> tuple[np.ndarray, int]:
    n = level.n_nodes
    problem = Problem(level, form, 0, True)
    groups, alone = new_groups(problem.rules, identity(n)), np.ones(n, np.bool_)
    agenda = Agenda(context.order(n), alone, alone, np.empty(n + 1, np.int32))
    state = stream(context.seed())
    merge_at_random(problem.links, problem.rules, groups, agenda, float(theta), state)
    return groups.labels, renumber(groups.labels, n)


def score(
    base: Level, resolution: Resolution, context: Context, labels: np.ndarray, count: int
) -> float:
    """The form, doubled and up to a constant."""
    top = aggregate(base, labels, count, context.pool)
    expected = np.sum(resolution * np.square(top.stats).sum(axis=0))
    return -top.channels[0].sum(dtype=np.float64) - expected
