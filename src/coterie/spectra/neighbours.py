"""From points to the graph of their nearest neighbours."""

from functools import partial

import numpy as np
from scipy.spatial import KDTree

from coterie.kernels.nearest import keep_nearest
from coterie.runtime.blas import serial_blas
from coterie.runtime.context import Context

# Past this many dimensions a tree prunes too little to beat a matrix product.
_TREE_DIMENSIONS = 10
_LEAF_POINTS = 24
_TILE = 256, 1024
_QUERIES_AT_ONCE = 1 << 16
_FAINTEST_LINK, _DENSEST = 1e-4, 2


def distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct point, in sorted order, and each row's place among them."""
    found = np.unique(points[:, 0], return_index=True, return_inverse=True)
    if found[0].size < len(points):
        found = np.unique(points, axis=0, return_index=True, return_inverse=True)
    return found[1], found[2].reshape(-1)


def nearest(
    points: np.ndarray, queries: np.ndarray, count: int, context: Context
) -> tuple[np.ndarray, np.ndarray]:
    """The exact distances and positions of the ``count`` points nearest to each query."""
    distances = np.full((len(queries), count), np.inf)
    found = np.zeros(distances.shape, np.int32)
    if points.shape[1] <= _TREE_DIMENSIONS:
        tree = KDTree(points, _LEAF_POINTS, balanced_tree=False)
        order = tree.indices if queries is points else np.arange(len(queries))
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            context.on_sweep()
            rows = order[start : start + _QUERIES_AT_ONCE]
            workers = context.pool.shares(rows.size * count)
            distances[rows], found[rows] = tree.query(
                queries[rows], range(1, count + 1), workers=workers
            )
        return distances, found
    # One product gives |p|^2 - 2 q.p, which ranks the points p as their distance from q does.
    right = np.column_stack([-2 * points, np.square(points).sum(axis=1)])
    shares = context.pool.shares(len(queries) * len(points))

    def search(start: int, share: int) -> None:
        tile = slice(start + share * _TILE[0], start + (share + 1) * _TILE[0])
        left = np.column_stack([queries[tile], np.ones(len(queries[tile]))])
        for first in range(0, len(points), _TILE[1]):
            scores = left @ right[first : first + _TILE[1]].T
            keep_nearest(scores, first, distances[tile], found[tile])
        distances[tile] = np.linalg.norm(points[found[tile]] - queries[tile, None], axis=2)

    with serial_blas():
        for start in range(0, len(queries), shares * _TILE[0]):
            context.on_sweep()
            context.pool.run(partial(search, start), shares)
    return distances, found


def neighbour_links(
    points: np.ndarray, count: int, context: Context
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sources, targets and weights that link distinct points to their ``count`` nearest.

    A link fades with its length against the spacing at its denser end, and with the spacing itself,
    so that the cheapest cuts run where points are sparse.
    """
    distances, targets = nearest(points, points, count + 1, context)
    spacing = np.maximum(distances[:, 1:].mean(axis=1), 1e-30)
    here, there = spacing[:, None], spacing[targets]
    density = np.minimum(np.median(spacing) ** 2 / (here * there), _DENSEST)
    weights = np.exp(-np.square(distances / np.minimum(here, there))) * np.square(density)
    sources = np.broadcast_to(np.arange(len(points), dtype=np.int32)[:, None], targets.shape)
    other = sources != targets
    return sources[other], targets[other], np.maximum(weights[other], _FAINTEST_LINK)
