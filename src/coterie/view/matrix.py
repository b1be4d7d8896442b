"""The plot of the adjacency matrix, reordered by community."""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.view.canvas import Divided, axes, divided, names, side_names
from coterie.view.fonts import lettering
from coterie.view.palette import NEGATIVE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_MOST_CELLS = 300
_MOST_NAMES = 80


def matrix(
    graph: Any, result: Any = None, *, layer: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw the adjacency matrix ordered by community, with the hubs first within each.

    Past 300 nodes a cell covers several, and shows their mean weight for each pair. Rows are the
    first side of a two-mode graph, and the sources of a directed one. Negative cells are red.

    Parameters
    ----------
    graph, result, layer, ax
        As in `network`.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn in.
    """
    shown = divided(graph, result, layer)
    graph, sizes = shown.graph, shown.partition.sizes
    ax = axes(ax, 8, 7.2)
    ax.set(xticks=[], yticks=[])
    shown.entitle(ax)
    family = shown.families
    ranking = np.lexsort((-sizes, family, -np.bincount(family, sizes)[family]))
    rank = np.argsort(ranking)[shown.codes]
    rows = columns = np.lexsort((-graph.strengths, rank))
    if graph.sides is not None:
        rows, columns = rows[~graph.sides[rows]], rows[graph.sides[rows]]
    if not (rows.size and columns.size):
        return ax
    heights, widths = (np.bincount(rank[nodes], minlength=sizes.size) for nodes in (rows, columns))
    _add_cells(ax, shown, rows, columns)
    _add_boxes(ax, heights, widths, shown.fills[ranking])
    ids = shown.partition.ids[ranking]
    is_marked = _mark_communities(ax.xaxis, widths, ids)
    if rows.size <= _MOST_NAMES:
        _name_nodes(ax.yaxis, names(graph, rows))
    else:
        _mark_communities(ax.yaxis, heights, ids)
    ax.tick_params(length=0)
    ax.set_xlabel("community" if is_marked else "nodes, by community")
    if graph.is_two_mode or graph.is_directed:
        titles, style = side_names(graph) if graph.is_two_mode else (["source", "target"], {})
        for axis, title in zip((ax.yaxis, ax.xaxis), titles, strict=True):
            axis.set_label_text(f"{title}, by community", **style)
    if graph.is_two_mode and columns.size <= _MOST_NAMES:
        _name_nodes(ax.xaxis, names(graph, columns), rotation=90)
    return ax


def _mark_communities(axis: "Axis", sizes: np.ndarray, ids: np.ndarray) -> bool:
    wide = sizes >= sizes.sum() / 45
    axis.set_ticks((np.cumsum(sizes) - sizes / 2)[wide], ids[wide].astype(str), size=8)
    return bool(wide.any())


def _name_nodes(axis: "Axis", texts: list[str], **options: Any) -> None:
    texts, style = lettering(texts)
    axis.set_ticks(
        np.arange(len(texts)) + 0.5, texts, size=min(9, 420 / len(texts)), **style | options
    )


def _add_boxes(ax: "Axes", heights: np.ndarray, widths: np.ndarray, fills: np.ndarray) -> None:
    from matplotlib.patches import Rectangle

    lefts, tops = np.cumsum(widths) - widths, np.cumsum(heights) - heights
    shares = np.maximum(heights / heights.sum(), widths / widths.sum())
    for at in np.flatnonzero(shares * _MOST_CELLS >= 1):
        corner = lefts[at], tops[at]
        ax.add_patch(Rectangle(corner, widths[at], heights[at], fill=False, ec=fills[at], lw=1.4))


def _cells(shown: Divided, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The mean of the reordered matrix over rectangles of near-equal size."""
    ties, bands = shown.ties, np.full((2, shown.graph.n_nodes), -1, np.int32)
    for band, nodes in zip(bands, (rows, columns), strict=True):
        band[nodes] = np.arange(nodes.size) * min(nodes.size, _MOST_CELLS) // nodes.size
    pairs = np.outer(np.bincount(bands[0, rows]), np.bincount(bands[1, columns]))
    ways = [(ties.source, ties.target, np.asarray(ties.weights))]
    if not ties.directed or shown.graph.is_two_mode:
        ways.append((ties.target, ties.source, ways[0][2] * (ties.source != ties.target)))
    sums = np.zeros(pairs.size)
    for source, target, weights in ways:
        row = bands[0, source]
        cells = (row * pairs.shape[1] + bands[1, target])[row >= 0]
        sums += np.bincount(cells, weights[row >= 0], pairs.size)
    return sums.reshape(pairs.shape) / pairs


def _add_cells(ax: "Axes", shown: Divided, rows: np.ndarray, columns: np.ndarray) -> None:
    from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, LogNorm, Normalize

    cells = _cells(shown, rows, columns)
    filled = cells[cells != 0]
    varied = filled.size > 0 and filled.min() < filled.max()
    shades = ["#dddddd", "#000000"]
    norm = LogNorm() if varied else Normalize(0, filled.max() if filled.size else 1)
    if (filled < 0).any():
        shades, norm, varied = [NEGATIVE, "#ffffff", "#000000"], CenteredNorm(), True
    image = ax.imshow(
        np.ma.masked_equal(cells, 0),
        cmap=LinearSegmentedColormap.from_list("ink", shades),
        norm=norm,
        extent=(0, columns.size, rows.size, 0),
        aspect=columns.size / rows.size,
        origin="upper",
        interpolation="nearest",
    )
    if varied:
        is_plain = not (shown.graph.weighted or shown.graph.relations)
        binned = "share of pairs linked" if is_plain else "mean weight for each pair"
        label = binned if cells.size < rows.size * columns.size else "weight"
        bar = ax.figure.colorbar(image, ax=ax, shrink=0.6, label=label, format="{x:g}")
        bar.ax.yaxis.set_minor_formatter("{x:g}" if filled.max() < 10 * filled.min() else "")
