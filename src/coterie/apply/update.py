"""Keeping a result current as its graph changes."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from coterie.controls.limits import Limits
from coterie.graph.graph import Graph, as_graph
from coterie.graph.labels import locate
from coterie.graph.sums import neighbour_sums
from coterie.io.objects.graphs import is_instance
from coterie.methods.inquiry import Inquiry, Start
from coterie.results.detection import Detection
from coterie.results.identities import NEW
from coterie.results.saving import load
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_whole
from coterie.runtime.progress import Report
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import ThreadPool

# Once this share of the nodes has changed, a fresh search is tried too. It moves many nodes for
# no reason that a user would see, so it must win by a share of the evidence.
_UPHEAVAL, _FRESH_MARGIN = 0.2, 0.005
# Two ways to bend one partition to limits differ far more, and by chance.
_REBENDING_MARGIN = 0.2


def update(
    previous: Any,
    graph: Any,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Detection:
    """Bring a result up to date with a graph whose edges and nodes have changed.

    Only the nodes whose links changed, and the communities around them, are searched again. A
    community keeps the id of the one that it overlaps most, and a new one gets an id that was never
    used. The ``null``, ``k``, ``min_size`` and ``max_size`` of ``previous`` still hold.

    Parameters
    ----------
    previous
        A result, the path of a saved one, or labels by node name. Only a result in memory knows
        its old graph; with the others, every node is revisited.
    graph
        The whole graph as it is now.
    seed, threads, progress
        As in `detect`.

    Examples
    --------
    >>> import networkx as nx
    >>> from coterie import detect
    >>> network = nx.ring_of_cliques(6, 5)
    >>> before = detect(network)
    >>> network.remove_nodes_from(range(5))
    >>> update(before, network).ids.tolist()
    [1, 2, 3, 4, 5]
    """
    seed = check_whole("seed", seed)
    graph = as_graph(graph, threads=threads)
    if isinstance(previous, str | os.PathLike):
        previous = load(previous, graph=graph)
    elif is_instance(previous, "coterie.bayes.posterior", "Posterior"):
        previous = previous.partition
    options = (
        getattr(previous, "options", {}) if getattr(previous, "method", "") == "detect" else {}
    )
    sizes = (options.get(name) for name in ("k", "min_size", "max_size"))
    limits = Limits.of(graph.nodes, *sizes)
    start = Start.of(previous, graph.nodes)
    with running("updating communities", seed, threads, progress) as context:
        changed = _changed_nodes(getattr(previous, "graph", None), graph, context.pool)
        revised = partial(_revised, graph, start._replace(changed=changed), options, context)
        bends = limits.bind and (start.codes != NEW).any()
        inquiry = revised(replace(limits, earlier=start.codes) if bends else limits)
        if bends and changed.mean() > _UPHEAVAL:
            rival = revised(limits)
            if rival.evidence - inquiry.evidence > _REBENDING_MARGIN * abs(rival.evidence):
                inquiry = rival
    ids = start.communities
    if ids.dtype.kind not in "iu" or ids.min(initial=0) < 0:
        ids = np.arange(ids.size)
    next_id = max(getattr(previous, "next_id", None) or 0, int(ids.max(initial=-1)) + 1)
    return inquiry.result(seed, np.append(ids, NEW)[start.codes], next_id)


def _revised(
    graph: Graph, start: Start, options: Mapping[str, Any], context: Context, limits: Limits
) -> Inquiry:
    assert start.changed is not None
    inquiry = Inquiry(graph, options.get("null", "auto"), limits, context)
    known = (start.codes != NEW).any()
    if known:
        inquiry.search(start)
    if not known or start.changed.mean() > _UPHEAVAL:
        inquiry.search(margin=_FRESH_MARGIN * max(inquiry.evidence, 0))
    inquiry.conform()
    return inquiry


def _changed_nodes(old: Graph | None, new: Graph, pool: ThreadPool) -> np.ndarray:
    """Mark the nodes that are new, or whose neighbours or total weight differ."""
    if old is None or isinstance(old.indices, ShardedArray) or not old.n_nodes:
        return np.ones(new.n_nodes, np.bool_)
    # Whole numbers this small add up exactly, in any order.
    tokens = np.random.default_rng(0).integers(1, 2**28, old.n_nodes + 1).astype(np.float64)
    was = np.arange(old.n_nodes)
    if not np.array_equal(old.nodes, new.nodes):
        was = locate(new.nodes, old.nodes)
    before = neighbour_sums(old.indptr, old.indices, tokens[:-1], pool)
    after = neighbour_sums(new.indptr, new.indices, tokens[was], pool)
    return (was < 0) | (before[was] != after) | (old.strengths[was] != new.strengths)
