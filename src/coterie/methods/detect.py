"""The default method: the partition with the most evidence."""

from typing import Any

from coterie.controls.conform import Conformer
from coterie.controls.limits import Limits
from coterie.geometry.choice import NULLS, check_null, space_of
from coterie.graph.graph import Graph, as_graph
from coterie.methods.clouds import find_clouds
from coterie.methods.finding import Start, bend, detection, find
from coterie.models.network import Network
from coterie.results.detection import Detection, Finding
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_choice, check_whole
from coterie.runtime.progress import Report


def detect(
    graph: Any,
    *,
    k: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    initial: Any = None,
    fixed: Any = None,
    null: str = "auto",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Detection:
    """Find the communities of a graph, and the evidence that they are more than chance.

    Each community links at a rate of its own, above the rate between communities. The result is
    the partition found that best predicts the graph once the cost of stating it is paid, with
    unsure nodes in their likeliest community. If nothing beats a random graph, each component stays
    whole. Weights count by their ranks, and self-loops not at all. Time and memory are close to
    linear in the edges.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    k, min_size, max_size
        An exact number of communities, and limits on their nodes. The result is bent to these and
        refined within them, and its evidence is then that of the bent partition. Stray nodes and
        tiny components stand apart, uncounted.
    initial
        Labels to start from, such as an earlier result. They may lack nodes, or have others.
    fixed
        A dict from node to the id of the community that it must be in or, with ``initial``, the
        nodes that must keep their community.
    null
        What a random graph keeps of this one: each node's degree (``"degree"``), or only the number
        of edges (``"uniform"``). ``"geometric"`` asks instead whether a graph of nearest
        neighbours, or a correlation matrix, is more than one cloud. ``"auto"`` takes that for such
        graphs, and otherwise whichever of the first two describes the graph more briefly. A
        two-mode, directed, signed or multilayer graph refuses ``"uniform"``.
    seed
        Sets the order of the search. The same seed gives the same labels at any thread count.
    threads
        The most threads to use; by default, one for each core.
    progress
        True for a bar in a terminal, or a function of ``(stage, fraction)``.

    Returns
    -------
    Detection
        The communities, with their evidence.

    References
    ----------
    Karrer and Newman (2011). Stochastic blockmodels and community structure in networks. Physical
    Review E 83, 016107.

    Zhang and Peixoto (2020). Statistical inference of assortative community structures. Physical
    Review Research 2, 043271.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> detect(ring_of_cliques(30, 5).graph)
    <Detection: 150 nodes in 30 communities>
    """
    check_choice("null", null, NULLS)
    seed = check_whole("seed", seed)
    graph = as_graph(
        graph, on_cluster=all(v is None for v in (k, min_size, max_size, fixed)), threads=threads
    )
    limits = Limits.of(graph, k, min_size, max_size, fixed, initial)
    start = None if initial is None else Start.of(initial, graph)
    with running("finding communities", seed, threads, progress) as context:
        found = communities(graph, null, limits, context, start)
    return detection(graph, found._replace(threads=threads), {"null": null}, limits, seed)


def communities(
    graph: Graph, null: str, limits: Limits, context: Context, start: Start | None = None
) -> Finding:
    """What `detect` finds, under whichever null the graph calls for."""
    check_null(graph, null)
    if placed := space_of(graph, null, context):
        return find_clouds(*placed, limits, context)
    network = Network(graph, null, context.pool)
    conformer = Conformer(network, limits) if limits.bind else None
    found = find(network, context, start)
    return bend(found, network, conformer, context) if conformer else found
