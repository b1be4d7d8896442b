"""Plots of a graph laid out by community: node by node, or a disc for each community."""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.view.canvas import PLAIN, Divided, axes, divided, names
from coterie.view.layout import Discs, Links, group_links, place_families, place_nodes
from coterie.view.palette import INK, text_colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NODES = 100_000
_MOST_EDGES = 50_000
_MOST_DISCS = 3_000
_MOST_LINKS = 600
_MOST_NAMES = 100
_MOST_IDS = 60
_RASTER_FROM = 5_000  # More shapes than this make a PDF or an SVG slow to open.


def network(
    graph: Any, result: Any = None, *, labels: bool | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw every node, with each community in a disc of its own and its hubs in the middle.

    Call it as ``network(result)`` or ``network(graph, result)``. ``labels`` says whether to write
    the nodes' names; by default they are written for up to 100 nodes.
    """
    shown = divided(graph, result)
    graph, codes, n = shown.graph, shown.codes, shown.graph.n_nodes
    if n > MOST_NODES:
        raise CoterieError(
            f"network draws up to {MOST_NODES:,} nodes, not {n:,}: "
            "use plot.communities or plot.matrix"
        )
    ax = axes(ax, 8, 8)
    discs = place_families(shown.partition.sizes, group_links(graph, codes), shown.families)
    points = place_nodes(graph, codes, discs)
    degree, fills = np.diff(graph.indptr), shown.fills
    source, target = np.repeat(np.arange(n), degree), graph.indices
    edges, title = np.flatnonzero(source < target), shown.title
    if edges.size > _MOST_EDGES:
        title += f"\n{_MOST_EDGES:,} of {edges.size:,} edges drawn"
        edges = edges[np.linspace(0, edges.size - 1, _MOST_EDGES).astype(np.int64)]
    source, target = source[edges], target[edges]
    strokes = np.where(codes[source] == codes[target], fills[codes[source]], "#888888")
    faint = float(np.clip(12 / np.sqrt(edges.size + 1), 0.05, 0.55))
    _add_lines(ax, points[source], points[target], colors=strokes, alpha=faint, lw=0.3 + faint)
    least = np.interp(n, [_MOST_NAMES, 2_000], [0.3, 0.62])  # Dots must not fade as they shrink.
    radii = least + 0.25 * np.sqrt(degree / degree.max(initial=1))
    _add_discs(ax, points, radii, fills[codes])
    if n <= _MOST_NAMES if labels is None else labels:
        for (x, y), name in zip(points, names(graph, slice(None)), strict=True):
            _write(ax, x, y, name, 8 if n <= _MOST_NAMES / 2 else 6.5)
    else:
        for code in _roomy(discs, 0.055):
            x, y = discs.centres[code]
            _write(ax, x, y, str(shown.partition.ids[code]), 9)
    return _frame(ax, discs, title)


def communities(graph: Any, result: Any = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a disc for each community, its area showing its size, and the heaviest links between.

    Call it as ``communities(result)`` or ``communities(graph, result)``.
    """
    shown = divided(graph, result)
    ax = axes(ax, 8, 8)
    sizes, title = shown.partition.sizes, shown.title
    drawn = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_DISCS])
    if drawn.size < sizes.size:
        title += f"\nthe largest {drawn.size:,} drawn, with {sizes[drawn].sum():,} nodes"
    links = _links_among(shown, drawn)
    discs, fills = place_families(sizes[drawn], links, shown.families[drawn]), shown.fills[drawn]
    heaviest = np.argsort(-links.weight, kind="stable")[:_MOST_LINKS]
    if heaviest.size:
        source, target, weight = (column[heaviest] for column in links)
        widths = 0.2 + (6 if drawn.size < 100 else 3) * weight / weight[0]
        ends = discs.centres[source], discs.centres[target]
        _add_lines(ax, *ends, colors="#777777", alpha=0.5, lw=widths)
    _add_discs(ax, discs.centres, discs.radii, fills)
    for code in _roomy(discs, 0.022):
        text, (x, y) = str(shown.partition.ids[drawn[code]]), discs.centres[code]
        if discs.radii[code] > 0.1 * _reach(discs):
            text += f"\nn = {sizes[drawn[code]]:,}"
        ax.text(x, y, text, ha="center", va="center", size=8, color=text_colour(fills[code]))
    return _frame(ax, discs, title)


def _links_among(shown: Divided, drawn: np.ndarray) -> Links:
    place = np.full(shown.partition.n_communities, drawn.size)  # The rest count as one.
    place[drawn] = np.arange(drawn.size)
    links = group_links(shown.graph, place[shown.codes])
    return Links(*(column[links.target < drawn.size] for column in links))


def _reach(discs: Discs) -> float:
    return float((np.abs(discs.centres) + discs.radii[:, None]).max(initial=1))


def _roomy(discs: Discs, least: float) -> np.ndarray:
    """The largest discs, if their radius is the ``least`` share of the map's that a label needs."""
    largest = np.argsort(-discs.radii, kind="stable")[:_MOST_IDS]
    return largest[discs.radii[largest] > least * _reach(discs)]


def _write(ax: "Axes", x: float, y: float, text: str, size: float) -> None:
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=2, foreground="white")]
    ax.text(x, y, text, ha="center", va="center", size=size, c=INK, path_effects=halo, **PLAIN)


def _add_lines(ax: "Axes", starts: np.ndarray, ends: np.ndarray, **style: Any) -> None:
    from matplotlib.collections import LineCollection

    segments: Any = np.stack([starts, ends], axis=1)
    lines = LineCollection(segments, zorder=1, rasterized=len(starts) > _RASTER_FROM, **style)
    ax.add_collection(lines, autolim=False)


def _add_discs(ax: "Axes", centres: np.ndarray, radii: np.ndarray, fills: np.ndarray) -> None:
    from matplotlib.collections import EllipseCollection

    place = {"units": "xy", "offsets": centres, "offset_transform": ax.transData}
    style = {"facecolors": fills, "lw": 0, "zorder": 2, "rasterized": radii.size > _RASTER_FROM}
    options: dict[str, Any] = place | style
    ax.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, **options), autolim=False)


def _frame(ax: "Axes", discs: Discs, title: str) -> "Axes":
    margin = discs.radii[:, None] + 0.02 * _reach(discs)
    low = (discs.centres - margin).min(axis=0, initial=-1)
    high = (discs.centres + margin).max(axis=0, initial=1)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", title=title)
    ax.set_axis_off()
    return ax
