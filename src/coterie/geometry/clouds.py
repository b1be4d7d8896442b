"""The clouds of a neighbour graph: its slices, merged until gaps part what is left."""

from functools import cached_property

import numpy as np

from coterie.geometry.gaps import Groups
from coterie.geometry.slices import slice_up
from coterie.geometry.space import Division, Space
from coterie.graph.graph import Graph
from coterie.multilevel.level import connected_pieces, lift
from coterie.runtime.context import Context

# Each coarser level keeps only the valleys of over such a depth.
_COARSER_DEPTHS = 0.9, 0.99


class NeighbourSpace(Space):
    """A space that is known only by who is near whom."""

    def __init__(self, neighbours: Graph, context: Context) -> None:
        self.neighbours, self._context = neighbours, context
        self._slices = slice_up(neighbours, context)

    def search(self) -> tuple[Division, list[Division]]:
        groups, slices, clouds = self._merged
        levels = [slices, clouds] if slices.n_cuts else [clouds]
        for depth in _COARSER_DEPTHS:
            before = groups.count
            groups.merge_shallow(depth)
            if groups.count < before and (coarser := groups.division()).evidence > 0:
                levels.append(coarser)
        return clouds, levels

    def judge(self, labels: np.ndarray) -> Division:
        slices, rows = self._slices, (self.neighbours.indptr, self.neighbours.indices)
        pairs = np.unique(
            labels.astype(np.int64) * slices.count + slices.labels, return_inverse=True
        )
        parts, count = connected_pieces(*rows, pairs[1].astype(np.int32), pairs[0].size)
        groups = Groups(slices._replace(labels=parts, count=count), self._context)
        groups.merge_by(lift(labels, parts, count))
        return groups.merge_without_gaps()[0]._replace(labels=labels)

    def merge_order(self) -> tuple[np.ndarray, list[tuple[int, int]]]:
        groups = self._merged[0]
        groups.merge_weakest_first()
        return self._slices.labels, groups.merges

    @cached_property
    def _merged(self) -> tuple[Groups, Division, Division]:
        groups = Groups(self._slices, self._context)
        return groups, *groups.merge_without_gaps()
