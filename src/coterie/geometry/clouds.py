"""The clouds of a neighbour graph: its slices, merged until gaps part what is left."""

import numpy as np

from coterie.geometry.gaps import Groups
from coterie.geometry.slices import slice_up
from coterie.geometry.space import Clouds, Division, without_weights
from coterie.graph.graph import Graph
from coterie.multilevel.level import connected_pieces, lift
from coterie.runtime.context import Context

# Each coarser level keeps only the valleys of over such a depth.
_COARSER_DEPTHS = 0.9, 0.99


class NeighbourSpace:
    """A space that is known only by who is near whom."""

    def __init__(self, neighbours: Graph, context: Context) -> None:
        self.neighbours, self._context = without_weights(neighbours), context
        self._slices = slice_up(neighbours, context)

    def search(self) -> Clouds:
        groups = Groups(self._slices, self._context)
        slices, clouds = groups.merge_without_gaps()
        levels = [slices, clouds] if slices.n_cuts else [clouds]
        chosen = len(levels) - 1
        for depth in _COARSER_DEPTHS:
            if groups.merge_shallow(depth) and (coarser := groups.division()).evidence > 0:
                levels.append(coarser)
        groups.merge_all()
        return Clouds(levels, chosen, np.array(groups.merges, np.int64).reshape(-1, 2))

    def judge(self, labels: np.ndarray) -> Division:
        slices, rows = self._slices, (self.neighbours.indptr, self.neighbours.indices)
        pairs = np.unique(
            labels.astype(np.int64) * slices.n_slices + slices.labels, return_inverse=True
        )
        parts, count = connected_pieces(*rows, pairs[1].astype(np.int32), pairs[0].size)
        groups = Groups(slices._replace(labels=parts, n_slices=count), self._context)
        groups.merge_by(lift(labels, parts, count))
        return groups.merge_without_gaps()[0]._replace(labels=labels)
