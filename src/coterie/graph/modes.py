"""How the nodes of a two-mode graph are named and matched, when user 1 and item 1 are two nodes.

A node's name is its id. If some id is on both sides, every name is a pair ``(side, id)`` instead,
so names always differ. Such a pair is accepted as input on any two-mode graph.
"""

from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import SIDE_NAMES
from coterie.io.names import locate, name_array, spelled
from coterie.phrases import listed


class Modes(NamedTuple):
    """Each node's id as it was given, and its side."""

    ids: np.ndarray
    sides: np.ndarray  # True on the second side
    side_names: tuple[str, str]

    @classmethod
    def of_columns(cls, ids: np.ndarray, side: Any) -> "Modes | None":
        """From a table's columns ``node`` and ``side``; None unless that holds one or two names."""
        names = list(dict.fromkeys(side))
        if len(names) not in (1, 2) or not all(isinstance(name, str) for name in names):
            return None
        first, second = SIDE_NAMES if set(names) == set(SIDE_NAMES) else [*names, ""][:2]
        return cls(ids, np.asarray(side, object) != first, (first, second))

    def side_column(self) -> np.ndarray:
        """The name of each node's side."""
        return np.array(self.side_names, object)[self.sides.astype(np.intp)]

    def nodes(self) -> np.ndarray:
        """A distinct name for each node."""
        shares_ids = (locate(self.ids[self.sides], self.ids[~self.sides]) >= 0).any()
        return self.pairs() if shares_ids else self.ids

    def pairs(self) -> np.ndarray:
        """``(side, id)`` for each node."""
        pairs = zip(self.side_column().tolist(), self.ids.tolist(), strict=True)
        return np.fromiter(pairs, object, len(self.ids))

    def select(self, positions: np.ndarray) -> "Modes":
        """Keep the nodes at these positions."""
        return Modes(self.ids[positions], self.sides[positions], self.side_names)

    def find(self, ids: np.ndarray, second: bool) -> np.ndarray:
        """The position of each id on one side, or -1."""
        members = np.flatnonzero(self.sides == second)
        return np.append(members, -1)[locate(ids, self.ids[members])]

    def is_swapped(self, others: "Modes") -> bool:
        """Whether the others' first side is our second. Sides pair by name, or else by order."""
        first, second = others.side_names
        return first == self.side_names[1] or second == self.side_names[0]

    def spelled(self, others: "Modes") -> "Modes":
        """Give each of the ``others`` the id that is written the same way on its side here."""
        ids = others.ids.astype(object)
        for side in (False, True):
            members, ours = others.sides == side, self.sides == (side != self.is_swapped(others))
            ids[members] = name_array(spelled(ids[members], self.ids[ours]))
        return others._replace(ids=name_array(ids))

    def find_sided(self, others: "Modes") -> np.ndarray:
        """The position of each of the ``others``, or -1."""
        positions = np.empty(len(others.ids), np.int64)
        for side in (False, True):
            members = others.sides == side
            positions[members] = self.find(others.ids[members], side != self.is_swapped(others))
        return positions

    def find_names(self, names: np.ndarray) -> np.ndarray:
        """The position of each bare id, pair ``(side, id)`` or text ``side:id``, or -1."""
        on_first, on_second = self.find(names, False), self.find(names, True)
        if (on_both := (on_first >= 0) & (on_second >= 0)).any():
            name = names.item(int(on_both.argmax()))
            pairs = listed(list(zip(self.side_names, repeat(name))))
            raise CoterieError(f"both sides have a node {name!r}: give its side too, as in {pairs}")
        positions = np.maximum(on_first, on_second)
        if (unknown := positions < 0).any() and names.dtype == object:
            pairs_by_text = self.pairs_by_text()
            asked = [pairs_by_text.get(name, name) for name in names[unknown].tolist()]
            positions[unknown] = locate(name_array(asked), self.pairs())
        return positions

    def pairs_by_text(self) -> dict[str, tuple[str, Any]]:
        """Each pair under ``side:id``, and under ``left:id`` or ``right:id`` as in saved files."""
        pairs, sides = self.pairs().tolist(), self.sides.tolist()
        return {
            f"{names[second]}:{pair[1]}": pair
            for names in (("left", "right"), self.side_names)
            for pair, second in zip(pairs, sides, strict=True)
        }


def renamed(names: np.ndarray, modes: Modes | None, target: Any) -> np.ndarray:
    """``names``, whose sides are ``modes`` if known, as a graph or labelling calls those nodes.

    The name of a node that ``target`` lacks matches none of its own.
    """
    if target.modes is None or names is target.nodes:
        return names
    if modes is not None and not modes.side_names[1]:
        # A table of one side has no order of sides to go by, so only its name can place it.
        modes = modes if modes.side_names[0] in target.modes.side_names else None
    positions = target.modes.find_names(names) if modes is None else target.modes.find_sided(modes)
    if (found := positions >= 0).all():
        return target.nodes[positions]
    result = (names if modes is None else modes.pairs()).astype(object)
    result[found] = target.nodes[positions[found]]
    return name_array(result)


def spellings(target: Any) -> dict[str, Any]:
    """The nodes of a graph or labelling by their text, which on two sides may be ``side:id``."""
    nodes = target.nodes.tolist()
    if target.modes is None:
        return {str(node): node for node in nodes}
    ids = {str(name): name for name in target.modes.ids.tolist()}
    return {str(node): node for node in nodes} | target.modes.pairs_by_text() | ids


def node_columns(nodes: np.ndarray, modes: Modes | None) -> dict[str, np.ndarray]:
    """The first columns of a table of nodes: ``node``, and ``side`` on a two-mode graph."""
    return {"node": nodes} if modes is None else {"node": modes.ids, "side": modes.side_column()}
