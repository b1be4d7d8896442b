"""What the Bayesian models settle before they start: k."""

from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.methods.detect import detect
from coterie.multilevel.level import components, lift
from coterie.results.detection import Detection
from coterie.runtime.options import check_enough_nodes, check_whole
from coterie.runtime.progress import Report


def check_k(graph: Graph, k: Any) -> int | None:
    """``k`` as given, if the graph has that many nodes."""
    if not graph.indices.size:
        raise CoterieError("the graph has no edge between two nodes, so there is nothing to fit")
    k = None if k is None else check_whole("k", k, 1)
    check_enough_nodes(graph.n_nodes, k)
    return k


def unweighted(graph: Graph) -> Graph:
    """The graph as the models see it. Weights must not reach them through `detect` either."""
    return Graph(graph, weight=None) if graph.weighted else graph


def k_from_detect(
    graph: Graph, seed: int, threads: int | None, report: Report
) -> tuple[int, Detection, str]:
    """The number of communities that `detect` finds, its result, and a remark that says so.

    A small component that `detect` merely stands apart, such as a lone node, does not count.
    """
    found = detect(unweighted(graph), seed=seed, threads=threads, progress=report)
    k = found.n_communities
    if k > 1:
        component, _ = components(graph.indptr, graph.indices)
        sizes = np.bincount(component)
        home = lift(component, found.labels, k)
        whole = found.sizes == sizes[home]
        small = found.sizes < max(3, found.sizes[0] / 20)
        k = max(1, k - int(np.count_nonzero(whole & small)))
    return k, found, f"k = {k:,} comes from detect; --k or k= sets it."
