"""Cut profiles: how many links must be cut at each place on the way from one group to another.

Within one cloud the profile rises and falls once. Between two clouds it has a valley.
"""

from typing import NamedTuple

import numpy as np

from coterie.kernels import profiles as kernels
from coterie.multilevel.level import Level, sort_by_group

# A profile goes this many times the smaller group's size into the larger, which bounds its cost.
_REACH = 3


class Valley(NamedTuple):
    """The links cut at the lowest place between two groups, and at the lower peak beside it."""

    floor: float
    peak: float


class Profiler:
    """Takes profiles on one level, whose nodes lie in ``slices`` that make up the groups."""

    def __init__(self, level: Level, slices: np.ndarray, n_slices: int) -> None:
        self._level, self._slices = level, slices
        self._members, self._starts = sort_by_group(slices, n_slices)
        self.sizes = np.diff(self._starts)
        room, entries = level.n_nodes + 2, level.indices.size
        self._band = np.zeros(room, np.int32), np.empty(room, np.int32), np.empty(room)
        self._rows = (
            np.empty(room, np.int64),
            np.empty(entries, np.int32),
            np.empty(entries, np.float32),
        )

    def valley(self, group_of: np.ndarray, parts: list[int], large: int) -> Valley | None:
        """The valley from the group with the slices ``parts`` to ``large``, if the two touch."""
        level, starts = self._level, self._starts
        members = np.concatenate([self._members[starts[one] : starts[one + 1]] for one in parts])
        count = kernels.find_border(
            level.indptr, level.indices, self._slices, group_of, members, large, *self._band
        )
        if count == 1:
            return None
        cuts, size = self._cuts(group_of, group_of[parts[0]], large, _REACH * members.size, count)
        peaks = np.minimum(np.maximum.accumulate(cuts), np.maximum.accumulate(cuts[::-1])[::-1])
        near = slice((size - 1) // 2, size + size // 2)
        lowest = near.start + np.argmax(np.sqrt(peaks[near]) - np.sqrt(cuts[near]))
        return Valley(cuts[lowest], peaks[lowest])

    def width(self, group_of: np.ndarray, parts: list[int]) -> float:
        """The peak of the profile through one group, from any of its nodes."""
        first = self._members[self._starts[max(parts, key=self.sizes.__getitem__)]]
        place, band, depth = self._band
        place[first], band[1], depth[1] = 1, first, -1
        return self._cuts(group_of, group_of[parts[0]], -1, 0, 2)[0].max()

    def _cuts(
        self, group_of: np.ndarray, small: int, large: int, room: int, count: int
    ) -> tuple[np.ndarray, int]:
        """The profile across a band that has been started, and its nodes on the smaller side."""
        level = self._level
        count = kernels.widen_band(
            *(level.indptr, level.indices, level.channels[0], self._slices, group_of),
            *(int(small), large, room, count, *self._band, *self._rows),
        )
        depth, cuts = self._band[2][:count], np.empty(count)
        size = int(np.count_nonzero(depth < 0))
        # A search has led the border through chance holes, and smoothing takes it out of them.
        kernels.smooth(*self._rows, depth, cuts, max(int(-depth.min()) // 2, 1))
        order = 1 + depth[1:].argsort(kind="stable")
        kernels.sweep_cuts(*self._rows, order, np.zeros(count, np.int8), cuts)
        return np.maximum(cuts[:-1], 0), size
