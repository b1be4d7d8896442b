"""Two-mode, directed, signed and multilayer graphs, as layers that share no tie.

Each layer is then evidence of its own. A tie that stood in two, or an arc and its return, would be
counted twice, and noise would pass for structure.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.sums import row_sums
from coterie.kernels.statistics import COLUMNS_A_CHANNEL
from coterie.models.degree import DegreeTerm
from coterie.models.directed import DirectedTerm
from coterie.models.ranks import RankTerm, rank_weights
from coterie.models.term import Term, inner_column
from coterie.multilevel.level import ABSENT, Level


class Layer(NamedTuple):
    sign: int
    ties: np.ndarray  # a bool for each entry
    arcs: np.ndarray | None  # the same, true where the tie leaves the row's node


def disjoint_layers(graph: Graph) -> list[Layer]:
    """Each tie goes to the sparsest relation that has it; mutual ones apart from one-way ones."""
    if not graph.relations:
        return list(_by_direction(graph, 1, np.ones(graph.indices.size, np.bool_), None))
    mirror = _mirror(graph) if graph.is_directed else None
    layers: list[Layer] = []
    taken = np.zeros(graph.indices.size, np.bool_)
    for relation in sorted(graph.relations, key=lambda one: np.count_nonzero(one.weights)):
        forward = (relation.weights > 0) & ~taken
        backward = forward if mirror is None else forward[mirror]
        taken |= forward | backward
        layers += _by_direction(graph, relation.sign, forward, backward)
    return sorted((layer for layer in layers if layer.ties.any()), key=lambda layer: -layer.sign)


def layer_ranks(graph: Graph, layers: list[Layer], among: np.ndarray) -> np.ndarray | None:
    """Each weight's rank within its layer, reversed between enemies; None if none vary."""
    if graph.weights is None:
        return None
    ranks, searched = (
        np.full(graph.weights.size, 0.5, np.float32),
        among.repeat(np.diff(graph.indptr)),
    )
    for layer in layers:
        ties = layer.ties & searched
        within = rank_weights(np.array([0, np.count_nonzero(ties)]), graph.weights[ties])
        if within is not None:
            ranks[ties] = within if layer.sign > 0 else np.maximum(1 - within, ABSENT)
    return ranks if (ranks != 0.5).any() else None


def with_layers(plain: Level, layers: list[Layer]) -> Level:
    """Give each layer a channel before the ranks'. A lone layer needs none: it is channel 0."""
    counts, *ranks = plain.channels
    channels = [counts]
    columns = [plain.stats[:, : 1 + COLUMNS_A_CHANNEL]]
    for layer in layers:
        links = layer.ties.astype(np.float32)
        degrees = row_sums(plain.indptr, links)
        third = degrees * (degrees - 1)
        if layer.arcs is not None:
            third = row_sums(plain.indptr, layer.arcs.astype(np.float32))
        channels.append(np.maximum(links, ABSENT))
        columns.append(np.column_stack([np.zeros_like(degrees), degrees, third]))
    if len(layers) == 1:
        channels, columns = [counts], [columns[0][:, :1], columns[1]]
    stats = np.column_stack([*columns, plain.stats[:, 1 + COLUMNS_A_CHANNEL :]])
    inner = tuple(map(inner_column, range(len(channels) + len(ranks))))
    return Level(plain.indptr, plain.indices, (*channels, *ranks), stats, inner)


def layer_terms(base: Level, layers: list[Layer], weighted: bool) -> list[Term]:
    """The terms of a level that `with_layers` made."""
    terms: list[Term] = []
    for channel, (sign, ties, arcs) in enumerate(layers, len(layers) > 1):
        m = np.count_nonzero(ties) / 2
        if arcs is None:
            terms.append(DegreeTerm(base, channel, m, sign))
        else:
            terms.append(DirectedTerm(base, channel, m, sign, arcs.astype(np.float32)))
    if weighted:
        terms.append(RankTerm(base, len(base.channels) - 1, base.indices.size / 2))
    return terms


def _by_direction(
    graph: Graph, sign: int, forward: np.ndarray, backward: np.ndarray | None
) -> Iterator[Layer]:
    ties = forward if backward is None else forward | backward
    if graph.sides is not None:
        yield Layer(sign, ties, ties & graph.sides[graph.indices])
    elif backward is not None:
        yield Layer(sign, forward & backward, None)
        yield Layer(sign, forward ^ backward, forward & ~backward)


def _mirror(graph: Graph) -> np.ndarray:
    """For each entry, the place of the same link in its other node's row."""
    from scipy.sparse import csr_array

    places = np.arange(graph.indices.size)
    return csr_array((places, graph.indices, graph.indptr), shape=(graph.n_nodes,) * 2).tocsc().data
