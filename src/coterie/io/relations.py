"""Merge edges that have a direction, a sign or a layer, and lay them over symmetric rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import MAX_LAYERED_PAIRS, MAX_LAYERS, Edges
from coterie.io.rows import Rows, check_total, merge, merge_notes
from coterie.kernels import build
from coterie.phrases import counted


class Relation(NamedTuple):
    """The ties of one layer and one sign.

    Attributes
    ----------
    layer
        The layer's name, or ``None`` on a graph without layers.
    sign
        1 or -1.
    weights
        Non-negative float32, aligned with the graph's ``indices``, and 0 where this relation lacks
        the tie. On a directed graph, the arc from the row's node to the entry's node.
    """

    layer: Any
    sign: int
    weights: np.ndarray


class Merged(NamedTuple):
    """The union of all ties, with summed magnitudes, and what tells them apart."""

    rows: Rows
    loops: np.ndarray
    notes: list[str]
    relations: tuple[Relation, ...] = ()
    ties: Edges | None = None  # each tie once, self-loops included, with its exact weight


class _Ties(NamedTuple):
    """One relation's ties. A slot is an entry of the rows or, after those, a node's self-loop."""

    layer: int
    sign: int
    slots: np.ndarray
    weights: np.ndarray


def transposed(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each entry (i, j) of symmetric rows, the value at (j, i)."""
    out = np.empty_like(values)
    build.mirror(indices, indptr[:-1].copy(), values, out)
    return out


def merge_kinds(edges: Edges) -> Merged:
    """Merge edges of any kind. Repeats merge within a layer, a sign and a direction."""
    if not (edges.directed or edges.layers or edges.is_signed):
        return Merged(*merge(edges))
    n_nodes, n_rows = len(edges.nodes), len(edges.source)
    if edges.weights is not None and not edges.weights.all():
        edges = edges.select(edges.weights != 0)
    (indptr, indices, _), *_ = merge(Edges(edges.nodes, edges.source, edges.target))
    n_entries = indices.size
    _check_layers(len(edges.layers), n_entries // 2)
    nodes = np.arange(n_nodes, dtype=np.int32)
    mirror = np.arange(n_entries + n_nodes)
    mirror[:n_entries] = transposed(indptr, indices, mirror[:n_entries])

    parts = list(_summed(edges, indptr, indices))
    mirrored = False
    if not edges.directed:
        parts, mirrored = _without_directions(edges, parts, mirror, n_entries)

    union, relations = np.zeros(mirror.size), []
    for part in parts:
        single = np.zeros(mirror.size, np.float32)
        single[part.slots] = _as_float32(part.weights)
        if not edges.directed:
            single[mirror[part.slots]] = single[part.slots]
        union[part.slots] += part.weights
        name = edges.layers[part.layer] if edges.layers else None
        relations.append(Relation(name, part.sign, single[:n_entries]))
    weights, loops = union[:n_entries] + union[mirror[:n_entries]], union[n_entries:].copy()
    check_total(weights, loops)
    if (weights == 1).all() and np.isin(loops, (0, 1)).all():
        weights = np.empty(0)

    ends = np.append(np.repeat(nodes, np.diff(indptr)), nodes), np.append(indices, nodes)
    ties = _as_edges(edges, parts, *ends)
    notes = _notes(edges, ties, n_rows, mirrored)
    return Merged(Rows(indptr, indices, weights), loops, notes, tuple(relations), ties)


def _check_layers(n_layers: int, n_pairs: int) -> None:
    if n_layers > MAX_LAYERS:
        raise CoterieError(
            f"there are {n_layers:,} layers; the limit is {MAX_LAYERS:,}. "
            "A layer is a type of tie, such as 'friend' or 'colleague'"
        )
    if n_layers * n_pairs > MAX_LAYERED_PAIRS:
        raise CoterieError(
            f"there are {counted(n_layers, 'layer')} and {n_pairs:,} linked pairs; the limit "
            f"on their product is {MAX_LAYERED_PAIRS:,}"
        )


def _summed(edges: Edges, indptr: np.ndarray, indices: np.ndarray) -> Iterator[_Ties]:
    """The arcs of each relation, layer by layer and positive before negative."""
    slots = np.empty(len(edges.source), np.int64)
    ends = (np.require(end, np.int32, ("C", "A", "W", "E")) for end in edges[1:3])
    build.find_entries(indptr, indices, *ends, slots)
    relation = np.zeros(slots.size, np.int16)
    if edges.layer is not None:
        relation += 2 * edges.layer.astype(np.int16)
    if edges.weights is not None:
        relation += edges.weights < 0
    order, counts = np.argsort(relation, kind="stable"), np.bincount(relation)
    for code, rows in enumerate(np.split(order, np.cumsum(counts)[:-1])):
        if rows.size:
            given = None if edges.weights is None or edges.count_rows else abs(edges.weights[rows])
            sums = np.bincount(slots[rows], given)
            filled = np.flatnonzero(sums > 0)
            is_weighted = edges.weights is not None or edges.count_rows
            weights = sums[filled].astype(np.float64) if is_weighted else np.ones(filled.size)
            yield _Ties(code // 2, -1 if code % 2 else 1, filled, weights)


def _without_directions(
    edges: Edges, parts: list[_Ties], mirror: np.ndarray, n_entries: int
) -> tuple[list[_Ties], bool]:
    """Add up the two directions of each pair or, if all pairs have two equal ones, keep one."""
    folded = []
    mirrored = edges.weights is not None and not edges.count_rows and n_entries > 0
    for part in parts:
        upper = np.minimum(part.slots, mirror[part.slots])
        sums = np.bincount(upper, part.weights)
        filled = np.flatnonzero(sums > 0)
        if mirrored:
            balance = np.bincount(upper, part.weights * np.sign(mirror[part.slots] - part.slots))
            mirrored = bool((abs(balance) <= build.ROUNDING * sums).all())
        is_weighted = edges.weights is not None or edges.count_rows
        weights = sums[filled] if is_weighted else np.ones(filled.size)
        folded.append(part._replace(slots=filled, weights=weights))
    if mirrored:
        for part in folded:
            part.weights[part.slots < n_entries] /= 2
    return folded, mirrored


def _as_float32(weights: np.ndarray) -> np.ndarray:
    limits = np.finfo(np.float32)
    if weights.max() > limits.max:
        raise CoterieError(
            f"with directions, signs or layers, a weight may be up to {limits.max:.0e}: "
            "scale them down"
        )
    return np.maximum(weights, limits.tiny).astype(np.float32)  # No tie may round to nothing.


def _as_edges(edges: Edges, parts: list[_Ties], source: np.ndarray, target: np.ndarray) -> Edges:
    """The ties as edges, given the two ends of every slot."""
    slots = np.concatenate([np.empty(0, np.int64), *(part.slots for part in parts)])
    weights = np.concatenate([np.empty(0), *(part.sign * part.weights for part in parts)])
    layers = np.array([part.layer for part in parts], np.int16)
    return edges._replace(
        source=source[slots],
        target=target[slots],
        weights=None if (weights == 1).all() else weights,
        layer=np.repeat(layers, [part.slots.size for part in parts]) if edges.layers else None,
        count_rows=False,
        is_matrix=False,
    )


def _notes(edges: Edges, ties: Edges, n_rows: int, mirrored: bool) -> list[str]:
    n_loops = int(np.count_nonzero(ties.source == ties.target))
    notes = merge_notes(
        n_rows,
        n_rows - len(edges.source),
        len(ties.source) - n_loops,
        n_loops,
        mirrored=mirrored,
        weighted=edges.weights is not None or edges.count_rows,
        is_matrix=edges.is_matrix and not edges.directed,
    )
    return [note.replace(" or reversed", "") for note in notes] if edges.directed else notes
