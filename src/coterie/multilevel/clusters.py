"""Greedy merging of a level's nodes, within limits on size."""

import math
from collections import Counter
from heapq import heapify, heappop, heappush
from itertools import pairwise

import numpy as np

from coterie.graph.sums import row_sums
from coterie.kernels.statistics import SIZE
from coterie.multilevel.level import Level

FREE = -1


def link_volumes(level: Level) -> np.ndarray:
    """Each node's weight of links, inner ones included, by the level's last channel."""
    inner = level.stats[:, level.inner_columns[-1]]
    return 2 * inner + row_sums(level.indptr, level.channels[-1])


def resolve(merges: np.ndarray, n: int) -> np.ndarray:
    """The label that each of n nodes has after these (kept, absorbed) merges."""
    labels = list(range(n))
    for kept, absorbed in merges[::-1].tolist():
        labels[absorbed] = labels[kept]
    return np.array(labels, np.int32)


class Clusters:
    """Linked clusters merge, unless they would pass ``most`` nodes or have different anchors."""

    def __init__(
        self, level: Level, most: float = math.inf, anchors: np.ndarray | None = None
    ) -> None:
        neighbours, weights = level.indices.tolist(), level.channels[-1].tolist()
        self._links = [
            dict(zip(neighbours[start:stop], weights[start:stop], strict=True))
            for start, stop in pairwise(level.indptr.tolist())
        ]
        volume = link_volumes(level)
        self._volume, self._total = volume.tolist(), float(volume.sum())
        self._size = level.stats[:, SIZE].tolist()
        self._anchor = [FREE] * level.n_nodes if anchors is None else anchors.tolist()
        self._merges: list[tuple[int, int]] = []
        self.losses: list[float] = []  # of modularity by each merge, in units of weight
        self.most, self.count = most, level.n_nodes

    @property
    def merges(self) -> np.ndarray:
        return np.array(self._merges, np.int64).reshape(-1, 2)

    def labels(self) -> np.ndarray:
        return resolve(self.merges, len(self._links))

    def n_linked(self) -> int:
        return sum(map(bool, self._links))

    def merge_smallest_first(
        self,
        fewest: int = 1,
        *,
        bounds: np.ndarray | None = None,
        parts: int = 1,
        under: float = math.inf,
    ) -> None:
        """Join the smallest cluster to its best neighbour, while more than ``fewest`` are left.

        Merges stay within ``bounds``, and leave so many ``parts`` in each. Only clusters of
        ``under`` so many nodes look for a partner.
        """
        bound = [0] * len(self._links) if bounds is None else bounds.tolist()
        heap = [(self._volume[one], one) for one, links in enumerate(self._links) if links]
        left = Counter(bound[one] for _, one in heap)
        heapify(heap)
        while heap and self.count > fewest:
            volume, one = heappop(heap)
            if volume != self._volume[one] or self._size[one] >= under or left[bound[one]] <= parts:
                continue
            offers = [offer for offer in self._offers(one) if bound[offer[2]] == bound[one]]
            if offers:
                left[bound[one]] -= 1
                kept = self._merge(*min(offers)[1:])
                heappush(heap, (self._volume[kept], kept))

    def merge_cheapest_first(self, fewest: int = 1, bounds: np.ndarray | None = None) -> None:
        """Join the pair that loses the least modularity. Each step reads every link."""
        left = [one for one, links in enumerate(self._links) if links]
        while self.count > fewest:
            offers = [offer for one in left for offer in self._offers(one)]
            offers = [o for o in offers if bounds is None or bounds[o[1]] == bounds[o[2]]]
            if not offers:
                break
            self._merge(*min(offers)[1:])

    def _offers(self, one: int) -> list[tuple[float, int, int]]:
        """The loss of each merge that is allowed, with its two clusters."""
        share, room = self._volume[one] / self._total, self.most - self._size[one]
        return [
            (share * self._volume[other] - weight, one, other)
            for other, weight in self._links[one].items()
            if self._size[other] <= room and FREE in (self._anchor[one], self._anchor[other])
        ]

    def _merge(self, one: int, other: int) -> int:
        links = self._links
        absorbed, kept = sorted((one, other), key=lambda cluster: len(links[cluster]))
        chance = self._volume[one] * self._volume[other] / self._total
        self.losses.append(chance - links[one][other])
        del links[kept][absorbed], links[absorbed][kept]
        for neighbour, weight in links[absorbed].items():
            del links[neighbour][absorbed]
            links[kept][neighbour] = links[neighbour][kept] = links[kept].get(neighbour, 0) + weight
        links[absorbed] = {}
        self._volume[kept] += self._volume[absorbed]
        self._volume[absorbed] = -1.0
        self._size[kept] += self._size[absorbed]
        self._anchor[kept] = max(self._anchor[kept], self._anchor[absorbed])
        self._merges.append((kept, absorbed))
        self.count -= 1
        return kept
