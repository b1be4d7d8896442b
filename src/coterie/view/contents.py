"""What the report's page knows, as arrays and plain values. page/data.js reads them back.

Nodes are numbered along the tree of communities, so a link is mostly a short step, and packs well.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coterie.apply.links import Links
from coterie.apply.recommend import reasons, recommend_positions
from coterie.graph.graph import Graph
from coterie.graph.ties import net_weights
from coterie.io.output.cells import printable
from coterie.io.relations import transposed
from coterie.models.selection import STRONG_EVIDENCE
from coterie.results.partition import Partition
from coterie.results.profiles import KEY_MEMBERS, Profiles
from coterie.results.remarks import SURE_FROM
from coterie.results.roles import COMMUNITY
from coterie.results.ties import net_strengths
from coterie.results.traits import Trait
from coterie.view import layout, palette
from coterie.view.canvas import divided
from coterie.view.outline import Outline, levels_of, outline

_RECOMMENDED = 5
_BRIDGES = 3
_SHELF = 16_384  # Nodes whose recommendations unpack together.
_MOST_PLACED = 1_500  # Up to this many nodes, the map can show them all at once.


def contents(profiles: Profiles, grade: str, threads: int | None) -> Iterator[tuple[str, Any]]:
    """The named blocks of the page."""
    result, graph = profiles.result, profiles.result.graph
    tree, leaves = outline(result)
    start = np.array(tree.start, np.int64)
    inner, outer = net_strengths(graph, result.codes)
    order = np.lexsort((-inner, start[leaves]))
    number = np.argsort(order)
    advice, wordings = _advice(result, order, number, threads)
    edges, edge_facts = _edges(graph, number)
    offsets = (number - start[result.codes]).tolist()

    def places(members: list[list[int]]) -> list[list[int]]:
        return [[offsets[node] for node in nodes] for nodes in members]

    sides = [] if graph.sides is None else [~graph.sides, graph.sides]
    overview = {
        **tree._asdict(),
        **_scores(result),
        **edge_facts,
        "grade": grade,
        "labels": list(map(str, result.ids.tolist())),
        "titles": profiles.names,
        "distinctions": list(map(profiles.distinction, range(result.n_communities))),
        "colour": _colours(result, tree),
        "keys": places(profiles.key_members),
        "keysBySide": [places(profiles.best(inner, KEY_MEMBERS, side)) for side in sides],
        "bridges": places(profiles.best(outer, _BRIDGES, outer > 0)),
        "attributes": list(map(_attribute, profiles.traits)),
        "sideNames": list(map(printable, graph.side_names or ())),
        "ownLevel": levels_of(result)[1],
        # No evidence stands behind the parts of one cloud.
        "subgroupNoun": "slice" if getattr(result, "null", None) == "geometric" else "subgroup",
        "positions": _positions(result, order),
        "wordings": wordings,
        "shelf": _SHELF,
        "sureFrom": round(100 * SURE_FROM),
        "strongFrom": STRONG_EVIDENCE,
    }
    yield "outline", overview
    yield from (_nodes(profiles, order) | edges | advice).items()


def _nodes(profiles: Profiles, order: np.ndarray) -> dict[str, Any]:
    graph, nothing = profiles.result.graph, np.empty(0, np.int64)
    names = [profiles.node_names[node] for node in order.tolist()]
    ids = [printable(str(node)) for node in graph.node_ids[order].tolist()]
    sure = getattr(profiles.result, "confidence", None) if COMMUNITY in profiles.roles else None
    return {
        "names": names,
        "ids": [] if names == ids else ids,
        "sides": nothing if graph.sides is None else graph.sides[order].astype(np.int64),
        "confidence": nothing if sure is None else (100 * sure[order]).astype(np.int64),
    }


def _scores(result: Partition) -> dict[str, list[float | None]]:
    table = result.community_frame()
    return {
        name: _with_gaps(table[name].to_numpy(float).round(digits))
        for name, digits in {"edges": 0, "density": 3, "conductance": 3, "evidence": 2}.items()
        if name in table and (name != "evidence" or table[name].notna().any())
    }


def _attribute(trait: Trait) -> dict[str, Any]:
    typical = list(map(trait.typical, range(len(trait.values))))
    return {
        "name": trait.name,
        "typical": typical,
        "overall": [text and whole for text, whole in zip(typical, trait.overall, strict=True)],
        "medians": None if trait.medians is None else _with_gaps(trait.medians),
    }


def _with_gaps(values: np.ndarray) -> list[float | None]:
    """Numbers for JSON, which has no NaN."""
    return np.where(np.isfinite(values), values.astype(object), None).tolist()  # type: ignore[call-overload]


def _edges(graph: Graph, number: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The blocks that hold each linked pair once, and what it takes to read them."""
    source, target = np.repeat(number, np.diff(graph.indptr)), number[graph.indices]
    once = np.flatnonzero(source < target)
    once = once[np.argsort(source[once] * graph.n_nodes + target[once])]
    source, target = source[once], target[once]
    before = np.where(np.diff(source, prepend=-1), source, np.roll(target, 1))
    weights = np.empty(0) if (net := net_weights(graph)) is None else net[once]
    unit = float(np.abs(weights).max(initial=0)) or 1.0  # The page has only 32 bits for a weight.
    marks, patterns = _patterns(graph, once)
    blocks = {
        "counts": np.bincount(source, minlength=graph.n_nodes),
        "gaps": target - before,
        "weights": np.sign(weights) * np.maximum(np.abs(weights) / unit, 1e-30),
        "marks": marks,
    }
    return blocks, {
        "unit": unit,
        "weighted": graph.weighted,
        "signed": graph.is_signed,
        "directed": graph.is_directed,
        "layers": [printable(str(layer)) for layer in graph.layers],
        "patterns": patterns,
    }


def _patterns(graph: Graph, entries: np.ndarray) -> tuple[np.ndarray, list[list[dict[str, Any]]]]:
    """The distinct sets of ties that pairs have, and each entry's position among them."""
    if not graph.relations:
        return np.empty(0, np.int64), []
    back = entries
    if graph.is_directed:
        back = transposed(graph.indptr, graph.indices, np.arange(graph.indices.size))[entries]
    marks = np.zeros(entries.size, np.int64)
    for relation in graph.relations:
        tied = relation.weights > 0
        marks = pd.factorize(4 * marks + tied[entries] + 2 * tied[back])[0]
    firsts = np.unique(marks, return_index=True)[1]
    patterns: list[list[dict[str, Any]]] = [[] for _ in firsts]
    for relation in graph.relations:
        out, into = relation.weights[entries[firsts]] > 0, relation.weights[back[firsts]] > 0
        layer = graph.layers.index(relation.layer) if graph.layers else None
        for mark in np.flatnonzero(out | into).tolist():
            ways = {"out": bool(out[mark]), "into": bool(into[mark])}
            patterns[mark].append({"layer": layer, "sign": int(relation.sign), **ways})
    return marks, patterns


def _colours(result: Partition, tree: Outline) -> list[str]:
    """A community has the colour that the plots give it, and any other part one by its rank."""
    k = result.n_communities
    colours = divided(result, None).fills.tolist() + [palette.BACKGROUND] * (len(tree.size) - k)
    for children in filter(None, tree.children):
        for child, colour in zip(children, palette.colours(np.arange(len(children))), strict=True):
            if child >= k and not tree.pooled[child]:
                colours[child] = colour
    return colours


def _positions(result: Partition, order: np.ndarray) -> dict[str, list[float]] | None:
    if result.n_communities < 2 or result.graph.n_nodes > _MOST_PLACED:
        return None
    links = layout.group_links(result.graph, result.codes)
    discs = layout.place_families(result.sizes, links, divided(result, None).families)
    points = layout.place_nodes(result.graph, result.codes, discs)[order]
    points -= points.mean(axis=0)
    # The longer axis comes first.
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
