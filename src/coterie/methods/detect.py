"""The default method: the partition with the most evidence."""

from typing import Any

import numpy as np

from coterie.detection import Detection, Finding
from coterie.graph import as_graph
from coterie.kernels.evidence import BACKGROUND
from coterie.methods.options import check_choice, check_whole
from coterie.methods.running import running
from coterie.progress import Report
from coterie.search.contest import NULLS, Contest, Outcome
from coterie.search.moves import Mover
from coterie.subject import Subject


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
    options = {"null": check_choice("null", null, NULLS)}
    seed = check_whole("seed", seed)
    graph = as_graph(graph)
    with running("finding communities", seed, threads, progress) as mover:
        subject = Subject(graph, mover.team)
        finding, found_null = _search(subject, null, mover)
        unsplit = finding and np.count_nonzero(np.bincount(finding.groups)) == subject.sizes.size
        if unsplit and subject.drop_minor_components():  # Telling those apart is no structure.
            finding, found_null = _search(subject, null, mover)
    return Detection(graph, subject.component, finding, found_null, options, seed)


def _search(subject: Subject, null: str, mover: Mover) -> tuple[Finding | None, str]:
    """The best split, if there is any, and the null that it was measured against."""
    if subject.base.n_nodes <= 2:
        return None, "degree" if null == "degree" else "uniform"
    contest = Contest(subject.base, null, mover)
    outcome = contest.run()
    labels = np.zeros(subject.base.n_nodes, np.int32)
    if outcome and outcome.evidence > 0:
        labels = outcome.summit.grouping.labels
    if subject.discount_busy_nodes(labels):
        contest = Contest(subject.base, null, mover)
        outcome = contest.run()
    return outcome and _tidy(outcome, subject.searched, subject.component), contest.null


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
