"""The default method: the partition with the most evidence."""

from typing import Any

import numpy as np

from coterie.detection import Detection, Finding
from coterie.evidence import base_level
from coterie.graph import as_graph
from coterie.kernels.evidence import BACKGROUND
from coterie.methods.options import check_choice, check_whole
from coterie.methods.running import running
from coterie.progress import Report
from coterie.search.contest import Contest, Outcome
from coterie.search.level import components, subgraph

# A smaller component is too small to hold evidence for a split.
_SMALLEST_SEARCHED = 8


def detect(
    graph: Any,
    *,
    null: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Detection:
    """Find the communities of a graph, and the evidence that they are more than chance.

    Each community links at a rate of its own, above the rate between communities. The result is
    the partition found that best predicts the graph once the cost of stating it is paid; if none
    beats a random graph, each component stays whole. Weights count by their ranks, and self-loops
    not at all. Time and memory are close to linear in the edges.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    null
        What a random graph keeps of this one: each node's degree (``"degree"``), or only the number
        of edges (``"uniform"``). ``"auto"`` takes whichever describes the graph more briefly.
    seed
        Sets the order of the search. The same seed gives the same labels at any thread count.
    threads
        The most threads to use; by default, one for each core.
    progress
        True for a bar in a terminal, or a function of ``(stage, fraction)``.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> detect(ring_of_cliques(30, 5).graph)
    <Detection: 150 nodes in 30 communities>
    """
    options = {"null": check_choice("null", null, ("auto", "degree", "uniform"))}
    seed = check_whole("seed", seed)
    graph = as_graph(graph)
    with running("finding communities", seed, threads, progress) as mover:
        component, _ = components(graph.indptr, graph.indices)
        searched = _worth_searching(component)
        finding, null = None, "degree" if null == "degree" else "uniform"
        if np.count_nonzero(searched) > 2:
            rows = graph.indptr, graph.indices, graph.weights
            base = base_level(*subgraph(*rows, searched, mover.team))
            contest = Contest(base, options["null"], mover)
            if outcome := contest.run():
                finding = _tidy(outcome, searched, component)
            null = contest.null
    return Detection(graph, component, finding, null, options, seed)


def _worth_searching(component: np.ndarray) -> np.ndarray:
    """Mark the nodes outside small components, which neither cost nor earn evidence."""
    sizes = np.bincount(component, minlength=1)
    large = sizes >= _SMALLEST_SEARCHED
    large[sizes.argmax()] = True
    return large[component]


def _tidy(outcome: Outcome, searched: np.ndarray, component: np.ndarray) -> Finding:
    """Put the small components back, and stand apart those that lie wholly in the background."""
    grouping = outcome.summit.grouping
    groups = component + grouping.n_labels
    groups[searched] = grouping.labels
    loose = np.flatnonzero(groups == BACKGROUND)
    if not loose.size:
        return Finding(*outcome, searched, groups, None)
    loose_nodes = np.bincount(component[loose], minlength=component.max() + 1)
    apart = loose_nodes == np.bincount(component)
    if not loose_nodes[~apart].any():
        apart[loose_nodes.argmax()] = False
    groups = np.where(apart[component], component + grouping.n_labels, groups)
    return Finding(*outcome, searched, groups, int(np.argmax(groups == BACKGROUND)))
