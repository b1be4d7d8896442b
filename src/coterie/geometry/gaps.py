"""The geometric null: two groups are slices of one cloud unless a gap parts them.

docs/neighbour-graphs.md gives the formula, and `python -m benchmarks.clouds` checks its constants.
"""

import math
from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from coterie.geometry.profiles import Profiler, Valley
from coterie.geometry.slices import STRAY, Slices
from coterie.geometry.space import Division, weakest_tree
from coterie.multilevel.level import aggregate, lift
from coterie.runtime.context import Context

# Within one cloud the floor falls to the peak times this power of the peak's share of the group's
# links: in few dimensions, where that is small, holes line up more easily.
_CHANCE_POWER = 0.05
# So much of the smaller group's links to third groups is a way round the valley, or more
# if most of its links lead out: the square of their share.
_DETOUR = 0.06
_NATS_A_UNIT, _LEAST_COST = 1.3, 0.3
# A group of so many pieces shows its profile on them, which is far quicker than on its nodes.
_ENOUGH_PIECES = 30


class Gap(NamedTuple):
    """What parts two groups."""

    nats: float  # before the cost of choosing this border; negative where there is no valley
    depth: float  # the share of the peak that the valley lacks


class Groups:
    """Groups of slices, which merge until gaps part them all. Each goes by one of its slices."""

    def __init__(self, slices: Slices, context: Context) -> None:
        fine, labels, count, coarse, pieces = slices
        self._context, self._slices = context, labels
        self._on_nodes = Profiler(fine, labels, count)
        self._on_pieces = Profiler(coarse, lift(labels, pieces, coarse.n_nodes), count)
        self._has_pieces = 4 * coarse.n_nodes < fine.n_nodes
        self._sizes = self._on_nodes.sizes.astype(np.float64)
        self._volumes = np.bincount(labels, np.diff(fine.indptr), count)
        top = aggregate(fine, labels, count, context.pool)
        counted = (np.diff(top.indptr) > 0) | (self._sizes > STRAY)
        self.group_of = np.arange(count, dtype=np.int32)
        self._parts = {one: [one] for one in np.flatnonzero(counted).tolist()}
        rows = {one: slice(*top.indptr[one : one + 2]) for one in self._parts}
        self._links = {
            one: dict(zip(top.indices[row].tolist(), top.channels[0][row].tolist(), strict=True))
            for one, row in rows.items()
        }
        self._gaps: dict[int, dict[int, Gap]] = {one: {} for one in self._parts}
        self._n_slices = len(self._parts)
        self.merges: list[tuple[int, int]] = []

    @property
    def count(self) -> int:
        return len(self._parts)

    @property
    def cost(self) -> float:
        """The nats that a border pays for being chosen: the fewer are kept, the more."""
        return _LEAST_COST + math.log(max(self._n_slices, 1) / max(self.count, 1))

    def merge_without_gaps(self) -> tuple[Division, Division]:
        """Merge until each border is worth its cost. Returns the groups before, and after."""
        before, paid, lost = self.group_of.copy(), -1.0, []
        while self.cost > paid:
            paid = self.cost
            lost += self._merge_where(lambda gap: gap.nats <= paid)  # noqa: B023
        after = self.division()
        if not lost:
            return after, after
        # A group that has merged has only the evidence of the first border that it lost.
        own = np.zeros(before.size)
        own[self._slices] = after.own_evidence
        for one, two, gap in reversed(lost):
            own[one] = own[two] = gap.nats - paid
        evidence = after.evidence + sum(gap.nats - paid for _, _, gap in lost)
        labels = before[self._slices]
        return Division(labels, float(evidence), own[labels], len(lost)), after

    def merge_shallow(self, depth: float) -> bool:
        """Merge across each valley of no more than this depth, and say if there was any."""
        return bool(self._merge_where(lambda gap: gap.depth <= depth))

    def merge_all(self) -> None:
        """Merge whatever is linked."""
        for pair in self._closest_pairs():
            self._merge(*pair)

    def merge_by(self, labels: np.ndarray) -> None:
        """Merge the slices that have one label."""
        first: dict[int, int] = {}
        for one in list(self._parts):
            if (kept := first.setdefault(labels[one], one)) != one:
                self._merge(kept, one)

    def division(self) -> Division:
        """The groups as they are. Each has the evidence of its weakest gap."""
        own, cost = np.full(self.group_of.size, np.nan), self.cost
        gaps = [
            (self._gap(one, two).nats - cost, one, two)
            for one, links in self._links.items()
            for two in links
        ]
        for nats, one, _ in sorted(gaps, reverse=True):
            own[one] = nats
        evidence, component = weakest_tree(gaps, own.size)
        # Each component's largest group speaks for it.
        largest = {component[one]: one for one in sorted(self._parts, key=self._sizes.__getitem__)}
        if len(largest) > 1:
            speakers = list(largest.values())
            # Where strays abound, a larger one is no surprise.
            cost += math.log(1 + (own.size - self._n_slices) / len(speakers))
            isolation = np.array([self._isolation(one).nats - cost for one in speakers])
            own[speakers] = np.where(np.isnan(own[speakers]), isolation, own[speakers])
            # No search chose these borders, so none can count against the rest.
            evidence += float(np.sort(isolation.clip(0))[:-1].sum())
        labels = self.group_of[self._slices]
        return Division(labels, evidence, own[labels], 0)

    def _merge_where(self, is_weak: Callable[[Gap], bool]) -> list[tuple[int, int, Gap]]:
        """Merge the most closely linked pair with a weak gap, while there is one; list them."""
        merged = []
        for one, two in self._closest_pairs():
            if is_weak(gap := self._gap(one, two)):
                merged.append((one, two, gap))
                self._merge(one, two)
        return merged

    def _closest_pairs(self) -> Iterator[tuple[int, int]]:
        """Each linked pair, the closest first. If one is merged, its new pairs join the queue."""
        links = self._links
        heap = [self._offer(one, two) for one in links for two in links[one] if one < two]
        heapify(heap)
        while heap:
            _, one, two = offer = heappop(heap)
            if one in links and two in links and offer == self._offer(one, two):
                yield one, two
                if two not in links:
                    for other in links[one]:
                        heappush(heap, self._offer(*sorted((one, other))))

    def _merge(self, kept: int, absorbed: int) -> None:
        for group in kept, absorbed:
            for other in self._gaps.pop(group):
                del self._gaps[other][group]
        self._gaps[kept] = {}
        links = self._links
        for other, weight in links.pop(absorbed).items():
            del links[other][absorbed]
            if other != kept:
                links[kept][other] = links[other][kept] = links[kept].get(other, 0) + weight
        self.group_of[self._parts[absorbed]] = kept
        self._parts[kept] += self._parts.pop(absorbed)
        self._sizes[kept] += self._sizes[absorbed]
        self._volumes[kept] += self._volumes[absorbed]
        self.merges.append((kept, absorbed))

    def _gap(self, one: int, two: int) -> Gap:
        """The gap between two linked groups."""
        if two not in self._gaps[one]:
            self._context.on_sweep()
            small, large = sorted((one, two), key=lambda group: (self._volumes[group], group))
            valley = self._valley(small, large)
            outer = sum(self._links[small].values())
            share = max(_DETOUR, (outer / self._volumes[small]) ** 2)
            detours = share * (outer - self._links[small][large])
            self._gaps[one][two] = self._gaps[two][one] = self._judge(valley, detours, small)
        return self._gaps[one][two]

    def _valley(self, small: int, large: int) -> Valley:
        parts = sorted(self._parts[small])  # The order of the merges must not matter.
        valley = self._profiler(parts).valley(self.group_of, parts, large)
        valley = valley or self._on_nodes.valley(self.group_of, parts, large)
        assert valley is not None
        return valley

    def _isolation(self, one: int) -> Gap:
        """The gap around a group that no link leaves."""
        parts = sorted(self._parts[one])
        return self._judge(Valley(0, self._profiler(parts).width(self.group_of, parts)), 0, one)

    def _profiler(self, parts: list[int]) -> Profiler:
        is_large = self._has_pieces and self._on_pieces.sizes[parts].sum() >= _ENOUGH_PIECES
        return self._on_pieces if is_large else self._on_nodes

    def _judge(self, valley: Valley, detours: float, small: int) -> Gap:
        volume, size = self._volumes[small], self._sizes[small]
        expected = (valley.peak / volume) ** _CHANCE_POWER * valley.peak
        shortfall = math.sqrt(expected) - math.sqrt(valley.floor + detours)
        # A node's links are cut together, so the count varies as one of nodes does.
        nats = _NATS_A_UNIT * shortfall * abs(shortfall) * size / volume
        return Gap(nats, 1 - valley.floor / max(valley.peak, 1))

    def _offer(self, one: int, two: int) -> tuple[float, int, int]:
        return -self._links[one][two] / (self._volumes[one] * self._volumes[two]), one, two
