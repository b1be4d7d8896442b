"""Nested levels above and below a partition. See docs/evidence.md.

Each comes as labels for the graph's nodes, with the evidence that it adds to the level before.
"""

import math
from collections.abc import Iterator

import numpy as np

from coterie.graph.crosstab import heirs
from coterie.graph.graph import Graph
from coterie.graph.sums import row_sums
from coterie.inference.estimate import best_partition
from coterie.inference.judging import judge
from coterie.kernels.statistics import BACKGROUND
from coterie.models.counts import Counts, multigraph_model
from coterie.models.network import Network, friend_level
from coterie.models.selection import STRONG_EVIDENCE, Fit, ModelSelection
from coterie.multilevel.blocks import subgraph
from coterie.multilevel.level import Level, aggregate, connected_pieces, identity, renumber
from coterie.optimize.nonbacktracking import leading_vector
from coterie.optimize.schedule import Schedule
from coterie.optimize.search import Search
from coterie.runtime.context import Context, running
from coterie.runtime.sharding import ShardedArray

Nested = tuple[np.ndarray, float]

# Each community costs a search, so a finer level is sought in this many of the largest, and only if
# they hold this share of the nodes.
_MOST_PARENTS, _COVERED = 128, 0.95
# It is sought in all of those only if most of a sample of this many have one.
_SAMPLE = 5


def coarser_levels(
    graph: Graph,
    groups: np.ndarray,
    unconstrained: np.ndarray | None,
    seed: int,
    threads: int | None,
) -> Iterator[Nested]:
    """The communities of the links between groups, and so on up.

    If limits have cut up the communities ``unconstrained``, the first level joins the parts again.
    """
    groups, count = groups.astype(np.int32), int(groups.max()) + 1
    with running("finding levels", seed, threads, False) as context:
        level = aggregate(friend_level(graph), groups, count, context.pool)
        if unconstrained is not None:
            homes = heirs(groups, unconstrained, count).astype(np.int32)
            parent, n_parents = connected_pieces(
                level.indptr, level.indices, homes, homes.max() + 1
            )
            fit = None
            if n_parents < count:
                network = Network(graph, "auto", context.pool)
                fit = judge(network, parent[groups][network.searched] + 1, context)
            if fit and fit.evidence > 0:
                groups, level = parent[groups], aggregate(level, parent, n_parents, context.pool)
                yield groups, fit.evidence
        while found := _groups_of_groups(level, context):
            parent, evidence = found
            n_parents = renumber(parent, int(parent.max()) + 1)
            groups, level = parent[groups], aggregate(level, parent, n_parents, context.pool)
            yield groups, evidence


def _groups_of_groups(level: Level, context: Context) -> Nested | None:
    """Search a level's links as a multigraph. A node that joins no community stays alone."""
    counts = level.channels[0]
    linked = row_sums(level.indptr, counts) > 0.5
    if np.count_nonzero(linked) < 4 or isinstance(level.indices, ShardedArray):
        return None
    indptr, indices, weights = subgraph(level.indptr, level.indices, counts, linked, context.pool)
    assert weights is not None
    model = multigraph_model(indptr, indices, [Counts(weights)])
    search = Search(ModelSelection(model.base, "degree", model.terms), context)
    search.run()
    if not search.doubt:  # The level is small beside the graph, so it can afford every start.
        search.restart()
    fit = search.best
    if fit.evidence < STRONG_EVIDENCE:
        return None
    parent = identity(level.n_nodes) + len(fit.groups)
    parent[linked] = np.where(fit.labels == BACKGROUND, parent[linked], fit.labels)
    return parent, fit.evidence


def finer_levels(
    graph: Graph, groups: np.ndarray, loose: np.ndarray, seed: int, threads: int | None
) -> Iterator[Nested]:
    """The communities within each community, as a network of its own, and so on down."""
    if isinstance(graph.indices, ShardedArray):
        return
    with running("finding levels", seed, threads, False) as context:
        while found := _groups_within(graph, groups, ~loose, context):
            yield found
            groups = found[0]


def _groups_within(
    graph: Graph, groups: np.ndarray, members: np.ndarray, context: Context
) -> Nested | None:
    sizes = np.bincount(groups[members])
    parents = np.argsort(-sizes, kind="stable")[: min(_MOST_PARENTS, np.count_nonzero(sizes))]
    if not parents.size or sizes[parents].sum() < _COVERED * sizes.sum():
        return None
    # The sample is the communities of evenly spaced members, with the largest communities first.
    sample = np.cumsum(sizes[parents]).searchsorted(
        (np.arange(_SAMPLE) + 0.5) / _SAMPLE * sizes.sum()
    )
    least = STRONG_EVIDENCE + math.log(parents.size)
    splits: dict[int, Fit | None] = {}

    def split(parent: int) -> Fit | None:
        if parent not in splits:
            fit = _within(graph, groups == parent, context)
            splits[parent] = fit if fit and fit.evidence > least else None
        return splits[parent]

    misses = 0
    for place in sample[::-1]:
        misses += split(parents[place]) is None
        if misses > _SAMPLE // 2:
            return None
    finer, evidence = groups.astype(np.int32), 0.0
    for parent in parents:
        if fit := split(parent):
            finer[groups == parent] = finer.max() + 1 + fit.labels
            evidence += fit.evidence - math.log(parents.size)
    return connected_pieces(graph.indptr, graph.indices, finer, finer.max() + 1)[0], evidence


def _within(graph: Graph, members: np.ndarray, context: Context) -> Fit | None:
    network = Network(graph, "auto", context.pool, members)
    if not network.can_split:
        return None
    # Most communities are noise within, and this shows it for a fraction of a search.
    _, has_pattern = leading_vector(network.base, np.zeros(network.base.n_nodes, np.int32), context)
    if not has_pattern[0]:
        return None
    # The parts of a large graph get its effort, not that of small graphs, as there are many.
    return best_partition(
        network, context, schedule=Schedule.for_edges(graph.indices.size / 2)
    ).best
