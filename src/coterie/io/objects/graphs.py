"""Edges from what is already in memory: matrices, graph objects and lists of pairs."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, compress, repeat
from numbers import Integral, Real
from operator import methodcaller
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import (
    AUTO,
    AXIS_NAMES,
    Edges,
    Hint,
    check_size,
    checked_weights,
    pair_namer,
    two_sided,
)
from coterie.io.names import name_array, number_objects
from coterie.io.objects.attributes import with_edge_attributes, with_records
from coterie.io.request import Request
from coterie.io.ties import with_direction

_BLOCK = 1024  # So many edges' attributes stay in the processor's cache from one pass to the next.


def is_instance(data: Any, module: str, *classes: str) -> bool:
    """Test a type without importing its library: if that is not loaded, nothing has its types."""
    library = sys.modules.get(module)
    return isinstance(data, tuple(getattr(library, name, ()) for name in classes))


def is_frame(data: Any) -> bool:
    return (
        is_instance(data, "pandas", "DataFrame")
        or (is_instance(data, "pandas", "Series") and data.index.nlevels > 1)
        or is_instance(data, "polars", "DataFrame", "LazyFrame")
        or is_instance(data, "pyarrow", "Table", "RecordBatch")
    )


def from_object(data: Any, request: Request) -> Edges:
    """The edges of anything but a file or a data frame."""
    if isinstance(data, np.ndarray) or is_instance(data, "scipy.sparse", "sparray", "spmatrix"):
        return from_matrix(data, request)
    if is_instance(data, "networkx", "Graph"):
        return _from_networkx(data, request)
    if is_instance(data, "igraph", "Graph"):
        return _from_igraph(data, request)
    if is_instance(data, "anndata", "AnnData"):
        return from_anndata(data, "neighbors", request)
    if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping):
        return _from_tuples(list(data), request)
    raise CoterieError(
        f"cannot make a graph from a {type(data).__name__}: pass a path, a SciPy or NumPy matrix, "
        "a NetworkX or igraph graph, a data frame of edges or a list of pairs"
    )


def from_anndata(adata: Any, key: str, request: Request) -> Edges:
    """The cells' neighbour graph, from where Scanpy keeps the one that has this key."""
    usual = "connectivities" if key == "neighbors" else f"{key}_connectivities"
    name = adata.uns.get(key, {}).get("connectivities_key", usual)
    if name not in adata.obsp:
        raise CoterieError(
            f"this AnnData has no neighbour graph in obsp[{name!r}]: run scanpy.pp.neighbors first"
        )
    edges = from_matrix(adata.obsp[name], request)
    if adata.obs_names.is_unique:
        edges = edges._replace(nodes=name_array(adata.obs_names.tolist()))
    return edges._replace(notes=(f"The graph is obsp[{name!r}].",))


def from_positions(source: Any, target: Any, weights: Any, nodes: Any, sides: Any = None) -> Edges:
    """Check edges that are given as positions in ``nodes``, an array of names or their count."""
    source, target = np.asarray(source), np.asarray(target)
    shapes = {source.shape, target.shape, source.shape if weights is None else np.shape(weights)}
    if len(shapes) > 1 or source.ndim != 1:
        raise CoterieError("source, target and weights must be flat arrays of one length")
    if isinstance(nodes, Integral):
        check_size(int(nodes), len(source))
        names = np.arange(int(nodes), dtype=np.int64)
    else:
        names = unique_names(nodes) if sides is None else name_array(nodes)
    for ends in (source, target):
        if len(ends) and (
            ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= len(names)
        ):
            raise CoterieError(
                f"source and target must be whole numbers from 0 to {len(names) - 1}: "
                "positions in nodes"
            )
    if weights is not None:
        weights = checked_weights(np.asarray(weights), pair_namer(names, source, target))
    return Edges(names, source, target, weights, sides=None if sides is None else np.array(sides))


def unique_names(names: Any) -> np.ndarray:
    nodes = name_array(names)
    if not _all_distinct(nodes):
        raise CoterieError("the names of the nodes must all differ")
    return nodes


def _all_distinct(names: np.ndarray) -> bool:
    if names.dtype == object:
        return len(set(names.tolist())) == len(names)
    return bool(np.diff(np.sort(names)).all())


def from_matrix(matrix: Any, request: Request) -> Edges:
    """The edges of a matrix. Unless it is square, its rows and columns are two kinds of node."""
    if matrix.ndim != 2 or (matrix.shape[0] != matrix.shape[1] and request.two_mode is False):
        raise CoterieError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    edges, (height, width) = matrix_entries(matrix, request), matrix.shape
    if height == width:
        return edges._replace(nodes=np.arange(height, dtype=np.int64))
    could_be_rows = min(height, width) <= 3 or len(edges.source) > 0.9 * height * width
    if isinstance(matrix, np.ndarray) and could_be_rows and not request.two_mode:
        raise CoterieError(
            f"an adjacency matrix must be square, not of shape {matrix.shape}. If its rows and "
            "columns are two kinds of node, pass two_mode=True (--two-mode). If its rows are "
            "edges, pass a data frame or a list of tuples; if points, use cluster_points"
        )
    rows, columns = (np.arange(size, dtype=np.int64) for size in matrix.shape)
    return two_sided(edges, rows, columns)._replace(side_names=AXIS_NAMES)


def matrix_entries(matrix: Any, request: Request) -> Edges:
    """The entries that are not zero, dense or sparse, as edges that have no nodes yet."""
    if (weight := request.weight) not in (AUTO, None, "weight"):
        raise CoterieError(f"a matrix has no weight {weight!r}: its entries are the weights")
    if isinstance(matrix, np.ndarray):
        dense = np.asarray(np.ma.filled(matrix, 0))
        source, target = np.nonzero(dense != 0)
        values = dense[source, target]
    else:
        check_size(sum(set(matrix.shape)), matrix.nnz)
        entries = matrix.tocoo(copy=False)
        source, target, values = entries.row, entries.col, entries.data
        if not values.all():
            stored = values != 0
            source, target, values = source[stored], target[stored], values[stored]
    edges = Edges(np.empty(0), source, target, is_matrix=True)
    # Entries that a sparse matrix stores twice add up, so its ones may stand for larger numbers.
    if weight is None or ((values == 1).all() and not _has_repeats(matrix)):
        return edges
    weights = checked_weights(values, lambda at: f"edge ({source[at]}, {target[at]})")
    return edges._replace(weights=weights)


def _has_repeats(matrix: Any) -> bool:
    if matrix.dtype == bool or getattr(matrix, "format", None) not in ("coo", "csr", "csc"):
        return False
    if matrix.has_canonical_format:
        return False
    summed = matrix.tocsr(copy=True)
    summed.sum_duplicates()
    return summed.count_nonzero() < np.count_nonzero(matrix.data)


def networkx_edges(graph: Any) -> tuple[Edges, list[Any]]:
    """Each edge once, without weights, and its dictionary of attributes.

    The time goes on fetching objects scattered in memory, so every pass is a loop inside CPython.
    """
    nodes = name_array(list(graph))
    rows = list(map(graph._adj.__getitem__, graph))  # The public `adj` wraps each row in a view.
    if not isinstance(graph._adj, dict):  # A filtered row's `len` can count hidden neighbours.
        rows = [dict(row.items()) for row in rows]
    degrees = np.fromiter(map(len, rows), np.int64, len(rows))
    source = np.repeat(np.arange(len(rows), dtype=np.int32), degrees)
    target = _positions(nodes, rows, len(source))
    records = chain.from_iterable(map(methodcaller("values"), rows))
    once = np.ones(len(source), np.bool_) if graph.is_directed() else source <= target
    source, target = source[once], target[once]
    attributes = list(compress(records, once.tobytes()))
    if graph.is_multigraph():
        parallel = np.fromiter(map(len, attributes), np.int64, len(attributes))
        source, target = np.repeat(source, parallel), np.repeat(target, parallel)
        attributes = list(chain.from_iterable(map(methodcaller("values"), attributes)))
    return Edges(nodes, source, target), attributes


def _positions(nodes: np.ndarray, rows: list[Any], count: int) -> np.ndarray:
    """Where each neighbour stands in ``nodes``. Small integers need no hashing."""
    neighbours = chain.from_iterable(rows)
    if count and nodes.dtype != object and nodes.min() >= 0 and nodes.max() < 16 * len(nodes):
        table = np.empty(nodes.max() + 1, np.int32)
        table[nodes] = np.arange(len(nodes))
        return table[np.fromiter(neighbours, np.int64, count)]
    position = dict(zip(nodes.tolist(), range(len(nodes)), strict=True))
    return np.fromiter(map(position.__getitem__, neighbours), np.int32, count)


def attribute_values(attributes: list[Any], key: Any, default: Any = None) -> Any:
    """One attribute of each edge: an array if all are numbers, and otherwise a list."""
    numbers = np.empty(len(attributes))
    with suppress(TypeError, ValueError, OverflowError):
        for start in range(0, len(attributes), _BLOCK):
            block = attributes[start : start + _BLOCK]
            values = list(map(dict.get, block, repeat(key), repeat(default)))
            numbers[start : start + _BLOCK] = np.fromiter(values, np.float64, len(block))
        if not np.isnan(numbers).any():
            return numbers
    return [record.get(key, default) for record in attributes]


def with_edge_records(
    edges: Edges, records: list[Any], request: Request, *, is_file: bool = False
) -> Edges:
    """Take what is asked for from each edge's dictionary of attributes."""
    known = sorted(set(chain.from_iterable(filter(None, records))), key=str)
    values_of = partial(attribute_values, records)
    return with_edge_attributes(edges, request, known, values_of, is_file=is_file)


def _from_networkx(graph: Any, request: Request) -> Edges:
    edges, records = networkx_edges(graph)
    edges = with_records(edges, list(map(graph._node.__getitem__, graph)))
    return with_direction(with_edge_records(edges, records, request), request, graph.is_directed())


def _from_igraph(graph: Any, request: Request) -> Edges:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32, 2 * graph.ecount())
    edges = Edges(np.arange(graph.vcount(), dtype=np.int64), ends[::2], ends[1::2])
    if "name" in graph.vs.attributes():
        names = name_array(graph.vs["name"])
        if _all_distinct(names):
            edges = edges._replace(nodes=names)
        else:
            edges = edges._replace(notes=("Vertex names repeat, so nodes go by their index.",))
    if keys := graph.vs.attributes():
        rows = zip(*(graph.vs[key] for key in keys), strict=True)
        edges = with_records(edges, [dict(zip(keys, row, strict=True)) for row in rows])
    edges = with_edge_attributes(edges, request, graph.es.attributes(), graph.es.__getitem__)
    return with_direction(edges, request, graph.is_directed())


def _from_tuples(rows: list[Any], request: Request) -> Edges:
    if _is_nested_matrix(rows):
        if len(rows) <= 3:
            raise CoterieError(
                "these lists could be a matrix or edges: pass a NumPy array for a matrix, "
                "or tuples for edges"
            )
        return from_matrix(np.array(rows), request)
    if not (set(map(type, rows)) <= {tuple, list} and set(map(len, rows)) <= {2, 3}):
        for number, row in enumerate(rows):
            if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
                raise CoterieError(f"edge {number} is {row!r}, not (u, v) or (u, v, weight)")
    edges = Edges(*number_objects([row[0] for row in rows], [row[1] for row in rows]))
    edges = edges._replace(hint=Hint.TWO_KINDS if request.two_mode else None)
    if edges.nodes.dtype == object:
        for node, name in enumerate(edges.nodes):
            if name is None or (isinstance(name, Real) and name != name):
                number = int(np.argmax((edges.source == node) | (edges.target == node)))
                raise CoterieError(f"edge {number} is {rows[number]!r}: a node is missing")
    if set(map(len, rows)) <= {2}:
        return with_edge_records(edges, [], request)
    # A third item is a weight or, as NetworkX lists edges, a dictionary of attributes.
    items: list[Any] = [row[2] if len(row) == 3 else None for row in rows]
    if dict not in set(map(type, items)):
        return with_edge_attributes(edges, request, ["weight"], lambda _: items)
    records = [item if isinstance(item, dict) else {"weight": item} for item in items]
    return with_edge_records(edges, records, request)


def _is_nested_matrix(rows: list[Any]) -> bool:
    return len(rows) > 1 and all(
        isinstance(row, list) and len(row) == len(rows) and all(isinstance(x, Real) for x in row)
        for row in rows
    )
