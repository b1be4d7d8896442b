"""Nodes and edges that come one record at a time, with ids and attributes, as in GML and XML."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.names import typed_names
from coterie.io.objects.attributes import are_classes, with_edge_attributes
from coterie.io.request import Request
from coterie.io.tables.dialect import shown
from coterie.io.ties import with_direction

MAX_EMPTY_CELLS = 100_000_000
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


class Table:
    """The attributes of the nodes, or of the edges, as text."""

    def __init__(self) -> None:
        self.marks = array("q")  # where each record is in the file
        self.columns: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self.defaults: dict[str, str] = {}
        self.types: dict[str, str] = {}
        self.repeated: dict[str, int] = {}  # the first record with two values of an attribute

    def put(self, name: str, row: int, value: str) -> None:
        if self.columns[name].setdefault(row, value) != value:
            self.repeated.setdefault(name, row)

    @property
    def names(self) -> list[str]:
        return list({**self.columns, **self.defaults})

    def column(self, name: str) -> list[Any]:
        default = repeat(self.defaults.get(name))
        return list(map(self.columns[name].get, range(len(self.marks)), default))


class Records:
    """What a parser has found. ``line_of`` turns a record's mark into its line."""

    def __init__(self, line_of: Callable[[int], int] = int) -> None:
        self.ids: list[str] = []
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.nodes, self.edges = Table(), Table()
        self.are_arcs: bool | None = None  # unless the file says
        self._line_of = line_of

    def to_edges(self, request: Request) -> Edges:
        position: dict[str, int] = {}
        for row, name in enumerate(self.ids):
            if position.setdefault(name, row) != row:
                place = self._place(self.nodes, row)
                raise CoterieError(f"{place}: an earlier node has the id {shown(name)} too")
        source, target = (self._locate(ends, position) for ends in (self.sources, self.targets))
        edges = Edges(typed_names(self.ids), source, target, attributes=self._attributes())
        at_edge = partial(self._place, self.edges)
        edges = with_edge_attributes(
            edges, request, self.edges.names, self._values, at_edge, is_file=True
        )
        return with_direction(edges, request, self.are_arcs)

    def _place(self, table: Table, row: int) -> str:
        return f"line {self._line_of(table.marks[row])}"

    def _locate(self, ends: list[str], position: dict[str, int]) -> np.ndarray:
        try:
            return np.fromiter(map(position.__getitem__, ends), np.int32, len(ends))
        except KeyError as error:
            place = self._place(self.edges, ends.index(error.args[0]))
            raise CoterieError(f"{place}: no node has the id {shown(error.args[0])}") from None

    def _values(self, key: str) -> list[Any]:
        if key in self.edges.repeated:
            raise CoterieError(
                f"{self._place(self.edges, self.edges.repeated[key])}: the edge has several "
                f"values of {key!r}; weight=None (--no-weight) ignores weights"
            )
        return self.edges.column(key)

    def _attributes(self) -> dict[str, np.ndarray]:
        table = self.nodes
        n_cells = len(table.names) * len(self.ids)
        if n_cells - sum(map(len, table.columns.values())) > MAX_EMPTY_CELLS:
            raise CoterieError(
                f"the nodes leave over {MAX_EMPTY_CELLS:,} values of their "
                f"{len(table.names):,} attributes empty, which is the limit"
            )
        found = {name: _typed(table.column(name), table.types.get(name)) for name in table.names}
        if "label" in found and "name" not in found and not are_classes(table.column("label")):
            del found["label"]
            labels = zip(table.column("label"), self.ids, strict=True)
            if (names := [label or name for label, name in labels]) != self.ids:
                found["name"] = np.array(names, object)
        return found


def _typed(values: list[Any], kind: str | None) -> np.ndarray:
    """Numbers or truth values if the file says so and all are; otherwise the text as it is."""
    if kind in ("int", "integer", "long", "short", "byte", "number"):
        with suppress(TypeError, ValueError):
            integers = list(map(int, values))
            return np.array(integers, np.int64 if max(map(abs, integers)) < 2**63 else object)
        kind = "double"
    if kind in ("float", "double"):
        with suppress(ValueError):
            return np.array([value or "nan" for value in values], np.float64)
    if kind == "boolean":
        with suppress(KeyError):
            return np.array([_TRUTH[value.strip().lower()] if value else None for value in values])
    return np.array(values, object)
