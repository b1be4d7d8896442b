"""From a network to its communities: the search, and then the sum where that leaves doubt."""

import numpy as np

from coterie.graph.sums import inner_and_outer
from coterie.inference.marginal import sum_over_partitions
from coterie.inference.sampler import Sampler
from coterie.models.network import Network
from coterie.optimize.schedule import Schedule
from coterie.optimize.search import Search
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray

# A node is loosely held by so few links in its group, if it has any out of it.
_FEW_LINKS = 2
# The sweeps if all nodes were, at full effort; and the fewest that gain anything.
_SWEEPS, _FEWEST_SWEEPS = 30, 4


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
    if isinstance(network.graph.indices, ShardedArray):
        return search, None
    if labels is None and not search.doubt:
        _free_pairs(search)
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


def _free_pairs(search: Search) -> None:
    """Sample the loosely held nodes, two of which can hold each other in a wrong group."""
    best, base = search.best, search.selection.base
    if (most := _SWEEPS * search.schedule.effort) < _FEWEST_SWEEPS:
        return
    inner, outer = inner_and_outer(base.indptr, base.indices, base.channels[0], best.labels)
    nodes = np.flatnonzero((inner <= _FEW_LINKS) & (outer > 0))
    if (sweeps := int(most * nodes.size / base.n_nodes)) < _FEWEST_SWEEPS:
        return
    sampler, labels = Sampler(best.model, best.labels, search.context), best.labels.copy()
    sampler.nodes = nodes.astype(np.int32)
    sampler.record(sweeps)
    labels[nodes] = sampler.likeliest()[nodes]
    search.offer_near(labels, labels != best.labels)
