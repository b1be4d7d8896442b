"""The order in which communities merge into coarser ones."""

from collections.abc import Sequence

import numpy as np

from coterie.multilevel.clusters import Clusters, link_volumes
from coterie.multilevel.leiden import optimize
from coterie.multilevel.level import Level
from coterie.runtime.context import Context

# Finding the cheapest merge reads every link, so it waits until few clusters are left.
_FEW = 100


def agglomerate(
    level: Level,
    clusters: Clusters,
    context: Context,
    fewest: int = 1,
    waypoints: Sequence[np.ndarray] = (),
) -> None:
    """Merge the level's clusters down to ``fewest``, by way of the most modular groups.

    ``waypoints`` are ever coarser labels for the level's nodes, each reached on the way.
    """
    volume = link_volumes(level)
    modular = optimize(level.plain(level.channels[-1], volume), 1 / volume.sum(), context)
    for bounds in (*waypoints, np.zeros_like(modular)):
        clusters.merge_smallest_first(fewest, bounds=bounds * np.int64(level.n_nodes) + modular)
        many = clusters.count - clusters.n_linked() + _FEW
        clusters.merge_smallest_first(max(fewest, many), bounds=bounds)
        clusters.merge_cheapest_first(fewest, bounds)
