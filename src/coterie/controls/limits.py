"""What a user may demand of `detect`'s communities, and whether a graph can give it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.labels import as_labelling, locate
from coterie.io.names import name_array
from coterie.multilevel.clusters import FREE
from coterie.phrases import counted, listed
from coterie.runtime.options import check_whole

NO_SOLUTION = (
    "found no connected communities within these limits, and the graph may have none "
    "(leaves can only join their one neighbour): widen min_size, max_size or k"
)
# A component is minor beside one ten times its size, and tiny if it is also under 30 nodes.
_DWARFED, _TINY = 10, 30


@dataclass(frozen=True, slots=True)
class Limits:
    """``anchors`` gives each fixed node a position in ``ids``, and each other node FREE."""

    k: int | None
    least: int
    most: float
    anchors: np.ndarray
    ids: np.ndarray
    # Labels that met these limits before the graph changed, and are the better start; -1 if new.
    earlier: np.ndarray | None = None
    changed: np.ndarray | None = None  # with those, the only nodes that may move

    @classmethod
    def of(
        cls,
        graph: Graph,
        k: Any = None,
        min_size: Any = None,
        max_size: Any = None,
        fixed: Any = None,
        initial: Any = None,
    ) -> "Limits":
        least = 1 if min_size is None else check_whole("min_size", min_size, 1)
        most = math.inf if max_size is None else check_whole("max_size", max_size, 1)
        if least > most:
            raise CoterieError(f"min_size ({least}) is more than max_size ({most})")
        k = None if k is None else check_whole("k", k, 1)
        return cls(k, least, most, *_anchors(graph, fixed, initial))

    @property
    def bind(self) -> bool:
        return bool(self.options())

    def options(self) -> dict[str, Any]:
        """The limits that were set, by their public names."""
        given = {
            "k": self.k,
            "min_size": self.least if self.least > 1 else None,
            "max_size": self.most if self.most < math.inf else None,
            "n_fixed": int(np.count_nonzero(self.anchors != FREE)) if self.ids.size else None,
        }
        return {name: value for name, value in given.items() if value is not None}

    def are_met(self, sizes: np.ndarray) -> bool:
        fit = (sizes >= self.least) & (sizes <= self.most)
        return self.k in (None, sizes.size) and bool(fit.all())

    def set_apart(self, component: np.ndarray) -> np.ndarray:
        """Mark the components that ``k`` and ``min_size`` do not count.

        They are the tiny ones, those under ``min_size``, and as many minor ones as ``k`` has no
        room for. The largest always counts, as does one with a fixed node.
        """
        sizes = np.bincount(component)
        if self.k is None and self.least == 1:
            return np.zeros(sizes.size, np.bool_)
        minor = (sizes * _DWARFED <= sizes.max()) | (sizes == 1) & (sizes.max() > 1)
        apart = minor & (sizes < _TINY) | (sizes < self.least)
        if self.k is not None:
            apart |= minor & (np.argsort(np.argsort(-sizes, kind="stable")) >= self.k)
            if self.k > (sizes[~apart] // self.least).sum():  # Such a k must mean all the nodes.
                apart = sizes < self.least
        apart[sizes.argmax()] = apart[component[self.anchors != FREE]] = False
        return apart

    def among(self, nodes: np.ndarray, counted: bool) -> "Limits":
        """The limits on the marked nodes: all of them if these are ``counted``, or else the cap."""
        earlier, changed = (None if v is None else v[nodes] for v in (self.earlier, self.changed))
        limits = replace(self, anchors=self.anchors[nodes], earlier=earlier, changed=changed)
        return limits if counted else replace(limits, k=None, least=1, ids=self.ids[:0])

    def counts(self, component: np.ndarray) -> tuple[int, int]:
        """The fewest and the most communities that could do, or an error that says why none can."""
        sizes = np.bincount(self._joined(component))
        sizes = sizes[sizes > 0]
        fewest = np.maximum(np.ceil(sizes / self.most), 1).astype(np.int64)
        most = sizes // self.least
        if (most == 0).any():
            raise CoterieError(
                f"min_size={self.least} cannot be met: communities are connected, and a component "
                f"that must count has only {counted(int(sizes.min()), 'node')}. Lower min_size"
            )
        if (fewest > most).any():
            raise CoterieError(
                f"a component of {sizes[fewest > most][0]:,} nodes cannot be divided into "
                f"communities of {self.least} to {self.most} nodes"
            )
        held = np.bincount(self.anchors[self.anchors != FREE])
        if (held > self.most).any():
            raise CoterieError(
                f"fixed puts {held.max():,} nodes in community {self.ids[held.argmax()]}, "
                f"which is more than max_size={self.most}"
            )
        low, high = max(int(fewest.sum()), self.ids.size), int(most.sum())
        if self.k is None:
            return low, high
        if self.k < sizes.size:
            raise CoterieError(
                f"k={self.k} cannot be met: communities are connected, and the graph has "
                f"{sizes.size:,} components that are too large to set apart. "
                "Raise k, or keep only the largest (--largest-component, graph.largest_component())"
            )
        if self.k < low:
            cause = "fixed names" if low == self.ids.size else f"max_size={self.most} takes"
            raise CoterieError(f"k={self.k} cannot be met: {cause} {low:,} communities")
        if self.k > high:
            cause = f" and min_size={self.least}" if self.least > 1 else ""
            nodes = counted(component.size, "node")
            raise CoterieError(
                f"k={self.k} cannot be met with {nodes}{cause}: the most is {high:,}"
            )
        return self.k, self.k

    def _joined(self, pieces: np.ndarray) -> np.ndarray:
        """Pieces with nodes fixed in one community count as connected."""
        if not self.ids.size:
            return pieces
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        fixed = self.anchors != FREE
        ends = pieces[fixed], pieces.size + self.anchors[fixed]
        links = coo_array((np.ones(fixed.sum()), ends), shape=(pieces.size + self.ids.size,) * 2)
        return connected_components(links, directed=False)[1][pieces]


def _anchors(graph: Graph, fixed: Any, initial: Any) -> tuple[np.ndarray, np.ndarray]:
    nodes = graph.nodes
    anchors = np.full(nodes.size, FREE, np.int32)
    if isinstance(fixed, Iterator):
        fixed = list(fixed)
    if fixed is None or (hasattr(fixed, "__len__") and not len(fixed)):
        return anchors, np.empty(0, np.int64)
    if not _names_communities(fixed) and not (fixed := _as_in_initial(graph, fixed, initial)):
        return anchors, np.empty(0, np.int64)
    codes, ids, names, _ = as_labelling(fixed, graph)
    if ids.dtype.kind not in "iu" or ids.min() < 0:
        raise CoterieError(f"fixed ids must be whole numbers from 0, not {listed(ids.tolist())}")
    anchors[_positions(np.arange(codes.size) if names is None else names, nodes)] = codes
    return anchors, ids.astype(np.int64)


def _names_communities(fixed: Any) -> bool:
    return isinstance(fixed, Mapping) or hasattr(fixed, "to_dict") or hasattr(fixed, "codes")


def _as_in_initial(graph: Graph, fixed: Any, initial: Any) -> dict[Any, Any]:
    nodes = graph.nodes
    if initial is None or isinstance(fixed, str) or not isinstance(fixed, Iterable):
        raise CoterieError(
            "fixed must be a dict from node to community id or, with initial=, the nodes that "
            "keep their initial community"
        )
    given = list(fixed)
    if not all(isinstance(mark, bool | np.bool_) for mark in given):
        names = name_array(given)
    elif len(given) == nodes.size:
        names = nodes[np.flatnonzero(given)]
    else:
        raise CoterieError(
            f"fixed has {counted(len(given), 'true or false value')}, but the graph has "
            f"{counted(nodes.size, 'node')}"
        )
    codes, ids, known, _ = as_labelling(initial, graph)
    labels = ids[codes[_positions(names, nodes if known is None else known)]]
    return dict(zip(names.tolist(), labels.tolist(), strict=True))


def _positions(names: np.ndarray, among: np.ndarray) -> np.ndarray:
    positions = locate(names, among)
    if (positions < 0).any():
        raise CoterieError(
            f"fixed names unknown nodes: {listed(names[positions < 0][:9].tolist())}"
        )
    return positions
