"""Slices: compact parts of a neighbour graph, each small enough to lie within one cloud."""

from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.multilevel.leiden import optimize
from coterie.multilevel.level import NO_WEIGHTS, Level, aggregate, components, connected_pieces
from coterie.multilevel.moves import Form, move_nodes
from coterie.runtime.context import Context

# Modularity's resolutions, within each component.
_OF_SLICES, _OF_PIECES = 1.5, 500
# Mutual neighbours leave components of up to so many nodes, which are no sign of anything.
STRAY = 10


class Slices(NamedTuple):
    """Connected slices, and the far smaller pieces on which large groups are compared."""

    fine: Level
    labels: np.ndarray
    n_slices: int
    coarse: Level
    pieces: np.ndarray  # each node's place in `coarse`


def slice_up(graph: Graph, context: Context) -> Slices:
    """Cut each component by modularity. Weights play no part, so they may be distances."""
    indptr, indices, pool = graph.indptr, graph.indices, context.pool
    component, _ = components(indptr, indices, pool)
    degrees = np.diff(indptr).astype(np.float64)
    x = degrees / np.sqrt(np.maximum(np.bincount(component, degrees), 1))[component]
    fine = Level(indptr, indices, (NO_WEIGHTS,), x[:, None])
    pieces, n_pieces = move_nodes(context, fine, Form(NO_WEIGHTS, x, _OF_PIECES), sweeps=3)
    coarse = aggregate(fine, pieces, n_pieces, pool)
    labels = optimize(coarse, _OF_SLICES, context)
    start = labels[pieces], int(labels.max()) + 1
    labels, count = move_nodes(context, fine, Form(NO_WEIGHTS, x, _OF_SLICES), start)
    labels[(np.bincount(component) <= STRAY)[component]] = count  # Strays stay whole.
    return Slices(fine, *connected_pieces(indptr, indices, labels, count + 1, pool), coarse, pieces)
