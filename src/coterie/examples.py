"""Well-known small networks, from the data that NetworkX ships."""

from typing import TYPE_CHECKING

from coterie.errors import CoterieError

if TYPE_CHECKING:
    from coterie.graph.graph import Graph

# The NetworkX function, and the attribute that holds the weights.
_SOURCES = {
    "les-miserables": ("les_miserables_graph", "weight"),
    "karate": ("karate_club_graph", None),  # The literature uses it without weights.
    "florentine-families": ("florentine_families_graph", None),
    "southern-women": ("davis_southern_women_graph", None),
}
_SIDE_NAMES = {"southern-women": ("woman", "event")}
NAMES = tuple(_SOURCES)


def load(name: str, *, weighted: bool = True) -> "Graph":
    """Return the example of this name; ``NAMES`` lists them. Nothing is downloaded.

    >>> load("karate")
    <Graph: 34 nodes, 78 edges>
    """
    if name not in _SOURCES:
        raise CoterieError(f"no example is named {name!r}: choose from {', '.join(NAMES)}")
    import networkx

    from coterie.graph.graph import Graph

    function, weight = _SOURCES[name]
    graph = Graph(getattr(networkx, function)(), weight=weight if weighted else None)
    if name in _SIDE_NAMES:
        return Graph(graph.to_edges()._replace(side_names=_SIDE_NAMES[name]))
    return graph
