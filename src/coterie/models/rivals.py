"""Other kinds of chance that could have made a graph. Its evidence must hold against each."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.ties import both_ways
from coterie.io.relations import Relation
from coterie.models.counts import Counts, could_be_counts, multigraph_model, narrowed
from coterie.models.model import Model, base_level
from coterie.models.selection import plain_model
from coterie.multilevel.level import Level


def rival_models(
    graph: Graph, base: Level, weights: np.ndarray | None, among: Callable[[np.ndarray], Any]
) -> Iterator[Model]:
    """``base`` is part of the graph, with ``weights`` if those vary.

    ``among`` takes a value for each of the graph's entries to those of that part.
    """
    indptr, indices = base.indptr, base.indices
    if graph.is_signed or not indices.size or (weights is None and not graph.is_directed):
        return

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
    if weights is not None and could_be_counts(indptr, indices, weights, sent):
        layers = [counts_of(relation) for relation in graph.relations if len(graph.layers) > 1]
        yield multigraph_model(indptr, indices, layers or [Counts(narrowed(indptr, weights), sent)])
    # Where arcs only point back in time, as citations do, the oldest nodes must link to each other.
    if sent is not None and not graph.is_two_mode and _is_nearly_acyclic(indptr, indices, sent):
        yield plain_model(base_level(indptr, indices, None), "degree")


def _is_nearly_acyclic(indptr: np.ndarray, indices: np.ndarray, sent: np.ndarray) -> bool:
    """Whether most nodes lie outside the largest strongly connected component."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    n = indptr.size - 1
    arcs = csr_array((sent > 0, indices.copy(), indptr.astype(np.int32)), shape=(n, n))
    arcs.eliminate_zeros()
    return 2 * np.bincount(connected_components(arcs, connection="strong")[1]).max() < n
