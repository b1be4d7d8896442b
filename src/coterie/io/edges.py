"""The form that every input takes before it becomes a graph, and the checks that all share."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError

AUTO = "auto"
COUNT = "count"
SIDE_NAMES = ("source", "target")  # where the input gives none
AXIS_NAMES = ("row", "column")

MAX_NODES = 2**31 - 1
# A node without edges costs its maker nothing, and us some 100 bytes.
MAX_NODES_BEYOND_EDGES = 100_000_000
# Every layer holds a weight for each pair that any layer links, so their product takes the memory.
MAX_LAYERS = 1_000
MAX_LAYERED_PAIRS = 500_000_000


class Hint(Enum):
    """What the headings of a table suggest of its two columns of nodes."""

    ONE_KIND = auto()  # source and target
    UNNAMED = auto()
    DIFFERENT_WORDS = auto()  # donor and candidate
    TWO_KINDS = auto()  # user and item


class Edges(NamedTuple):
    """Edges as they were given: repeats, both directions and self-loops included."""

    nodes: np.ndarray  # ids as given; with `sides`, one id may stand once on each side
    source: np.ndarray  # positions in `nodes`
    target: np.ndarray
    weights: np.ndarray | None = None  # a negative one makes the graph signed
    notes: tuple[str, ...] = ()
    count_rows: bool = False
    is_matrix: bool = False  # where an entry and its mirror are the usual way to give one edge
    attributes: Mapping[str, np.ndarray] = {}  # each aligned with `nodes`
    sides: np.ndarray | None = None  # two-mode: a bool for each node, True on the second side
    side_names: tuple[str, str] = SIDE_NAMES
    directed: bool = False  # each edge is an arc from its source to its target
    layers: tuple[Any, ...] = ()  # their names
    layer: np.ndarray | None = None  # with `layers`, each edge's position in them
    hint: Hint | None = None  # until it is settled if `side_names` head one kind of node or two
    times: Any = None  # of each edge, if they were asked for
    layer_column: Any = None  # the column or attribute that `layer` was read from

    @property
    def is_signed(self) -> bool:
        """Whether any weight is negative."""
        return self.weights is not None and bool(self.weights.min(initial=0) < 0)

    def select(self, rows: np.ndarray) -> "Edges":
        """Keep these edges, and every node.

        Parameters
        ----------
        rows
            The edges' positions, or a boolean for each edge.

        Returns
        -------
        Edges
            A copy with those edges alone.
        """
        return self._replace(
            source=self.source[rows],
            target=self.target[rows],
            weights=None if self.weights is None else self.weights[rows],
            layer=None if self.layer is None else self.layer[rows],
        )


def two_sided(edges: Edges, first: np.ndarray, second: np.ndarray) -> Edges:
    """Edges whose sources are positions in the ids ``first``, and whose targets in ``second``."""
    sides = np.repeat([False, True], [len(first), len(second)])
    return edges._replace(
        nodes=np.append(first, second), target=edges.target + len(first), sides=sides
    )


def check_size(n_nodes: int, n_rows: int) -> None:
    """Refuse a graph past the limits, before memory is taken for its nodes."""
    if n_nodes > MAX_NODES:
        raise CoterieError(f"the graph has {n_nodes:,} nodes; the limit is {MAX_NODES:,}")
    if n_nodes > 2 * n_rows + MAX_NODES_BEYOND_EDGES:
        raise CoterieError(
            f"the graph has {n_nodes:,} nodes for {n_rows:,} edges; the limit is "
            f"{MAX_NODES_BEYOND_EDGES:,} nodes without edges. If large ids served as matrix "
            "positions, pass a table of edges instead"
        )


def checked_weights(values: Any, place: Callable[[int], str]) -> np.ndarray:
    """Return float64 weights, or name the first bad one by ``place(its position)``."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "c":
        raise CoterieError("weights must be real numbers, not complex ones")
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        raise CoterieError("weights must be numbers, not dates or durations")
    try:
        weights = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        weights = None
    if weights is None or weights.ndim != 1:
        row = next(row for row, value in enumerate(values) if not is_number(value))
        raise CoterieError(f"{place(row)}: the weight {values[row]!r} is not a number")
    if not (finite := np.isfinite(weights)).all():
        row = int(np.argmin(finite))
        fault = "missing (NaN)" if np.isnan(weights[row]) else f"infinite ({weights[row]:g})"
        raise CoterieError(
            f"{place(row)}: the weight is {fault}. Weights must be finite; "
            "weight=None (--no-weight) ignores them"
        )
    return weights


def pair_namer(nodes: np.ndarray, source: np.ndarray, target: np.ndarray) -> Callable[[int], str]:
    """Name an edge by its two nodes, for input that has no rows to point at."""
    return lambda edge: f"edge ({nodes.item(source[edge])!r}, {nodes.item(target[edge])!r})"


def is_number(value: Any) -> bool:
    """Whether ``value`` converts to a float."""
    try:
        float(value)
    except (TypeError, ValueError, OverflowError):
        return False
    return True
