"""The plot of the adjacency matrix, reordered by community."""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.graph.graph import Graph
from coterie.view.canvas import PLAIN, axes, divided, names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CELLS = 300
_MOST_NAMES = 80


def matrix(graph: Any, result: Any = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the adjacency matrix ordered by community, with the hubs first within each.

    Call it as ``matrix(result)`` or ``matrix(graph, result)``. Past 300 nodes a cell covers
    several, and shows their mean weight for each pair.
    """
    shown = divided(graph, result)
    graph, sizes, n = shown.graph, shown.partition.sizes, shown.graph.n_nodes
    ax = axes(ax, 8, 7.2)
    ax.set(title=shown.title, xticks=[], yticks=[])
    if not n:
        return ax
    from matplotlib.patches import Rectangle

    family = shown.families
    ranking = np.lexsort((-sizes, family, -np.bincount(family, sizes)[family]))
    order = np.lexsort((-graph.strengths, np.argsort(ranking)[shown.codes]))
    _add_cells(ax, _cells(graph, order), graph)
    sizes, fills = sizes[ranking], shown.fills[ranking]
    starts = np.cumsum(sizes) - sizes
    for start, size, fill in zip(starts, sizes, fills, strict=True):
        if size * _MOST_CELLS >= n:
            ax.add_patch(Rectangle((start, start), size, size, fill=False, ec=fill, lw=1.4))
    wide = sizes >= n / 45
    middles, ids = (starts + sizes / 2)[wide], shown.partition.ids[ranking[wide]].astype(str)
    ax.set_xticks(middles, ids, size=8)
    ax.set_xlabel("community" if wide.any() else "nodes, by community")
    if n <= _MOST_NAMES:
        ax.set_yticks(np.arange(n) + 0.5, names(graph, order), size=min(9, 420 / n), **PLAIN)
    else:
        ax.set_yticks(middles, ids, size=8)
    ax.tick_params(length=0)
    return ax


def _cells(graph: Graph, order: np.ndarray) -> np.ndarray:
    """The mean of the reordered matrix over squares of near-equal size."""
    n, side = graph.n_nodes, min(graph.n_nodes, _MOST_CELLS)
    band = np.empty(n, np.int32)
    band[order] = np.arange(n) * side // n
    cell = np.repeat(band * side, np.diff(graph.indptr)) + band[graph.indices]
    sums = np.bincount(cell, graph.weights, side * side).reshape(side, side)
    widths = np.bincount(band)
    return (sums + np.diag(np.bincount(band, graph.loops))) / np.outer(widths, widths)


def _add_cells(ax: "Axes", cells: np.ndarray, graph: Graph) -> None:
    from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize

    n, filled = graph.n_nodes, cells[cells > 0]
    varied = filled.size > 0 and filled.min() < filled.max()
    image = ax.imshow(
        np.ma.masked_equal(cells, 0),
        cmap=LinearSegmentedColormap.from_list("ink", ["#dddddd", "#000000"]),
        norm=LogNorm() if varied else Normalize(0, filled.max() if filled.size else 1),
        extent=(0, n, n, 0),
        origin="upper",
        interpolation="nearest",
    )
    if varied:
        binned = "mean weight for each pair" if graph.weighted else "share of pairs linked"
        label = binned if len(cells) < n else "weight"
        ax.figure.colorbar(image, ax=ax, shrink=0.6, label=label, format="{x:g}")
