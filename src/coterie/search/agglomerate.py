"""The order in which communities merge into coarser ones."""

from heapq import heapify, heappop, heappush
from itertools import pairwise

import numpy as np

from coterie.search.leiden import optimize
from coterie.search.level import Level, row_sums
from coterie.search.moves import Mover

# Finding the cheapest merge can cost the square of the clusters, so it waits until few are left.
_FEW = 100


def merge_order(level: Level, mover: Mover) -> tuple[np.ndarray, int]:
    """Pairs (kept, absorbed) of the level's nodes, and how many lead to the most modular groups.

    Links weigh what the level's last channel says.
    """
    weights = level.channels[-1]
    volume = 2 * level.masses[:, level.inner_columns[-1]] + row_sums(level.indptr, weights)
    plain = Level(level.indptr, level.indices, (weights,), volume[:, None].copy())
    clusters = _Clusters(plain, volume)
    clusters.merge_smallest_first(optimize(plain, 1 / volume.sum(), mover).tolist())
    within = len(clusters.merges)
    clusters.merge_smallest_first([0] * level.n_nodes, _FEW)
    clusters.merge_cheapest_first()
    return np.array(clusters.merges, np.int64).reshape(-1, 2), within


class _Clusters:
    def __init__(self, level: Level, volume: np.ndarray) -> None:
        neighbours, weights = level.indices.tolist(), level.channels[0].tolist()
        self._links = [
            dict(zip(neighbours[start:stop], weights[start:stop], strict=True))
            for start, stop in pairwise(level.indptr.tolist())
        ]
        self._volume, self._total = volume.tolist(), float(volume.sum())
        self.merges: list[tuple[int, int]] = []

    def merge_smallest_first(self, bounds: list[int], fewest: int = 0) -> None:
        """Join the smallest cluster to its best neighbour in its bound, until each bound is one."""
        heap = [(self._volume[one], one) for one, links in enumerate(self._links) if links]
        heapify(heap)
        left = len(heap)
        while left > fewest:
            volume, one = heappop(heap)
            if volume != self._volume[one]:
                continue
            left -= 1
            if within := [other for other in self._links[one] if bounds[other] == bounds[one]]:
                kept = self._merge(one, self._cheapest(one, within)[2])
                heappush(heap, (self._volume[kept], kept))

    def merge_cheapest_first(self) -> None:
        """Join the pair that loses the least modularity, until no two clusters are linked."""
        left = [one for one, links in enumerate(self._links) if links]
        while left := [one for one in left if self._links[one]]:
            self._merge(*min(self._cheapest(one, list(self._links[one])) for one in left)[1:])

    def _cheapest(self, one: int, others: list[int]) -> tuple[float, int, int]:
        share, links = self._volume[one] / self._total, self._links[one]
        return min((share * self._volume[other] - links[other], one, other) for other in others)

    def _merge(self, one: int, other: int) -> int:
        links = self._links
        absorbed, kept = sorted((one, other), key=lambda cluster: len(links[cluster]))
        del links[kept][absorbed], links[absorbed][kept]
        for neighbour, weight in links[absorbed].items():
            del links[neighbour][absorbed]
            links[kept][neighbour] = links[neighbour][kept] = links[kept].get(neighbour, 0) + weight
        links[absorbed] = {}
        self._volume[kept] += self._volume[absorbed]
        self._volume[absorbed] = -1.0
        self.merges.append((kept, absorbed))
        return kept
