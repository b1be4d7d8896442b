"""Keeping a result current as its graph changes."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from coterie.apply.same_kind import check_same_kind, read_like
from coterie.controls.conform import Conformer
from coterie.controls.limits import Limits
from coterie.errors import CoterieError
from coterie.geometry.choice import GEOMETRIC, NULLS, space_of
from coterie.graph.graph import Graph, as_graph, check_on_one_machine
from coterie.graph.kinds import kinds_of
from coterie.graph.labels import locate
from coterie.graph.sums import neighbour_sums, row_sums
from coterie.io.edges import Edges
from coterie.methods.clouds import find_clouds
from coterie.methods.finding import Start, bend, detection, find
from coterie.models.network import Network
from coterie.multilevel.level import components
from coterie.results.detection import Detection, Finding
from coterie.results.identities import NEW
from coterie.results.saving import load, named_like
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_choice, check_whole
from coterie.runtime.progress import Report
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import ThreadPool, thread_limit

# Once updates have changed this share of the nodes, a fresh search is tried too. It moves many for
# no reason that a user would see, so it must win by a share of the evidence.
_DRIFT, _FRESH_MARGIN = 0.2, 0.005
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
    used. The ``null``, ``k``, ``min_size`` and ``max_size`` of ``previous`` still hold. The result
    of another method than `detect` is refused.

    Parameters
    ----------
    previous
        A result, the path of a saved one, or labels by node name. Only a result in memory knows
        its old graph; with the others, every node is revisited.
    graph
        The whole graph as it is now. Unless it is a `Graph`, it is read with the sides, direction
        and layers of the earlier result. A graph that differs in these is refused.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Detection
        The communities of the graph as it is now.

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
    is_file = isinstance(previous, str | os.PathLike)
    previous = load(previous) if is_file else getattr(previous, "partition", previous)
    options = _options_of(previous)
    check_on_one_machine(graph)
    if not isinstance(graph, Graph | Edges):
        with thread_limit(threads):
            graph = read_like(previous, partial(Graph, graph))
    graph = as_graph(graph, threads=threads)
    check_same_kind(previous, graph)
    previous = named_like(previous, graph) if is_file else previous
    null = check_choice("null", options.get("null", "auto"), NULLS)
    if null == "uniform" and kinds_of(graph):  # as when the data gains its first enemies
        null = "auto"
    sizes = options.get("min_size"), options.get("max_size")
    start = Start.of(previous, graph)
    k = _k_of_cut(options["cut"], graph, start) if "cut" in options else options.get("k")
    limits = Limits.of(graph, k, *sizes)
    with running("updating communities", seed, threads, progress) as context:
        changed = _changed_nodes(getattr(previous, "graph", None), graph, context.pool)
        drift = getattr(previous, "drift", 0.0) + int(changed.sum()) / max(changed.size, 1)
        start = start._replace(changed=changed)
        # A graph that has lost some of its nodes may no longer show what it is.
        was_geometric = getattr(previous, "null", None) == GEOMETRIC
        if placed := space_of(graph, GEOMETRIC if was_geometric else null, context):
            found = find_clouds(*placed, limits, context)
            if limits.bind and (start.codes != NEW).any():
                earlier = replace(limits, earlier=start.codes, changed=changed)
                found = _better(find_clouds(*placed, earlier, context), found, _REBENDING_MARGIN)
        else:
            network = Network(graph, null, context.pool)
            found = _revised(network, start, limits, drift > _DRIFT, context)
    ids = start.communities
    if ids.dtype.kind not in "iu" or ids.min(initial=0) < 0:
        ids = np.arange(ids.size)
    next_id = max(getattr(previous, "next_id", None) or 0, int(ids.max(initial=-1)) + 1)
    found = found._replace(drift=0.0 if drift > _DRIFT else drift, threads=threads)
    old_ids = np.append(ids, NEW)[start.codes]
    return detection(graph, found, {"null": null}, limits, seed, old_ids, next_id)


def _options_of(previous: Any) -> Mapping[str, Any]:
    method = getattr(previous, "method", None)
    if method not in (None, "detect"):
        raise CoterieError(
            f"update keeps the results of detect current, and this one is of {method}. Run that "
            "method again on the new graph or, to go on with detect, pass only the labels "
            "(result.to_dict(), or a CSV file)"
        )
    return getattr(previous, "options", {}) if method else {}


def _k_of_cut(cut: int, graph: Graph, start: Start) -> int:
    """A cut counts the groups of tiny components, and ``k`` does not."""
    component, _ = components(graph.indptr, graph.indices)
    if not component.size:
        return cut
    apart = Limits.of(graph, cut).set_apart(component)[component]
    strays = np.setdiff1d(start.codes[apart], np.append(start.codes[~apart], NEW))
    return max(cut - strays.size, 1)


def _revised(
    network: Network, start: Start, limits: Limits, afresh: bool, context: Context
) -> Finding:
    """Mend the earlier communities; with ``afresh``, a new search may beat them."""
    known = (start.codes != NEW).any()
    conformer = Conformer(network, limits) if limits.bind else None
    found = find(network, context, start if known else None)
    if known and afresh:
        found = _better(found, find(network, context), _FRESH_MARGIN)
    if conformer is None:
        return found
    if not known:
        return bend(found, network, conformer, context)
    earlier = replace(limits, earlier=start.codes, changed=start.changed)
    mended = bend(found, network, Conformer(network, earlier), context)
    if not afresh:
        return mended
    return _better(mended, bend(found, network, conformer, context), _REBENDING_MARGIN)


def _better(kept: Finding, rival: Finding, margin: float) -> Finding:
    return rival if rival.evidence - kept.evidence > margin * abs(rival.evidence) else kept


def _changed_nodes(old: Graph | None, new: Graph, pool: ThreadPool) -> np.ndarray:
    """Mark the nodes that are new, or whose neighbours, total weight or kinds of tie differ."""
    if old is None or isinstance(old.indices, ShardedArray) or not old.n_nodes:
        return np.ones(new.n_nodes, np.bool_)
    # Whole numbers this small add up exactly, in any order.
    tokens = np.random.default_rng(0).integers(1, 2**28, old.n_nodes + 1).astype(np.float64)
    was = np.arange(old.n_nodes)
    if not np.array_equal(old.nodes, new.nodes):
        was = locate(new.nodes, old.nodes)
    before = neighbour_sums(old.indptr, old.indices, tokens[:-1], pool)
    after = neighbour_sums(new.indptr, new.indices, tokens[was], pool)
    changed = (was < 0) | (before[was] != after) | (old.strengths[was] != new.strengths)
    earlier, later = _relation_sums(old, tokens[:-1]), _relation_sums(new, tokens[was])
    for key in earlier.keys() | later.keys():
        changed |= earlier.get(key, np.zeros(old.n_nodes))[was] != later.get(key, 0)
    return changed


def _relation_sums(graph: Graph, tokens: np.ndarray) -> dict[tuple[Any, int], np.ndarray]:
    """For each layer and sign, each node's sum of the tokens of those that it has a tie to."""
    return {
        (relation.layer, relation.sign): row_sums(
            graph.indptr, tokens[graph.indices] * (relation.weights > 0)
        )
        for relation in graph.relations
    }
