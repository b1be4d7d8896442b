"""From a network to its communities: the search, and then the sum where that leaves doubt."""

import numpy as np

from coterie.inference.marginal import sum_over_partitions
from coterie.models.network import Network
from coterie.optimize.schedule import Schedule
from coterie.optimize.search import Search
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray


def estimate(
    network: Network,
    context: Context,
    labels: np.ndarray | None = None,
    active: np.ndarray | None = None,
    schedule: Schedule | None = None,
) -> tuple[Search, np.ndarray | None]:
    """The finished search, and the nodes' confidence if sampling has given it.

    ``labels`` and ``active`` are as in `Search.run`.
    """
    search = best_partition(network, context, labels, active, schedule)
    if isinstance(network.base.indices, ShardedArray):
        return search, None
    return search, sum_over_partitions(search, labels)


def best_partition(
    network: Network,
    context: Context,
    labels: np.ndarray | None = None,
    active: np.ndarray | None = None,
    schedule: Schedule | None = None,
) -> Search:
    """Search, and again if the communities found show that the weights need correcting."""
    if labels is not None:
        network.correct_for_strength(labels)
    search = Search(network.selection(), context, schedule)
    best = search.run(labels, active)
    if network.correct_for_strength(best.labels * (best.evidence > 0)):
        # On a large graph, clear communities are a good enough start under the new ranks.
        kept = not (search.doubt or search.schedule.thorough)
        search = Search(network.selection(), context, schedule)
        search.run(best.labels if kept else labels, active)
    return search
