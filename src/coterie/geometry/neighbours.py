"""From points to the graph of their nearest neighbours."""

from functools import partial
from typing import NamedTuple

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
_FAINTEST_LINK, _DENSEST, _LONGEST_LINK = 1e-4, 2, 2
# Points are copies if they lie within this share of the radius that holds nine tenths of all.
_ROUNDING, _DISTINCT_SHARE = 1e-5, 0.98
# A strip is this share as wide as its points would be long at their usual spacing, which is taken
# over a span of a few.
_STRIP_WIDTH, _SPAN = 1 / 3, 4
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples fill an interval the most evenly.


class Sites(NamedTuple):
    """The distinct points. Each row of neighbours starts with the nearest, which is the site."""

    rows: np.ndarray  # the first row of each
    place: np.ndarray  # each row's site
    distances: np.ndarray
    targets: np.ndarray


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


def sites_of(points: np.ndarray, count: int, context: Context) -> Sites:
    """The points without their copies, exact or not, and the ``count`` nearest of each."""
    rows, place = distinct(points)
    sites = points[rows]
    distances, targets = nearest(sites, sites, min(count + 1, rows.size), context)
    clumps = _clumps_of_copies(sites, distances, targets)
    # A few close pairs are mere chance, and harmless.
    if np.bincount(clumps).max() > 2 or clumps.max() + 1 < _DISTINCT_SHARE * clumps.size:
        _, first, clumps = np.unique(clumps, return_index=True, return_inverse=True)
        rows, place, sites = rows[first], clumps[place], sites[first]
        distances, targets = nearest(sites, sites, min(count + 1, rows.size), context)
    order = distances.argsort(axis=1, kind="stable")
    return Sites(rows, place, *(np.take_along_axis(x, order, 1) for x in (distances, targets)))


def _clumps_of_copies(points: np.ndarray, distances: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Label the points that differ only by rounding. A long chain of close points is no clump."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n, lengths = len(points), np.linalg.norm(points - np.median(points, axis=0), axis=1)
    rounding = _ROUNDING * np.quantile(lengths, 0.9, method="higher")
    sources, columns = np.nonzero(distances < rounding)
    if sources.size <= n:  # Each has found only itself.
        return np.arange(n)
    links = coo_array((np.ones(sources.size), (sources, targets[sources, columns])), (n, n))
    clumps = connected_components(links, directed=False)[1]
    first = np.unique(clumps, return_index=True)[1][clumps]
    is_long = np.bincount(clumps, np.linalg.norm(points - points[first], axis=1) > 3 * rounding) > 0
    return np.unique(np.where(is_long[clumps], np.arange(n), first), return_inverse=True)[1]


def on_a_strip(sites: Sites, values: np.ndarray, context: Context) -> Sites:
    """Sites that lie on a line, at these ``values``, spread evenly over a second dimension.

    On a line the neighbours do not show where points are dense, and chance holes pass for gaps.
    """
    n, order = values.size, values.argsort()
    spacing = np.median(values[order[_SPAN:]] - values[order[:-_SPAN]]) / _SPAN
    across = np.empty(n)
    across[order] = np.arange(n) * _GOLDEN_RATIO % 1 * (_STRIP_WIDTH * n * spacing)
    points = np.column_stack([values, across])
    return Sites(sites.rows, sites.place, *nearest(points, points, sites.targets.shape[1], context))


def short_links(sites: Sites, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Links to the ``count`` nearest, less those that are far longer than usual at one end.

    The tip of a thin cluster reaches across a gap for its last neighbours.
    """
    distances, targets = sites.distances[:, 1 : count + 1], sites.targets[:, 1 : count + 1]
    spacing = distances.sum(axis=1) / max(count, 1)
    kept = distances <= _LONGEST_LINK * spacing[targets]
    return np.nonzero(kept)[0], targets[kept]


def neighbour_links(sites: Sites, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sources, targets and weights that link each site to its ``count`` nearest.

    A link fades with its length against the spacing at its denser end, and with the spacing itself,
    so that the cheapest cuts run where points are sparse.
    """
    if not count:
        return np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0)
    distances, targets = sites.distances[:, : count + 1], sites.targets[:, : count + 1]
    spacing = np.maximum(distances[:, 1:].mean(axis=1), 1e-30)
    here, there = spacing[:, None], spacing[targets]
    density = np.minimum(np.median(spacing) ** 2 / (here * there), _DENSEST)
    weights = np.exp(-np.square(distances / np.minimum(here, there))) * np.square(density)
    sources = np.broadcast_to(np.arange(len(targets), dtype=np.int32)[:, None], targets.shape)
    other = sources != targets
    return sources[other], targets[other], np.maximum(weights[other], _FAINTEST_LINK)
