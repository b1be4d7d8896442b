"""The communities as a shallow tree, in which every group is small enough to draw."""

from typing import NamedTuple

import numpy as np

from coterie.results.detection import Detection
from coterie.results.hierarchy import Hierarchy, forks_of
from coterie.results.partition import Partition

MOST_PARTS = 90
_MOST_POOLS = 8
_FEW_ALONE = 3  # More lone nodes than this share one disc.
_SHRINKAGE = 6  # A part has at most this fraction of its group's communities.


class Outline(NamedTuple):
    """Items are the communities, by their codes, and then the groups, with the root last."""

    children: list[list[int]]  # of each group, the largest first
    pooled: list[bool]  # whether a group only gathers parts too small to show
    size: list[int]  # the nodes of each item
    start: list[int]  # its first node, with the nodes in the order of the tree


def outline(partition: Partition) -> Outline:
    """Fold the binary hierarchy, whose top level is the most modular one."""
    folder = _Folder(partition.sizes.tolist())
    k = partition.n_communities
    if k <= MOST_PARTS:
        folder.group(list(range(k)))
    else:
        has_own = isinstance(partition, Detection) and partition.has_structure
        folder.fold(partition.hierarchy if has_own else Hierarchy(partition))  # type: ignore[attr-defined]
    start = [0] * len(folder.size)
    for group in reversed(range(len(folder.children))):
        at = start[k + group]
        for child in folder.children[group]:
            start[child] = at
            at += folder.size[child]
    return Outline(folder.children, folder.pooled, folder.size, start)


class _Folder:
    def __init__(self, sizes: list[int]) -> None:
        self.size = sizes
        self.children: list[list[int]] = []
        self.pooled: list[bool] = []
        self._k = len(sizes)
        self._halves: list[tuple[int, int]] = []
        self._leaves = [1] * self._k

    def fold(self, hierarchy: Hierarchy) -> None:
        self._halves, tops = forks_of(hierarchy.merges[: self._k - hierarchy.most_modular], self._k)
        for halves in self._halves:
            self._leaves.append(sum(self._leaves[half] for half in halves))
        tops = list(map(self._item, tops))
        if len(tops) > 1:
            self.group(tops)

    def group(self, parts: list[int], pooled: bool = False) -> int:
        parts = sorted(parts, key=lambda part: (-self.size[part], part))
        pools = []
        alone = [part for part in parts if self.size[part] == 1]
        if _FEW_ALONE < len(alone) < len(parts):
            parts, pools = parts[: -len(alone)], [self.group(alone, True)]
        if len(parts) + len(pools) > MOST_PARTS:
            shown = MOST_PARTS - _MOST_POOLS - len(pools)
            parts, rest = parts[:shown], parts[shown:]
            count = min(_MOST_POOLS, -(-len(rest) // MOST_PARTS))
            pools[:0] = [self.group(pool.tolist(), True) for pool in np.array_split(rest, count)]
        self.children.append(parts + pools)
        self.pooled.append(pooled)
        self.size.append(sum(self.size[part] for part in parts + pools))
        return len(self.size) - 1

    def _item(self, branch: int) -> int:
        if branch < self._k:
            return branch
        leaves = self._leaves[branch]
        most = 1 if leaves <= MOST_PARTS else leaves // _SHRINKAGE
        parts, waiting = [], [branch]
        while waiting:
            part = waiting.pop()
            if self._leaves[part] <= most:
                parts.append(self._item(part))
            else:
                waiting += self._halves[part - self._k]
        return self.group(parts)
