"""Tell two-mode edges from one-mode ones, and give the nodes their sides.

In a table, user 1 and item 1 are two nodes, while sender 1 and receiver 1 are one. Where the
headings leave this open, the ids tell. Columns that were numbered apart cover different ranges,
and a row (i, i), or rows (i, j) and (j, i), are then coincidences that come as often as chance has
them. One-mode data has far fewer of them, or far more.
"""

from typing import NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import AXIS_NAMES, SIDE_NAMES, Edges, Hint, two_sided
from coterie.io.names import locate, name_array

_SIDE_ATTRIBUTES = "bipartite", "side", "type"  # as NetworkX, Pajek and igraph have them
_SURPRISE = np.log(100)  # nats: once in a hundred times
_FEW_IDS = 10  # Fewer shared ids than this show no pattern.
_LEAST_OUTSIDE = 0.05  # of all ids, for the ranges of two columns to differ


class _Coincidences(NamedTuple):
    """Among the distinct rows whose two ids are both in both columns."""

    loops: int
    mutual_pairs: int
    expected_loops: float  # if rows paired their ids at random

    @property
    def expected_pairs(self) -> float:
        return self.expected_loops**2 / 2

    def are_lacking(self) -> bool:
        """Whether they are too few, as where each tie is listed once and none is a self-loop."""
        counts = (self.loops, self.expected_loops), (self.mutual_pairs, self.expected_pairs)
        return sum(usual - found for found, usual in counts if found <= usual / 5) > _SURPRISE

    def are_mutual(self, allowance: float = 1) -> bool:
        """Whether far more rows than chance would have are returned, as arcs often are."""
        return self.mutual_pairs > 3 * allowance * self.expected_pairs + _FEW_IDS


def with_column_sides(edges: Edges, two_mode: bool | None) -> Edges:
    """Settle whether a table's two columns, or a matrix's two axes, hold different nodes."""
    if edges.sides is not None and (two_mode or (two_mode is None and edges.hint is None)):
        return edges._replace(is_matrix=False, hint=None)
    joined = edges if edges.sides is None else _without_sides(edges)
    if two_mode is None and edges.hint is not None:
        is_disjoint = edges.sides is not None and len(joined.nodes) == len(edges.nodes)
        two_mode = is_disjoint or _is_two_mode(joined)
    if not two_mode or edges.hint is None:
        return joined._replace(hint=None, side_names=SIDE_NAMES)
    edges = _apart(edges) if edges.sides is None else edges
    first, second = edges.side_names
    note = f"Read as two-mode: {first!r} and {second!r} are different kinds of node."
    return edges._replace(notes=(*edges.notes, note), is_matrix=False, hint=None)


def with_node_sides(edges: Edges, two_mode: bool | None) -> Edges:
    """Take the sides from an attribute of the nodes or, if sides are asked for, from the links."""
    if edges.sides is not None or two_mode is False:
        return edges
    for name in edges.attributes if two_mode else _SIDE_ATTRIBUTES:
        values = edges.attributes.get(name, np.empty(0))
        if len(kinds := list(dict.fromkeys(values.tolist()))) != 2 or None in kinds:
            continue
        are_words = all(isinstance(kind, str) and not kind.isdecimal() for kind in kinds)
        sides = np.asarray(values == (kinds[1] if are_words else max(kinds)), bool)
        if len(edges.source) and (sides[edges.source] != sides[edges.target]).all():
            note = f"Read as two-mode, by the nodes' attribute {name!r}."
            names = (kinds[0], kinds[1]) if are_words else SIDE_NAMES
            return _as_saved(
                edges._replace(sides=sides, side_names=names, notes=(*edges.notes, note))
            )
    if not two_mode:
        return edges
    colours = _colours(edges) if not edges.is_matrix or _is_symmetric(edges) else None
    if colours is not None:
        return edges._replace(sides=colours)
    if not edges.is_matrix:
        raise CoterieError("this graph is not two-mode: no two sides have every edge between them")
    attributes = {name: np.tile(values, 2) for name, values in edges.attributes.items()}
    return two_sided(edges, edges.nodes, edges.nodes)._replace(
        attributes=attributes, is_matrix=False, side_names=AXIS_NAMES
    )


def _as_saved(edges: Edges) -> Edges:
    """A saved network names the sides in ``side``, and has ids that they share in ``node``."""
    words, ids = edges.attributes.get("side"), edges.attributes.get("node")
    if words is None or edges.sides is None or words.dtype != object:
        return edges
    names = words[edges.sides.argmin()], words[edges.sides.argmax()]
    if None in names or names[0] == names[1] or (words != np.take(names, edges.sides)).any():
        return edges
    if ids is not None and edges.nodes.tolist() == list(map("{}:{}".format, words, ids)):
        edges = edges._replace(nodes=name_array(ids))
    return edges._replace(side_names=(str(names[0]), str(names[1])))


def _is_two_mode(edges: Edges) -> bool:
    if edges.hint == Hint.TWO_KINDS or not len(edges.source):
        return edges.hint == Hint.TWO_KINDS
    ranks = _ranks(edges.nodes)
    is_named = edges.hint == Hint.DIFFERENT_WORDS
    if not is_named and (ranks is None or not _ranges_differ(edges, ranks)):
        return False
    in_source, in_target = _members(edges)
    n_shared, n_fewer = (in_source & in_target).sum(), min(in_source.sum(), in_target.sum())
    if not n_shared:
        return bool(is_named and n_fewer > 1)
    is_rare = 4 * n_shared < n_fewer
    if ranks is None:  # Equal names are the same thing, unless they are the exception.
        if is_rare:
            raise _unclear(edges)
        return False

    rise = ranks[edges.source] - ranks[edges.target]
    is_sorted = len(rise) >= _FEW_IDS and (rise.min() >= 0 or rise.max() <= 0)
    if not is_named and (is_sorted or n_shared < _FEW_IDS):
        return False
    found = _coincidences(edges, in_source & in_target)
    # Groups whose ids line up on the two sides make self-loops and mutual pairs more common alike.
    aligned = max(1, found.loops / max(found.expected_loops, 1))
    is_one = is_sorted or found.are_lacking() or found.are_mutual(aligned)
    is_apart = _ranges_differ(edges, ranks) and any(
        _has_own_range(ranks[members], len(ranks), needs_all=not found.loops)
        for members in (in_source, in_target)
    )
    is_two = is_apart and not is_one and not found.are_mutual()
    if is_named:
        is_small = n_shared < _FEW_IDS and not found.loops and not is_rare
        is_clear = is_two or (not is_apart and (is_one or is_small))
    else:
        is_two = is_two and edges.hint == Hint.UNNAMED and found.expected_loops > _SURPRISE
        is_trusted = edges.hint == Hint.ONE_KIND and not found.loops
        is_clear = is_two or is_one or is_trusted or not is_apart
    if not is_clear:
        raise _unclear(edges)
    return bool(is_two)


def _unclear(edges: Edges) -> CoterieError:
    example = edges.nodes.item(int(np.logical_and(*_members(edges)).argmax()))
    first, second = edges.side_names
    return CoterieError(
        f"{example!r} is both a {first!r} and a {second!r}, and it is not clear if that is one "
        "node or two. If the columns hold different kinds of thing, such as users and items, pass "
        "two_mode=True (--two-mode); if one kind, two_mode=False (--one-mode)"
    )


def _ranks(nodes: np.ndarray) -> np.ndarray | None:
    """Each id's place in numerical order, or ``None`` unless all are numbers."""
    try:
        values = nodes if nodes.dtype.kind == "i" else nodes.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    ranks = np.arange(len(nodes), dtype=np.int32)
    if (values[1:] < values[:-1]).any():
        ranks[np.argsort(values)] = ranks.copy()
    return ranks


def _ranges_differ(edges: Edges, ranks: np.ndarray) -> bool:
    """Whether many ids lie outside one column's range."""
    is_in_order = (ranks[1:] > ranks[:-1]).all()
    spans = [np.ptp(end if is_in_order else ranks[end]) + 1 for end in edges[1:3]]
    return bool(min(spans) <= (1 - _LEAST_OUTSIDE) * len(ranks))


def _has_own_range(ranks: np.ndarray, n_ids: int, *, needs_all: bool) -> bool:
    """Whether a column has too many of the ids in its range to miss all others by chance."""
    span = np.ptp(ranks) + 1
    surprise = -(n_ids - span) * np.log1p(-len(ranks) / (span + 1))
    return bool(surprise > 2 * _SURPRISE and (not needs_all or len(ranks) >= 0.9 * span))


def _members(edges: Edges) -> tuple[np.ndarray, np.ndarray]:
    in_source, in_target = np.zeros((2, len(edges.nodes)), np.bool_)
    in_source[edges.source] = in_target[edges.target] = True
    return in_source, in_target


def _coincidences(edges: Edges, shared: np.ndarray) -> _Coincidences:
    n, inner = len(shared), shared[edges.source] & shared[edges.target]
    keys = np.sort(edges.source[inner].astype(np.int64) * n + edges.target[inner])
    source, target = np.divmod(keys[np.diff(keys, prepend=-1) > 0], n)
    pairs = np.sort(np.minimum(source, target) * n + np.maximum(source, target))
    chances = np.bincount(source, minlength=n) @ np.bincount(target, minlength=n)
    loops, mutual = int((source == target).sum()), int((np.diff(pairs) == 0).sum())
    return _Coincidences(loops, mutual, float(chances) / max(len(source), 1))


def _apart(edges: Edges) -> Edges:
    """Make the ids of each column the nodes of a side. A node without edges joins the first."""
    in_source, in_target = _members(edges)
    in_source |= ~in_target
    source = (np.cumsum(in_source, dtype=np.int32) - 1)[edges.source]
    target = (np.cumsum(in_target, dtype=np.int32) - 1)[edges.target]
    ids = (name_array(edges.nodes[members]) for members in (in_source, in_target))
    return two_sided(edges._replace(source=source, target=target), *ids)


def _without_sides(edges: Edges) -> Edges:
    """Make one node of an id that is on both sides."""
    kept, position = np.unique(locate(edges.nodes, edges.nodes), return_inverse=True)
    return edges._replace(
        nodes=edges.nodes[kept],
        source=position[edges.source],
        target=position[edges.target],
        attributes={name: values[kept] for name, values in edges.attributes.items()},
        sides=None,
    )


def _is_symmetric(edges: Edges) -> bool:
    n = len(edges.nodes)
    source, target = edges.source.astype(np.int64), edges.target.astype(np.int64)
    return np.array_equal(np.sort(source * n + target), np.sort(target * n + source))


def _colours(edges: Edges) -> np.ndarray | None:
    """Sides that every edge joins. The first has the sources, or each component's first node."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    in_source, in_target = _members(edges)
    if not (in_source & in_target).any():
        return in_target
    # In the double cover, a node and its copy are connected only through a cycle of odd length.
    n = len(edges.nodes)
    ends = np.append(edges.source, edges.target), np.append(edges.target, edges.source) + n
    cover = coo_array((np.ones(len(ends[0]), np.bool_), ends), shape=(2 * n, 2 * n))
    own, copy = connected_components(cover, directed=False)[1].reshape(2, n)
    return None if (own == copy).any() else own > copy
