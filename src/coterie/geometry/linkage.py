"""Joining clumps of points that no link connects, by single linkage."""

import numpy as np

from coterie.geometry.neighbours import nearest
from coterie.graph.crosstab import best_by_owner
from coterie.multilevel.level import sort_by_group
from coterie.runtime.context import Context
from coterie.spectra.laplacian import Components

_SAMPLED_POINTS = 4_000


def join_nearest(points: np.ndarray, parts: Components, k: int, context: Context) -> np.ndarray:
    """Merge the major components into k groups, by the gaps between samples of them."""
    members, starts = sort_by_group(parts.labels, parts.count)
    most = max(_SAMPLED_POINTS // parts.major.size, 1)
    strides = -(-parts.sizes // most)
    samples = [members[starts[part] : starts[part + 1] : strides[part]] for part in parts.major]
    clumps = np.arange(len(samples)).repeat([sample.size for sample in samples])
    group = np.zeros(parts.count, np.int64)
    group[parts.major] = single_linkage(points[np.concatenate(samples)], clumps, k, context)
    return group[parts.labels]


def single_linkage(points: np.ndarray, clumps: np.ndarray, k: int, context: Context) -> np.ndarray:
    """A group for each clump, from bridging the narrowest gaps until k are left.

    In each of Borůvka's rounds every group bridges to its nearest, so no table of gaps is formed.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

    count = n_clumps = int(clumps.max()) + 1
    groups, bridges = np.arange(n_clumps), dict[tuple[int, int], float]()

    def as_links(pairs: list[tuple[int, int]]) -> coo_array:
        """Weighed by rank, as SciPy takes a gap of 0 for no link."""
        ends = np.array(pairs, np.int32).T
        return coo_array((1.0 + np.arange(len(pairs)), tuple(ends)), (n_clumps, n_clumps))

    while count > 1:
        gaps, strangers = _nearest_strangers(points, groups[clumps], context)
        near = best_by_owner(groups[clumps], np.arange(clumps.size), -gaps, count)
        pairs = zip(clumps[near].tolist(), clumps[strangers[near]].tolist(), strict=True)
        bridges.update(zip(pairs, gaps[near].tolist(), strict=True))
        count, groups = connected_components(as_links(list(bridges)), directed=False)
    tree = minimum_spanning_tree(as_links(sorted(bridges, key=bridges.__getitem__)))
    tree.data[np.argsort(tree.data)[n_clumps - k :]] = 0
    tree.eliminate_zeros()
    return connected_components(tree, directed=False)[1]


def _nearest_strangers(
    points: np.ndarray, groups: np.ndarray, context: Context
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance to the nearest of another group, and its position.

    Two groups' numbers differ in some bit, so a search across each bit meets every such pair.
    """
    gaps, strangers = np.full(groups.size, np.inf), np.zeros(groups.size, np.int64)
    for bit in range(int(groups.max()).bit_length()):
        halves = [np.flatnonzero(groups >> bit & 1 == side) for side in (0, 1)]
        for here, there in halves, halves[::-1]:
            distances, found = nearest(points[there], points[here], 1, context)
            closer = distances[:, 0] < gaps[here]
            gaps[here[closer]] = distances[closer, 0]
            strangers[here[closer]] = there[found[closer, 0]]
    return gaps, strangers
