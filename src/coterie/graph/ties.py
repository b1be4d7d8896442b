"""One weight for each linked pair, from ties that have directions or signs."""

import numpy as np

from coterie.graph.graph import Graph
from coterie.io.relations import transposed


def both_ways(graph: Graph, weights: np.ndarray) -> np.ndarray:
    """Each entry's weight and, on a directed graph, that of the arc back."""
    if not graph.is_directed:
        return weights
    return weights + transposed(graph.indptr, graph.indices, weights)


def net_weights(graph: Graph) -> np.ndarray | None:
    """The graph's ``weights``, but with each pair's negative ties taken from its positive ones."""
    return signed_weights(graph) if graph.is_signed else graph.weights


def signed_weights(graph: Graph) -> np.ndarray:
    """The same, of a graph that is signed."""
    net = np.zeros(graph.indices.size)
    for relation in graph.relations:
        net += relation.sign * relation.weights
    return both_ways(graph, net)
