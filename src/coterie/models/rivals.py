"""Other kinds of chance that could have made a graph. Its evidence must hold against each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.sums import row_sums
from coterie.graph.ties import both_ways
from coterie.io.relations import Relation
from coterie.kernels.reach import mark_reached
from coterie.models.counts import Counts, could_be_counts, multigraph_model, narrowed
from coterie.models.layers import Layer
from coterie.models.model import Model, base_level
from coterie.models.selection import plain_model
from coterie.multilevel.level import Level
from coterie.runtime.threads import ThreadPool


def against_counts(
    graph: Graph, base: Level, weights: np.ndarray, among: Callable[[np.ndarray], Any]
) -> Iterator[Model]:
    """Weights may count events between random ends. ``base`` is the part that has ``weights``.

    ``among`` takes a value for each of the graph's entries to those of that part.
    """
    indptr, indices = base.indptr, base.indices

    def sent_by(relations: Sequence[Relation]) -> np.ndarray | None:
        """The weight that leaves each entry's row. Of two modes, the first sends."""
        if not (graph.is_directed or graph.is_two_mode):
            return None
        sent: Any = sum(it.weights for it in relations) if relations else graph.weights
        sent = sent if graph.sides is None else sent * graph.sides[graph.indices]
        return among(sent.astype(np.float32))

    def counts_of(relation: Relation) -> Counts:
        return Counts(among(both_ways(graph, relation.weights)), sent_by([relation]))

    sent = sent_by(graph.relations)
    if could_be_counts(indptr, indices, weights, sent):
        layers = [counts_of(relation) for relation in graph.relations if len(graph.layers) > 1]
        yield multigraph_model(indptr, indices, layers or [Counts(narrowed(indptr, weights), sent)])


def against_time(base: Level, layers: Sequence[Layer], pool: ThreadPool) -> Iterator[Model]:
    """Where arcs point back in time, as citations do, the oldest nodes must link to each other.

    The sign of that is that most nodes share no cycle with the busiest one.
    """
    forward = reduce(or_, (it.ties if it.arcs is None else it.arcs for it in layers))
    backward = reduce(or_, (it.ties if it.arcs is None else it.ties ^ it.arcs for it in layers))
    busiest = (row_sums(base.indptr, forward) * row_sums(base.indptr, backward)).argmax()

    def reached(arcs: np.ndarray) -> np.ndarray:
        queue, seen = np.full(base.n_nodes, busiest, np.int32), np.zeros(base.n_nodes, np.bool_)
        mark_reached(base.indptr, base.indices, arcs, queue, seen)
        return seen

    later, earlier = pool.run_each(
        [partial(reached, forward), partial(reached, backward)], forward.size
    )
    if 2 * np.count_nonzero(later & earlier) < base.n_nodes:
        yield plain_model(base_level(base.indptr, base.indices, None), "degree")
