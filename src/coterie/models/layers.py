"""Two-mode, directed, signed and multilayer graphs, as layers that share no tie.

Each layer is then evidence of its own. A tie that stood in two, or an arc and its return, would be
counted twice, and noise would pass for structure.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.io.relations import Relation, transposed
from coterie.kernels.statistics import COLUMNS_A_CHANNEL, Rows
from coterie.models.degree import DegreeTerm, fill_degrees
from coterie.models.directed import DirectedTerm
from coterie.models.ranks import RankTerm, rank_weights
from coterie.models.term import Term, inner_column
from coterie.multilevel.level import ABSENT, Level

_LEAST_SPREAD = 0.05  # of ranks, when about one weight in a hundred differs from the rest
_SAMPLE = 20_000


class Layer(NamedTuple):
    sign: int
    ties: np.ndarray  # a bool for each entry
    arcs: np.ndarray | None  # true where the tie leaves the row's node; None if it runs both ways


def disjoint_layers(graph: Graph, relations: Sequence[Relation], among: np.ndarray) -> list[Layer]:
    """Of the ties among the marked nodes.

    Each tie goes to the sparsest relation that has it, and mutual ones apart from one-way ones.
    """
    taken = np.zeros(graph.indices.size, np.bool_)
    layers = [] if relations else list(_by_direction(graph, 1, ~taken, None))
    for relation in sorted(relations, key=lambda one: np.count_nonzero(one.weights)):
        forward = (relation.weights > 0) & ~taken
        backward = transposed(graph.indptr, graph.indices, forward) if graph.is_directed else None
        taken |= forward if backward is None else forward | backward
        layers += _by_direction(graph, relation.sign, forward, backward)
    if not among.all():
        kept = among.repeat(np.diff(graph.indptr))
        if (among.take(graph.indices[~kept])).any():  # Whole components have no such links.
            kept &= among.take(graph.indices)
        layers = [Layer(s, t[kept], None if a is None else a[kept]) for s, t, a in layers]
    return sorted((layer for layer in layers if layer.ties.any()), key=lambda layer: -layer.sign)


def friend_ties(layers: list[Layer]) -> np.ndarray | None:
    """Mark the entries between friends, if there are enemies too."""
    friends = [layer.ties for layer in layers if layer.sign > 0]
    return np.any(friends, axis=0) if 0 < len(friends) < len(layers) else None


def layer_ranks(layers: list[Layer], weights: np.ndarray | None) -> np.ndarray | None:
    """Each weight's rank within its layer, reversed between enemies; None if few vary."""
    if weights is None or not weights.size:
        return None
    # A few ties that stand in two layers tell nothing, and would cost a channel.
    sample = slice(None, None, weights.size // _SAMPLE | 1)
    if _ranks_within(layers, weights, sample).std() <= _LEAST_SPREAD:
        return None
    return _ranks_within(layers, weights, slice(None))


def _ranks_within(layers: list[Layer], weights: np.ndarray, entries: slice) -> np.ndarray:
    ranks = np.full(weights[entries].size, 0.5, np.float32)
    for sign, ties, _ in layers:
        own = weights[entries][ties[entries]]
        if (within := rank_weights(np.array([0, own.size]), own)) is not None:
            ranks[ties[entries]] = within if sign > 0 else np.maximum(1 - within, ABSENT)
    return ranks


def with_layers(plain: Level, layers: list[Layer]) -> Level:
    """Give each layer a channel before the ranks'. A lone layer needs none: it is channel 0."""
    (counts, *ranks), lone = plain.channels, _is_lone(layers)
    carried = [layer.ties for layer in layers[lone:]] + ranks
    others = np.empty((len(carried), plain.indices.size), np.float32)
    for row, values in zip(others, carried, strict=True):
        np.maximum(values, ABSENT, out=row)
    stats = np.zeros(
        (plain.n_nodes, plain.stats.shape[1] + COLUMNS_A_CHANNEL * (len(layers) - lone))
    )
    stats[:, : inner_column(1)] = plain.stats[:, : inner_column(1)]
    for channel, (_, ties, arcs) in enumerate(layers, not lone):
        fill_degrees(stats, channel, plain.indptr, ties, arcs)
    inner = tuple(map(inner_column, range(1 + len(others))))
    level = Level(plain.indptr, plain.indices, (counts, *others), stats, inner)
    level.rows = Rows(plain.indptr, plain.indices, counts, others)  # Stacking would copy them.
    return level


def layer_terms(base: Level, layers: list[Layer], weighted: bool) -> list[Term]:
    """The terms of a level that `with_layers` made."""
    terms: list[DegreeTerm] = []
    for channel, (sign, ties, arcs) in enumerate(layers, not _is_lone(layers)):
        m = np.count_nonzero(ties) / 2
        if arcs is None:
            terms.append(DegreeTerm(base, channel, m, sign))
        else:
            terms.append(DirectedTerm(base, channel, m, sign, arcs.astype(np.float32)))
    # Where ties are dense, more friends inside leave less room for enemies there.
    friends, enemies = (min(sum(t.density for t in terms if t.sign == s), 0.99) for s in (1, -1))
    correlation = min(math.sqrt(friends * enemies / ((1 - friends) * (1 - enemies))), 1)
    for term in terms:
        term.overlap = correlation if term.sign < 0 else 0.0
    ranks = [RankTerm(base, len(base.channels) - 1, base.indices.size / 2)] if weighted else []
    return [*terms, *ranks]


def _is_lone(layers: list[Layer]) -> bool:
    return len(layers) == 1 and bool(layers[0].ties.all())


def _by_direction(
    graph: Graph, sign: int, forward: np.ndarray, backward: np.ndarray | None
) -> Iterator[Layer]:
    ties = forward if backward is None else forward | backward
    if graph.sides is not None:
        yield Layer(sign, ties, ties & graph.sides.take(graph.indices))
    elif backward is not None:
        yield Layer(sign, forward & backward, None)
        yield Layer(sign, forward ^ backward, forward & ~backward)
    else:
        yield Layer(sign, ties, None)
