"""What the Bayesian models settle before they start: k and the prior."""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph import Graph
from coterie.options import check_number, check_whole
from coterie.progress import Report
from coterie.search.multilevel.level import components, lift

if TYPE_CHECKING:
    from coterie.results.detection import Detection


def check_k(graph: Graph, k: Any) -> int | None:
    """``k`` as given, if the graph has that many nodes."""
    if not graph.indices.size:
        raise CoterieError("the graph has no edge between two nodes, so there is nothing to fit")
    if k is not None and check_whole("k", k, 1) > graph.n_nodes:
        raise CoterieError(f"k is {k:,}, but the graph has only {graph.n_nodes:,} nodes")
    return None if k is None else int(k)


def check_alpha(alpha: Any) -> float:
    """The parameter of a Dirichlet prior."""
    return check_number("alpha", alpha, 1e-3, 1e6)


def k_from_detect(
    graph: Graph, seed: int, threads: int | None, report: Report
) -> tuple[int, "Detection", str]:
    """The number of communities that `detect` finds, its result, and a remark that says so.

    A small component that `detect` merely stands apart, such as a lone node, does not count.
    """
    from coterie.methods.detect import detect

    found = detect(graph, seed=seed, threads=threads, progress=report)
    k = found.n_communities
    if k > 1:
        component, _ = components(graph.indptr, graph.indices)
        sizes = np.bincount(component)
        home = lift(component, found.labels, k)
        whole = found.sizes == sizes[home]
        small = found.sizes < max(3, found.sizes[0] / 20)
        k = max(1, k - int(np.count_nonzero(whole & small)))
    return k, found, f"k = {k:,} comes from detect; --k or k= sets it."
