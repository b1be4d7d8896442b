"""Number the nodes of two Arrow columns.

Nothing here hands Arrow a Python value or asks it for a NumPy array: either would import pandas.
"""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coterie.io.edges import check_size
from coterie.io.names import INTEGER, Numbered, name_array, number_objects, typed_names
from coterie.runtime.threads import ThreadPool

_SLICE_ROWS = 1 << 18


def to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    """Copy a column of numbers that has no nulls."""
    return np.concatenate([_view(chunk) for chunk in column.chunks] or [np.empty(0)])


def to_list(column: Any) -> list[Any]:
    """Python's values, with ``None`` for a time that it cannot hold, as one past the year 9999."""
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):
        half = len(column) // 2
        return to_list(column[:half]) + to_list(column[half:]) if half else [None]


def integers_if_exact(cells: pa.Array) -> pa.Array:
    """Convert text to integers if every one would be written back unchanged."""
    if not INTEGER.fullmatch(cells[0].as_py()):  # A cast that fails is slow.
        return cells
    try:
        integers = pc.cast(cells, pa.int64())
    except pa.ArrowInvalid:
        return cells
    return integers if pc.cast(integers, pa.string()).equals(cells) else cells


def number_text_columns(source: list[pa.Array], target: list[pa.Array]) -> Numbered:
    """Number chunks from `integers_if_exact`. Names are integers only if all of them are."""
    kind = pa.int64() if all(c.type == pa.int64() for c in source + target) else pa.string()
    ends = (pa.chunked_array([pc.cast(c, kind) for c in part], kind) for part in (source, target))
    nodes, first, second = number_columns(*ends)
    if nodes.dtype == object and all(map(INTEGER.fullmatch, nodes)):  # too long for 64 bits
        nodes, position, _ = number_objects(typed_names(nodes.tolist()).tolist(), [])
        return nodes, position[first], position[second]
    return nodes, first, second


def number_columns(source: pa.ChunkedArray, target: pa.ChunkedArray) -> Numbered:
    """The sorted names of two columns of one type, and each column as positions in them."""
    if len(source) == 0:
        return np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int32)
    columns = [source, target]
    with ThreadPool() as pool:
        if pa.types.is_signed_integer(source.type):
            spans = [pc.min_max(column).as_py() for column in columns]
            low, high = min(span["min"] for span in spans), max(span["max"] for span in spans)
            if high - low < min(4 * len(source), 2**31):
                return _number_by_table(pool, columns, low, high)
        return _number_by_hash(pool, columns)


def _number_by_table(
    pool: ThreadPool, columns: list[pa.ChunkedArray], low: int, high: int
) -> Numbered:
    """For integers that lie close together, a table with a slot for each beats hashing."""
    is_node = np.zeros(high - low + 1, bool)
    ends = np.empty((2, len(columns[0])), np.int32)
    slices: list[list[np.ndarray]] = [
        [
            _view(chunk[start : start + _SLICE_ROWS])
            for chunk in column.chunks
            for start in range(0, len(chunk), _SLICE_ROWS)
        ]
        for column in columns
    ]

    def mark(side: int) -> None:
        for ids in slices[side]:
            is_node[ids - low] = True

    def look_up(side: int) -> None:
        start = 0
        for ids in slices[side]:
            position.take(ids - low, out=ends[side, start : start + len(ids)], mode="clip")
            start += len(ids)

    pool.run_each([partial(mark, side) for side in (0, 1)], ends.size)
    nodes = np.flatnonzero(is_node)
    check_size(len(nodes), ends.shape[1])
    position = np.empty(len(is_node), np.int32)
    position[nodes] = np.arange(len(nodes), dtype=np.int32)
    pool.run_each([partial(look_up, side) for side in (0, 1)], ends.size)
    return nodes + low, ends[0], ends[1]


def _number_by_hash(pool: ThreadPool, columns: list[pa.ChunkedArray]) -> Numbered:
    """Hash each column on a thread, then join and sort the two lists of names."""
    encoded = pool.run_each([partial(pc.dictionary_encode, c) for c in columns], len(columns[0]))
    lists = [column.chunks[-1].dictionary for column in encoded]
    if lists[0].type == pa.string():  # Together they may pass 2 GB.
        lists = [pc.cast(names, pa.large_string()) for names in lists]
    joined = pc.dictionary_encode(pa.concat_arrays(lists))
    order = pc.sort_indices(joined.dictionary)
    ranks = np.empty(len(order), np.int32)
    ranks[_view(order)] = np.arange(len(order), dtype=np.int32)
    positions = ranks[_view(joined.indices)]
    source, target = (
        np.concatenate([position[_view(chunk.indices)] for chunk in column.chunks])
        for position, column in zip(np.split(positions, [len(lists[0])]), encoded, strict=True)
    )
    names = joined.dictionary.take(order)
    is_integer = pa.types.is_signed_integer(names.type)
    return name_array(_view(names) if is_integer else names.to_pylist()), source, target


def _view(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)
