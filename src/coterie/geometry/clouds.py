"""The clouds of a neighbour graph: its slices, merged until gaps part what is left."""

import numpy as np

from coterie.geometry.gaps import Groups
from coterie.geometry.slices import slice_up
from coterie.geometry.space import Clouds, Division, without_weights
from coterie.graph.graph import Graph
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
        slices = self._slices
        pairs = labels.astype(np.int64) * slices.n_slices + slices.labels
        pairs, parts = np.unique(pairs, return_inverse=True)
        divided = slices._replace(labels=parts.astype(np.int32), n_slices=pairs.size)
        groups = Groups(divided, self._context)
        groups.merge_by(pairs // slices.n_slices)
        division = groups.merge_without_gaps()[0]
        own = np.full(labels.max() + 1, np.nan)
        np.fmax.at(own, labels, division.own_evidence)  # A stray shares that of its group.
        return division._replace(labels=labels, own_evidence=own[labels])
