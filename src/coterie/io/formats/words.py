"""Text as a flat array of words, for formats whose rows are numbers and vary in length."""

from typing import Any

import numpy as np
import pyarrow as pa

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT, Edges, checked_weights
from coterie.io.tables.decimals import as_numbers
from coterie.io.tables.dialect import shown


def wants_weights(weight: Any) -> bool:
    """Whether to read the one, unnamed value that a format gives an edge."""
    if weight not in (AUTO, COUNT, None, "weight"):
        raise CoterieError(f"this format does not name its weights, so it has no {weight!r}")
    return weight is not None


def numbered(n_nodes: int) -> np.ndarray:
    """The names of nodes that a file numbers from 1."""
    return np.arange(1, n_nodes + 1, dtype=np.int64)


def with_weights(edges: Edges, weights: np.ndarray | None, weight: Any) -> Edges:
    """Add the file's weights, or what the user asked for in their place."""
    edges = edges._replace(weights=weights, count_rows=weight == COUNT)
    # Counting needs the weights only for their signs.
    return edges._replace(weights=None) if edges.count_rows and not edges.is_signed else edges


def joined(parts: list[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Join parts that each have sources, targets and perhaps weights."""
    source, target = (np.concatenate([part[end] for part in parts]) for end in (0, 1))
    if all(weights is None for *_, weights in parts):
        return source, target, None
    return (
        source,
        target,
        np.concatenate([np.ones(len(s)) if w is None else w for s, _, w in parts]),
    )


def string_array(data: bytes | np.ndarray, offsets: np.ndarray) -> pa.Array:
    """An Arrow array over a buffer. `pa.array` would import pandas."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


class Words:
    """The words of a text, by index. Row r has ``counts[r]`` of them, from ``first[r]`` on.

    Lines that start with ``%`` are no rows, nor are blank ones unless ``keep_blank``.
    """

    def __init__(self, text: str, first_line: int, *, keep_blank: bool = False) -> None:
        data = np.frombuffer(f" {text} ".encode(), np.uint8)
        in_word = data > ord(" ")
        borders = np.flatnonzero(in_word[1:] != in_word[:-1])
        starts = borders[::2] + 1
        offsets = np.zeros(len(starts) + 1, np.int64)
        np.cumsum(borders[1::2] - borders[::2], out=offsets[1:])
        self._words = string_array(data[in_word], offsets)
        self._ends = np.searchsorted(starts, np.flatnonzero(data == ord("\n")))
        self._first_line = first_line
        counts = np.diff(self._ends, prepend=0)
        first, is_row = self._ends - counts, (counts > 0) | keep_blank
        if "%" in text:
            is_row[counts > 0] &= data[starts[first[counts > 0]]] != ord("%")
        self.first, self.counts = first[is_row], counts[is_row]

    def spread(self, skip: int = 0, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The row and the index of every ``step``-th word of each row, past its first ``skip``."""
        counts = np.maximum(self.counts - skip, 0) // step
        rows = np.repeat(np.arange(len(counts)), counts)
        origins = self.first + skip - step * (np.cumsum(counts) - counts)
        return rows, origins[rows] + step * np.arange(len(rows))

    def texts(self, indices: np.ndarray) -> list[str]:
        return self._take(indices).to_pylist()

    def numbers(self, indices: np.ndarray) -> np.ndarray:
        numbers, bad = as_numbers(pa.chunked_array([self._take(indices)]))
        if bad is not None:
            raise self.fault(indices[bad], "is not a number")
        return numbers

    def nodes(self, indices: np.ndarray, n_nodes: int) -> np.ndarray:
        """Positions from 0, for words that number nodes from 1."""
        values = self.numbers(indices)
        is_node = (values >= 1) & (values <= n_nodes) & (values == np.floor(values))
        if not is_node.all():
            raise self.fault(indices[is_node.argmin()], f"is not a node from 1 to {n_nodes:,}")
        return values.astype(np.int32) - 1

    def weights(self, indices: np.ndarray) -> np.ndarray:
        return checked_weights(self.numbers(indices), lambda row: self.place(indices[row]))

    def edge_weights(self, has_weight: np.ndarray) -> np.ndarray | None:
        """The third word of the rows that have a weight, and 1 for the others."""
        if not has_weight.any():
            return None
        weights = np.ones(len(has_weight))
        weights[has_weight] = self.weights(self.first[has_weight] + 2)
        return weights

    def entries(self, indices: np.ndarray, weighted: bool) -> tuple[np.ndarray, np.ndarray | None]:
        """Which cells of a matrix are not zero, and their weights unless all are 1."""
        values = self.weights(indices) if weighted else self.numbers(indices)
        cells = np.flatnonzero(values)
        return cells, values[cells] if weighted and (values[cells] != 1).any() else None

    def require(self, is_right: np.ndarray, what: str) -> None:
        """Refuse the first row that is not right."""
        if not is_right.all():
            row = is_right.argmin()
            first = self.first[row]
            text = " ".join(self.texts(first + np.arange(min(self.counts[row], 40))))
            raise CoterieError(f"{self.place(first)}: {shown(text)} is not {what}")

    def place(self, index: int) -> str:
        return f"line {self._first_line + np.searchsorted(self._ends, index, 'right')}"

    def fault(self, index: int, what: str) -> CoterieError:
        return CoterieError(f"{self.place(index)}: {shown(self._words[int(index)].as_py())} {what}")

    def _take(self, indices: np.ndarray) -> pa.Array:
        buffer = pa.py_buffer(np.ascontiguousarray(indices, np.int64))
        return self._words.take(pa.Array.from_buffers(pa.int64(), len(indices), [None, buffer]))
