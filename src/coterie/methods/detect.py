"""The default method: the partition with the most evidence."""

from typing import Any

import numpy as np

from coterie.detection import Detection, Finding
from coterie.evidence import base_level
from coterie.graph import Graph, as_graph
from coterie.kernels.evidence import BACKGROUND
from coterie.methods.options import check_choice, check_whole
from coterie.methods.running import running
from coterie.progress import Report
from coterie.ranks import adjusted_ranks, some_nodes_are_busier
from coterie.search.contest import Contest, Outcome
from coterie.search.level import components, subgraph
from coterie.search.moves import Mover

# Under 8 nodes a component is too small to hold evidence for a split. Up to 30, it is still small
# beside one that is ten times its size.
_SMALL_COMPONENT = 8, 30
_DWARFED = 10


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
        component, count = components(graph.indptr, graph.indices)
        sizes = np.bincount(component, minlength=1)
        finding, null = _search(graph, component, _worth_searching(sizes), options["null"], mover)
        dwarfs = sizes * _DWARFED < sizes.max()
        if finding and dwarfs.sum() == count - 1 > 0 and _count(finding.groups) == count:
            # Only minor components were told apart, which is no structure.
            finding, null = _search(graph, component, ~dwarfs, options["null"], mover)
    return Detection(graph, component, finding, null, options, seed)


def _search(
    graph: Graph, component: np.ndarray, chosen: np.ndarray, null: str, mover: Mover
) -> tuple[Finding | None, str]:
    """Search the chosen components together, and say under which null."""
    searched = chosen.take(component)
    if np.count_nonzero(searched) <= 2:
        return None, "degree" if null == "degree" else "uniform"
    rows = subgraph(graph.indptr, graph.indices, graph.weights, searched, mover.team)
    base = base_level(*rows)
    contest = Contest(base, null, mover)
    outcome = contest.run()
    if len(base.channels) > 1 and rows[2] is not None:
        labels = np.zeros(base.n_nodes, np.int32)
        if outcome and outcome.evidence > 0:
            labels = outcome.summit.grouping.labels
        # As with counts of messages: busy nodes would pass for a community, and hide real ones.
        if some_nodes_are_busier(base.indptr, base.indices, base.channels[1], labels):
            base.channels[1][:] = adjusted_ranks(base.indptr, base.indices, rows[2])
            contest = Contest(base, null, mover)
            outcome = contest.run()
    return outcome and _tidy(outcome, searched, component), contest.null


def _count(groups: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(groups)))


def _worth_searching(sizes: np.ndarray) -> np.ndarray:
    """Mark all but the small components, which neither cost nor earn evidence."""
    large = sizes >= np.clip(sizes.max() / _DWARFED, *_SMALL_COMPONENT)
    large[sizes.argmax()] = True
    return large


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
