"""Recommending new links, each with its reason."""

from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.apply.links import Links, find_links
from coterie.apply.sides import sides_of
from coterie.errors import CoterieError
from coterie.graph.graph import Graph, as_plain_graph
from coterie.graph.labels import align, locate
from coterie.io.names import name_array
from coterie.methods.detect import detect
from coterie.phrases import counted, listed
from coterie.runtime.options import check_whole
from coterie.runtime.progress import Report, reporting
from coterie.runtime.threads import ThreadPool

if TYPE_CHECKING:
    import pandas as pd


def recommend(
    graph: Any,
    nodes: Any = None,
    top: int = 10,
    partition: Any = None,
    candidates: Any = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> "pd.DataFrame":
    """Recommend new links: a frame of ``node``, ``candidate``, ``score`` and ``reason``.

    A candidate scores by the chance that a random walk from the node reaches it in two or three
    steps, and more if it is in the node's community. A graph with two sides, such as a table of
    customers and products, gets links across them only. There a regression of each customer on up
    to 2,047 others ranks the walk's best 100 candidates.

    A node costs at most ``(degree + 64) * max(128, 2 * top)`` steps of the walk, and each reason a
    merge of two nodes' links. So time is about linear in the edges, and memory is O(edges + rows).

    Parameters
    ----------
    graph
        A `Graph` without directions, signs or layers, or anything that makes one.
    nodes
        The node or nodes to recommend to. By default all, or all the customers. On a two-mode
        graph these are ids of the first side; name any other node as ``(side, id)``.
    top
        The most candidates for each node. The best comes first.
    partition
        Communities, as a result or as labels. By default `detect` finds them.
    candidates
        The only nodes that may be recommended. On a two-mode graph, ids of the second side.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    pandas.DataFrame
        A row for each recommendation, with each node's best first.

    References
    ----------
    Steck (2019). Embarrassingly shallow autoencoders for sparse data. The Web Conference, 3251.

    Examples
    --------
    >>> friends = [("Ann", "Bo"), ("Ann", "Cy"), ("Bo", "Cy"), ("Bo", "Di"), ("Cy", "Di")]
    >>> recommend(friends, "Ann")[["candidate", "reason"]].values.tolist()
    [['Di', 'both are linked to Bo and Cy']]
    """
    import pandas as pd

    graph = as_plain_graph(graph, "recommend", threads)
    sources = _positions("nodes", nodes, graph, second=False)
    targets = _positions("candidates", candidates, graph, second=True)
    links = recommend_positions(
        graph, sources, top, partition, targets, seed=seed, threads=threads, progress=progress
    )
    texts, codes = reasons(graph, links)
    columns = {
        "node": _names(graph, links.node, second=False),
        "candidate": _names(graph, links.candidate, second=True),
        "score": links.score,
        "reason": pd.Series(texts, dtype=str).array.take(codes),
    }
    return pd.DataFrame(columns, copy=False)


def recommend_positions(
    graph: Graph,
    nodes: np.ndarray | None = None,
    top: int = 10,
    partition: Any = None,
    candidates: np.ndarray | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Links:
    """`recommend` without names or pandas: positions in ``graph.nodes`` in, and `Links` out.

    `reasons` puts the result into words.
    """
    top, seed = check_whole("top", top, 1), check_whole("seed", seed)
    sides, everyone = sides_of(graph), np.arange(graph.n_nodes)
    allowed = np.full(graph.n_nodes, candidates is None)
    if candidates is not None:
        allowed[candidates] = True
    sources = everyone if nodes is None else everyone[nodes]
    if sides is not None and nodes is None:
        if sides.is_ordered and sides.second[allowed].any():
            sources = sources[~sides.second]
    elif (
        sides is not None
        and np.unique(sides.second[np.append(sources, allowed.nonzero())]).size == 1
    ):
        sides = None  # Customers for customers, or products for products, were asked for by name.
    with ThreadPool(threads) as pool, reporting(progress) as report:
        if partition is None:
            partition = detect(graph, seed=seed, threads=threads, progress=report)
        communities = _communities(partition, graph)
        links = find_links(
            graph,
            sources,
            allowed,
            communities,
            sides,
            top,
            pool,
            lambda done: report("recommending", done),
        )
        report("recommending", 1.0)
    return links


def reasons(graph: Graph, links: Links) -> tuple[list[str], np.ndarray]:
    """The distinct reasons of ``links`` in words, and each link's position among them."""
    first, second = links.via.T.astype(np.int64) + 1
    pairs = np.unique(first * (graph.n_nodes + 1) + second, return_inverse=True)[1]
    keys = (pairs * (int(links.shared.max(initial=0)) + 1) + links.shared) * 2 + links.together
    distinct, codes = np.unique(keys, return_inverse=True)
    rows = np.empty(distinct.size, np.int64)
    rows[codes] = np.arange(codes.size)
    named = np.flatnonzero(np.bincount(links.via[rows].ravel() + 1)[1:])
    names = np.empty(graph.n_nodes + 1, object)
    names[named] = _display_names(graph, named)
    ones, others = names[links.via[rows].T].tolist()
    counts, together = links.shared[rows].tolist(), links.together[rows].tolist()
    texts = list(map(_reason, ones, others, counts, together, repeat(links.across)))
    return texts, codes


def _reason(one: str | None, other: str | None, shared: int, together: bool, across: bool) -> str:
    if one is None:
        return "well linked in the same community"
    ending = "; same community" if together else ""
    if shared == 0 and across:
        return f"goes with {one}: {other} is linked to both{ending}"
    if shared == 0:
        return f"three steps away, through {one} and then {other}{ending}"
    if shared == 1:
        return f"both are linked to {one}{ending}"
    if shared == 2:
        return f"both are linked to {one} and {other}{ending}"
    return f"both are linked to {one}, {other} and {shared - 2:,} more{ending}"


def _display_names(graph: Graph, positions: np.ndarray) -> list[str]:
    ids = graph.node_ids[positions].tolist()
    names = graph.attributes.get("name", graph.node_ids)[positions].tolist()
    return [
        str(node if name is None or name != name or name == "" else name)
        for node, name in zip(ids, names, strict=True)
    ]


def _communities(partition: Any, graph: Graph) -> np.ndarray:
    """Each node's community, or -1 where it has none that the evidence supports."""
    if getattr(partition, "graph", None) is graph and hasattr(partition, "codes"):
        codes, ids = partition.codes, partition.ids
    else:
        codes, ids, *_ = align(partition, graph)
    if not getattr(partition, "has_structure", True):
        return np.full(graph.n_nodes, -1)
    in_background = getattr(partition, "in_background", None)
    if in_background is None or not in_background.any():
        return codes
    return np.where(np.isin(ids, partition.labels[in_background])[codes], -1, codes)


def _names(graph: Graph, positions: np.ndarray, *, second: bool) -> Any:
    """A column of ids, if all are of the side that it usually holds; else of the graph's names."""
    import pandas as pd

    if graph.sides is None or (graph.sides[positions] != second).any():
        return pd.Series(graph.nodes).array.take(positions)
    members = graph.sides == second
    ids = pd.Series(name_array(graph.node_ids[members])).array
    return ids.take((np.cumsum(members) - 1)[positions])


def _are_truths(names: np.ndarray) -> bool:
    return all(isinstance(name, bool | np.bool_) for name in names)


def _positions(option: str, names: Any, graph: Graph, *, second: bool) -> np.ndarray | None:
    """Find one name or several, each once. Where sides share ids, a bare id is of the given one."""
    if names is None:
        return None
    is_one = isinstance(names, str | bytes) or not isinstance(names, Iterable)
    try:
        if isinstance(names, tuple):
            is_sided = len(names) == 2 and names[0] in (graph.side_names or ())
            is_one = is_sided or names in set(graph.nodes.tolist())
        wanted = name_array(dict.fromkeys([names] if is_one else names).keys())
    except TypeError:
        raise CoterieError(f"{option} must be a node or a list of nodes") from None
    if wanted.size and _are_truths(wanted) and not _are_truths(graph.nodes):  # True equals 1.
        raise CoterieError(f"{option} takes names, not true or false: give graph.nodes[mask]")
    positions, known = locate(wanted, graph.nodes), graph.nodes
    if graph.modes is not None:
        by_id, by_pair = graph.modes.find(wanted, second), locate(wanted, graph.modes.pairs())
        positions = np.maximum.reduce([positions, by_id, by_pair])
        known = graph.node_ids[graph.sides == second]
    if (positions < 0).any():
        missing = wanted[positions < 0]
        raise CoterieError(
            f"{option} has {counted(missing.size, 'name')} that the graph lacks: "
            f"{listed(missing[:9].tolist())}. Its nodes are {listed(known[:9].tolist())}"
        )
    return np.sort(positions) if isinstance(names, set | frozenset) else positions
