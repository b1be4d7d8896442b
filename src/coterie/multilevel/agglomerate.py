"""The order in which communities merge into coarser ones."""

from coterie.multilevel.clusters import Clusters, link_volumes
from coterie.multilevel.leiden import optimize
from coterie.multilevel.level import Level
from coterie.runtime.context import Context

# Finding the cheapest merge reads every link, so it waits until few clusters are left.
_FEW = 100


def agglomerate(level: Level, clusters: Clusters, context: Context, fewest: int = 1) -> int:
    """Merge the level's clusters down to ``fewest``, by way of the most modular groups.

    Returns how many clusters there were on reaching those groups.
    """
    volume = link_volumes(level)
    plain = level.plain(level.channels[-1], volume)
    clusters.merge_smallest_first(fewest, bounds=optimize(plain, 1 / volume.sum(), context))
    most_modular = clusters.count
    clusters.merge_smallest_first(max(fewest, clusters.count - clusters.n_linked() + _FEW))
    clusters.merge_cheapest_first(fewest)
    return most_modular
