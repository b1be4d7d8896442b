"""The communities as a shallow tree, in which every item has few enough parts to draw."""

from typing import NamedTuple

import numpy as np

from coterie.results.detection import Detection
from coterie.results.hierarchy import Hierarchy, forks_of
from coterie.results.partition import Partition
from coterie.results.roles import BACKGROUND, COMMUNITY, PIECE

MOST_PARTS = 90
GROUP, SUBGROUP = "group", "subgroup"
_MOST_POOLS = 8
_FEW_ALONE = 3  # More lone nodes than this share one disc.
_SHRINKAGE = 6  # A part has at most this fraction of its group's communities.
_CLOSED = -1  # The level of an item that no level opens.


class Outline(NamedTuple):
    """Items are the result's groups by their codes, then all others, with the root last."""

    children: list[list[int]]  # the largest first, and communities before what is none
    kind: list[str]  # a role, GROUP or SUBGROUP; for a pool, that of its first part
    pooled: list[bool]  # whether an item only gathers parts that are too small to show
    level: list[int]  # the finest level at which it is whole; past the last, if it is of none
    size: list[int]  # its nodes
    start: list[int]  # its first node, with the nodes in the order of the tree


def levels_of(result: Partition) -> tuple[list[Partition], int]:
    """The nested partitions, finest first, and the place of the result among them."""
    k, levels = result.n_communities, getattr(result, "levels", ())
    finer = [level for level in levels if level.n_communities > k]
    return [*finer, result, *(level for level in levels if level.n_communities < k)], len(finer)


def outline(result: Partition) -> tuple[Outline, np.ndarray]:
    """The tree of the result's levels, and each node's leaf.

    A top level with too many parts is folded along its hierarchy.
    """
    (levels, own), roles = levels_of(result), result._roles
    tree = _Tree(result.sizes.tolist(), roles.tolist(), own, len(levels))
    leaves = result.codes
    for level in reversed(range(own)):
        leaves = tree.split(leaves, levels[level].codes, level)
    tops = np.where(roles == COMMUNITY, np.arange(roles.size), -1)
    for level in range(own + 1, len(levels)):
        tops = tree.join(tops, levels[level - 1].codes, levels[level], level)
    parts = tops[tops >= 0].tolist()
    if len(parts) > MOST_PARTS:
        top = levels[-1]
        if isinstance(top, Detection) and top.has_structure:
            parts = tree.fold(tops, top.hierarchy)
        else:
            parts = tree.fold(tops, Hierarchy(top))
    for role in BACKGROUND, PIECE:
        rest = np.flatnonzero(roles == role).tolist()
        parts += [tree.add(rest, pooled=True, level=_CLOSED)] if parts and rest[1:] else rest
    if len(parts) != 1 or tree.kind[parts[0]] != GROUP:  # One group would be the root already.
        tree.add(parts)
    return tree.outline(), leaves


class _Tree:
    def __init__(self, sizes: list[int], roles: list[str], own: int, n_levels: int) -> None:
        self.size, self.kind, self._n_levels = sizes, roles, n_levels
        self.children: list[list[int]] = [[] for _ in sizes]
        self.pooled, self.level = [False] * len(sizes), [own] * len(sizes)

    def outline(self) -> Outline:
        start, waiting = [0] * len(self.size), [len(self.size) - 1]
        while waiting:
            at = start[item := waiting.pop()]
            for child in self.children[item]:
                start[child], at = at, at + self.size[child]
            waiting += self.children[item]
        return Outline(self.children, self.kind, self.pooled, self.level, self.size, start)

    def add(self, parts: list[int], *, pooled: bool = False, level: int | None = None) -> int:
        """A new item that holds the parts."""
        kind = self.kind[parts[0]] if pooled else GROUP
        size = sum(self.size[part] for part in parts)
        level = self._n_levels if level is None else level
        return self._append(self._few(parts), kind, pooled, level, size)

    def split(self, leaves: np.ndarray, codes: np.ndarray, level: int) -> np.ndarray:
        """Give the leaves the subgroups of a finer level, and return each node's new leaf."""
        sizes = np.bincount(codes)
        items = np.empty(sizes.size, np.int64)
        items[codes] = leaves
        for parent, groups in _gathered(items).items():
            if len(groups) == 1 or self.kind[parent] in (BACKGROUND, PIECE):
                self.level[parent] = level
                continue
            parts = [self._append([], SUBGROUP, False, level, int(sizes[g])) for g in groups]
            items[groups], self.children[parent] = parts, self._few(parts)
        return items[codes]

    def join(self, tops: np.ndarray, codes: np.ndarray, above: Partition, level: int) -> np.ndarray:
        """Given the item of each group of one level, or -1, return those of the level above."""
        parents, joined = np.empty(tops.size, np.int64), np.full(above.n_communities, -1)
        parents[codes] = above.codes
        for parent, groups in _gathered(parents).items():
            joined[parent] = self._holder(tops[groups].tolist(), level)
        return joined

    def fold(self, tops: np.ndarray, hierarchy: Hierarchy) -> list[int]:
        """Group the ``tops`` along their binary hierarchy, up to its most modular level."""
        k = tops.size
        forks, roots = forks_of(hierarchy.merges[: k - hierarchy.most_modular], k)
        n_leaves = [1] * k
        for halves in forks:
            n_leaves.append(sum(n_leaves[half] for half in halves))

        def item(branch: int) -> int:
            if branch < k:
                return int(tops[branch])
            most = 1 if n_leaves[branch] <= MOST_PARTS else n_leaves[branch] // _SHRINKAGE
            parts, waiting = [], [branch]
            while waiting:
                if n_leaves[part := waiting.pop()] <= most:
                    parts.append(item(part))
                else:
                    waiting += forks[part - k]
            return self._holder(parts)

        return [top for top in map(item, roots) if top >= 0]

    def _holder(self, parts: list[int], level: int | None = None) -> int:
        """The one item that holds these, where -1 stands for none."""
        parts = [part for part in parts if part >= 0]
        return self.add(parts, level=level) if parts[1:] else parts[0] if parts else -1

    def _few(self, parts: list[int]) -> list[int]:
        """The parts, largest first, with lone nodes and those past the limit gathered in pools."""
        parts = sorted(parts, key=lambda part: (-self.size[part], part))
        parts.sort(key=lambda part: (self.pooled[part], self.kind[part] in (BACKGROUND, PIECE)))
        pools = [part for part in parts if self.pooled[part]]
        parts = parts[: len(parts) - len(pools)]
        alone = [part for part in parts if self.size[part] == 1]
        if _FEW_ALONE < len(alone) < len(parts):
            parts = [part for part in parts if self.size[part] > 1]
            pools.append(self.add(alone, pooled=True, level=_CLOSED))
        if len(parts) + len(pools) > MOST_PARTS:
            shown = MOST_PARTS - _MOST_POOLS - len(pools)
            parts, rest = parts[:shown], parts[shown:]
            count = min(_MOST_POOLS, -(-len(rest) // MOST_PARTS))
            pools[:0] = [self.add(p.tolist(), pooled=True) for p in np.array_split(rest, count)]
        return parts + pools

    def _append(self, children: list[int], kind: str, pooled: bool, level: int, size: int) -> int:
        self.children.append(children)
        self.kind.append(kind)
        self.pooled.append(pooled)
        self.level.append(level)
        self.size.append(size)
        return len(self.size) - 1


def _gathered(parents: np.ndarray) -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for child, parent in enumerate(parents.tolist()):
        children.setdefault(parent, []).append(child)
    return children
