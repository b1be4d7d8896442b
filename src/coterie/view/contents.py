"""What the report's page knows, as arrays and plain values. page/data.js reads them back.

Nodes are numbered along the tree of communities, so a link is mostly a short step, and packs well.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from coterie.apply.links import Links
from coterie.apply.recommend import reasons, recommend_positions
from coterie.graph.graph import Graph
from coterie.graph.tally import tally
from coterie.io.output.cells import printable
from coterie.results.partition import Partition
from coterie.view import layout, palette
from coterie.view.canvas import background_of
from coterie.view.outline import Outline, outline
from coterie.view.traits import traits, with_gaps

_RECOMMENDED = 5
_BRIDGES = 3
_SHELF = 16_384  # Nodes whose recommendations unpack together.
_MOST_PLACED = 1_500  # Up to this many nodes, the map can show them all at once.


def contents(
    result: Partition, attributes: Mapping[str, np.ndarray], threads: int | None
) -> Iterator[tuple[str, Any]]:
    """The named blocks of the page."""
    graph, codes, k = result.graph, result.codes, result.n_communities
    tree = outline(result)
    start = np.array(tree.start[:k], np.int64)
    order = np.lexsort((-tally(graph, codes, k).inner_strengths, start[codes]))
    number = np.argsort(order)
    advice, wordings = _advice(result, order, number, threads)
    table = result.community_frame()
    scores = {
        name: with_gaps(table[name].to_numpy(float).round(4))
        for name in ("density", "conductance", "evidence")
        if name in table and (name != "evidence" or table[name].notna().any())
    }
    background = np.flatnonzero(result.ids == background_of(result))
    overview = {
        **tree._asdict(),
        **scores,
        "ids": list(map(str, result.ids.tolist())),
        "background": int(background[0]) if background.size else None,
        "colour": _colours(result, tree),
        "bridges": _bridges(result, number - start[codes]),
        "attributes": traits(attributes, codes, k),
        "positions": _positions(result, order),
        "wordings": wordings,
        "shelf": _SHELF,
    }
    yield "outline", overview
    yield from _names(graph.nodes, attributes.get("name"), order).items()
    yield from _edges(graph, number).items()
    yield from advice.items()


def _names(nodes: np.ndarray, shown: np.ndarray | None, order: np.ndarray) -> dict[str, list[str]]:
    ids = [printable(str(node)) for node in nodes[order].tolist()]
    if shown is None:
        return {"names": ids, "ids": []}
    given = zip(shown[order].tolist(), pd.isna(shown[order]).tolist(), ids, strict=True)
    names = [node if missing else printable(str(name)) or node for name, missing, node in given]
    if len(set(names)) < len(names):  # Namesakes are told apart by their ids.
        uses = Counter(names)
        pairs = zip(names, ids, strict=True)
        names = [name if uses[name] == 1 else f"{name} ({node})" for name, node in pairs]
    return {"names": names, "ids": [] if names == ids else ids}


def _edges(graph: Graph, number: np.ndarray) -> dict[str, np.ndarray]:
    source, target = np.repeat(number, np.diff(graph.indptr)), number[graph.indices]
    once = np.flatnonzero(source < target)
    once = once[np.argsort(source[once] * graph.n_nodes + target[once])]
    source, target = source[once], target[once]
    before = np.where(np.diff(source, prepend=-1), source, np.roll(target, 1))
    weights = np.empty(0) if graph.weights is None else graph.weights[once]
    return {
        "counts": np.bincount(source, minlength=graph.n_nodes),
        "gaps": target - before,
        # The page only compares weights, and in 32 bits.
        "weights": np.maximum(weights / weights.max(initial=0), 1e-30),
    }


def _bridges(result: Partition, offsets: np.ndarray) -> list[list[int]]:
    """For each community, the members with the most weight of links that leave it."""
    graph, codes = result.graph, result.codes
    source = np.repeat(np.arange(graph.n_nodes), np.diff(graph.indptr))
    leaves = codes[source] != codes[graph.indices]
    weights = None if graph.weights is None else graph.weights[leaves]
    outward = np.bincount(source[leaves], weights, graph.n_nodes)
    ranking = np.lexsort((-outward, codes))
    rank = np.arange(graph.n_nodes) - (np.cumsum(result.sizes) - result.sizes)[codes[ranking]]
    chosen = ranking[(rank < _BRIDGES) & (outward[ranking] > 0)]
    bridges: list[list[int]] = [[] for _ in range(result.n_communities)]
    for code, offset in zip(codes[chosen].tolist(), offsets[chosen].tolist(), strict=True):
        bridges[code].append(offset)
    return bridges


def _colours(result: Partition, tree: Outline) -> list[str]:
    """A community has the colour that the plots give it, and a group one by its rank."""
    k = result.n_communities
    colours = palette.colours(result.ids, background_of(result))
    colours += [palette.BACKGROUND] * len(tree.children)
    for children in tree.children:
        for child, colour in zip(children, palette.colours(np.arange(len(children))), strict=True):
            if child >= k and not tree.pooled[child - k]:
                colours[child] = colour
    return colours


def _positions(result: Partition, order: np.ndarray) -> dict[str, list[float]] | None:
    if result.n_communities < 2 or result.graph.n_nodes > _MOST_PLACED:
        return None
    discs = layout.place_discs(result.sizes, layout.group_links(result.graph, result.codes))
    points = layout.place_nodes(result.graph, result.codes, discs)[order]
    points -= points.mean(axis=0)
    # The map is wider than it is tall.
    y, x = (points @ np.linalg.eigh(points.T @ points).eigenvectors).round(3).T.tolist()
    return {"x": x, "y": y}


def _advice(
    result: Partition, order: np.ndarray, number: np.ndarray, threads: int | None
) -> tuple[dict[str, np.ndarray], list[str]]:
    graph = result.graph
    links = recommend_positions(graph, order, _RECOMMENDED, result, threads=threads)
    node = number[links.node]
    wordings, worded = _wordings(links)
    ones, others = np.where(links.via < 0, 0, number[links.via] - node[:, None]).T
    columns = {
        "candidates": number[links.candidate] - node,
        "wordings": worded,
        "ones": ones,
        "others": others,
    }
    counts, blocks = np.bincount(node, minlength=graph.n_nodes), {}
    for shelf, first in enumerate(range(0, graph.n_nodes, _SHELF)):
        low, high = np.searchsorted(node, [first, first + _SHELF])
        blocks[f"counts-{shelf}"] = counts[first : first + _SHELF]
        blocks |= {f"{name}-{shelf}": values[low:high] for name, values in columns.items()}
    return blocks, wordings


def _wordings(links: Links) -> tuple[list[str], np.ndarray]:
    """The reasons with slots for their two names: a few hundred texts instead of millions."""
    slots = Graph([("{0}", "{1}")])
    return reasons(slots, links._replace(via=np.where(links.via < 0, -1, [0, 1])))
