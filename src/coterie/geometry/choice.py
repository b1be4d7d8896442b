"""The one place that chooses between the geometric null and the others."""

from typing import TYPE_CHECKING

import numpy as np

from coterie.errors import CoterieError
from coterie.geometry import matrices
from coterie.geometry.recognition import CORRELATIONS, DISTANCES, NEIGHBOURS, Geometry, recognise
from coterie.graph.graph import Graph, as_graph
from coterie.graph.kinds import kinds_of, refuse_kinds
from coterie.models import selection
from coterie.runtime.context import Context

if TYPE_CHECKING:
    from coterie.geometry.space import Space

GEOMETRIC = "geometric"
NULLS = (*selection.NULLS, GEOMETRIC)

_SIMILARITIES = "similarities"
# Each node of a full matrix is linked to so many others, or to a quarter of all.
_NEIGHBOURS = 15


def check_null(graph: Graph, null: str) -> None:
    """Refuse the uniform null where the graph's kind has a null of its own."""
    if null == "uniform":
        refuse_kinds("the uniform null", kinds_of(graph), instead="the default null")


def space_of(graph: Graph, null: str, context: Context) -> "tuple[Space, Geometry] | None":
    """The space that the nodes lie in, if ``null`` is geometric or leaves it to such a graph."""
    if null not in ("auto", GEOMETRIC) or not graph.n_nodes:
        return None
    geometry = recognise(graph) or (_as_told(graph) if null == GEOMETRIC else None)
    if geometry is None:
        return None
    if geometry.kind == CORRELATIONS:
        from coterie.geometry.correlations import FactorSpace  # loads SciPy

        return FactorSpace(matrices.dense(graph) + np.eye(graph.n_nodes), None, context), geometry
    from coterie.geometry.clouds import NeighbourSpace

    if geometry.kind != NEIGHBOURS:
        distances = matrices.dense(graph) * (1 if geometry.kind == DISTANCES else -1)
        ends = matrices.nearest_in(distances, min(_NEIGHBOURS, graph.n_nodes // 4 + 1))
        graph = Graph.from_edges(*ends, nodes=graph.n_nodes)
    return NeighbourSpace(graph, context), geometry


def _as_told(graph: Graph) -> Geometry:
    """How to take a graph that shows no sign of closeness, when the user vouches for it."""
    as_graph(graph)  # refuses edges on a cluster
    if graph.is_two_mode or graph.layers:
        raise CoterieError("the geometric null takes no two-mode or multilayer graph")
    if graph.is_signed or (graph.weighted and graph.indices.size > graph.n_nodes**2 / 2):
        if graph.indices.size < 0.3 * graph.n_nodes * (graph.n_nodes - 1):
            raise CoterieError("the geometric null takes negative weights only in a full matrix")
        return Geometry(_SIMILARITIES, "a matrix of similarities")
    return Geometry(NEIGHBOURS, "a graph of neighbours")
