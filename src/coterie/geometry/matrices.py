"""Graphs that are full matrices of correlations or of distances."""

import numpy as np

from coterie.geometry.completion import completed
from coterie.geometry.overlaps import spread_out
from coterie.graph.graph import Graph

_SAMPLED_ROWS = 48


def dense(graph: Graph, nodes: np.ndarray | None = None) -> np.ndarray:
    """The weights among the nodes, with their signs and without the diagonal."""
    nodes = np.arange(graph.n_nodes) if nodes is None else nodes
    negative = [relation.weights for relation in graph.relations if relation.sign < 0]
    matrix, row = np.empty((nodes.size, nodes.size)), np.zeros(graph.n_nodes)
    for place, node in enumerate(nodes):
        entries = slice(*graph.indptr[node : node + 2])
        row[graph.indices[entries]] = 1 if graph.weights is None else graph.weights[entries]
        for weights in negative:
            row[graph.indices[entries][weights[entries] > 0]] *= -1
        matrix[place] = row[nodes]
        row.fill(0)
    # A directed graph has added up the two arcs of each pair.
    return matrix / 2 if graph.is_directed else matrix


def nearest_in(distances: np.ndarray, count: int) -> np.ndarray:
    """The two ends of the links from each row to its nearest, and of a tree that connects all."""
    n = len(distances)
    count = min(count, n - 1)
    closest = np.argpartition(distances + np.diag(np.full(n, np.inf)), count - 1)[:, :count]
    # Prim's algorithm, which needs no copy of a dense matrix, and takes 0 for a distance.
    parents, gaps, is_left = np.zeros(n, np.int64), distances[0].copy(), np.arange(n) > 0
    for _ in range(n - 1):
        node = np.where(is_left, gaps, np.inf).argmin()
        is_left[node] = False
        closer = is_left & (distances[node] < gaps)
        parents[closer], gaps[closer] = node, distances[node, closer]
    sources = np.append(np.arange(n).repeat(count), np.arange(1, n))
    return np.stack([sources, np.append(closest, parents[1:])])


def holds_correlations(graph: Graph) -> bool:
    """Whether ones on the diagonal make a sample of the matrix about positive semidefinite."""
    assert graph.weights is not None
    if graph.weights[:: graph.n_nodes].max() > 2.002:  # quick, for counts
        return False
    matrix = dense(graph, spread_out(graph.n_nodes, _SAMPLED_ROWS))
    entries = np.abs(matrix[matrix != 0])
    if not entries.size or max(entries.max(), graph.loops.max()) > 1.001:
        return False
    # Without its diagonal, only its many different values show what a matrix is.
    if graph.loops.min() < 0.999 and np.unique(entries).size < min(entries.size / 3, 20):
        return False
    # Any small enough weights would pass. Gaps in the series and clipping need the leeway.
    lowest = np.linalg.eigvalsh(completed(matrix + np.eye(len(matrix)), None)[0])[0]
    return bool(np.median(entries) > 0.002 and lowest > -np.sqrt(len(matrix)) / 8)


def holds_distances(graph: Graph) -> bool:
    """Whether a sample keeps the triangle inequality, and has the spectrum of distances."""
    if graph.is_signed or graph.loops.any():
        return False
    matrix = dense(graph, spread_out(graph.n_nodes, _SAMPLED_ROWS))
    matrix /= max(matrix.max(), 1e-300)
    roots = np.sqrt(matrix)  # Squared distances keep it only by their roots.
    if np.mean(roots[:, :, None] > roots[:, None] + roots + 1e-6) > 1e-3:
        return False
    # Centred by row and column, distances have their large eigenvalues below 0, similarities have
    # theirs above, and unrelated weights have as many on each side.
    others = ~np.eye(len(matrix), dtype=np.bool_)
    centred = np.where(others, matrix, matrix.sum(axis=1) / (len(matrix) - 1))
    centred -= centred.mean(axis=0)
    values = np.linalg.eigvalsh(centred - centred.mean(axis=1)[:, None])
    return bool(-values[0] > (1.15 + 15 / len(matrix)) * values[-1])
