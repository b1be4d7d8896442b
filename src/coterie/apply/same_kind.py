"""Holding the graph of an update to the kind of the earlier result."""

from collections.abc import Callable, Mapping
from typing import Any

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.kinds import DIRECTED, MULTILAYER, TWO_MODE, kind_options

_KINDS = {"two_mode": TWO_MODE, "directed": DIRECTED, "layer": MULTILAYER}
_WAY_ON = (
    "Read the new graph as the same kind, with ct.Graph's two_mode=, directed= and layer= "
    "(--two-mode, --one-mode, --directed, --layer) or, to change the kind, run detect"
)


def read_like(previous: Any, read: Callable[..., Graph]) -> Graph:
    """Call ``read`` with the options that give the kind of the earlier result."""
    known = _known_options(previous)
    try:
        return read(**known)
    except CoterieError as error:
        if not (known.get("two_mode") or known.get("layer")):
            raise
        raise CoterieError(
            f"{error}. The earlier result is of a {_described(known)} graph. {_WAY_ON}"
        ) from None


def check_same_kind(previous: Any, graph: Graph) -> None:
    """Refuse a graph whose sides, direction or layers are not as the earlier result's were."""
    known, found = _known_options(previous), kind_options(graph)
    if any(bool(value) != bool(found[name]) for name, value in known.items()):
        raise CoterieError(
            f"the earlier result is of a {_described(known)} graph, and the new graph is "
            f"{_described(found)}. {_WAY_ON}"
        )


def _known_options(previous: Any) -> dict[str, Any]:
    if isinstance(graph := getattr(previous, "graph", None), Graph):
        return kind_options(graph)
    stated = getattr(previous, "graph_kind", None) or {}
    return {name: stated[name] for name in _KINDS if name in stated}


def _described(options: Mapping[str, Any]) -> str:
    return ", ".join(kind for name, kind in _KINDS.items() if options.get(name)) or "plain"
