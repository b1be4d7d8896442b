"""Plots of a graph laid out by community: node by node, or a disc for each community."""

from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.view.canvas import Divided, axes, divided, names, side_names
from coterie.view.fonts import lettering
from coterie.view.layout import Discs, Links, group_links, place_families, place_nodes, summed
from coterie.view.palette import INK, NEGATIVE, text_colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NODES = 100_000
_MOST_EDGES = 50_000
_MOST_DISCS = 3_000
_MOST_LINKS = 600
_MOST_NAMES = 100
_MOST_IDS = 60
_MOST_ARROWS = 2_000
_ONE_WAY = 2  # Between communities, an arrow shows this many times the weight that comes back.
_RASTER_FROM = 5_000  # More shapes than this make a PDF or an SVG slow to open.


def network(
    graph: Any,
    result: Any = None,
    *,
    labels: bool | None = None,
    layer: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw every node, with each community in a disc of its own and its hubs in the middle.

    A second side has squares, a negative tie a dashed red line, and an arc an arrowhead.

    Parameters
    ----------
    graph, result
        A `Partition` or a `Posterior`, alone or after another graph on the same nodes.
    labels
        Whether to write the nodes' names. By default they are written for up to 100 nodes.
    layer
        The only layer to draw. Nodes keep their places, so that layers can be compared.
    ax
        The Axes to draw in. By default a figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn in.
    """
    shown = divided(graph, result, layer)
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
    least = np.interp(n, [_MOST_NAMES, 2_000], [0.3, 0.62])  # Dots must not fade as they shrink.
    radii = least + 0.25 * np.sqrt(degree / degree.max(initial=1))
    remark = _add_edges(ax, shown, Discs(points, radii))
    if graph.sides is None:
        _add_discs(ax, points, radii, fills[codes])
    else:
        _add_discs(ax, points[~graph.sides], radii[~graph.sides], fills[codes[~graph.sides]])
        _add_squares(ax, points[graph.sides], radii[graph.sides], fills[codes[graph.sides]])
    if n <= _MOST_NAMES if labels is None else labels:
        _write(ax, points, names(graph, slice(None)), 8 if n <= _MOST_NAMES / 2 else 6.5)
    else:
        roomy = _roomy(discs, 0.055)
        _write(ax, discs.centres[roomy], list(map(str, shown.partition.ids[roomy])), 9)
    _add_key(ax, *side_names(graph), graph.is_signed)
    shown.entitle(ax, remark)
    return _frame(ax, discs)


def communities(
    graph: Any, result: Any = None, *, layer: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw a disc for each community, its area showing its size, and the heaviest links between.

    A link is dashed and red if its negative ties outweigh the others, and has an arrowhead if its
    arcs mostly go one way.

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
    ax = axes(ax, 8, 8)
    sizes, remark = shown.partition.sizes, ""
    drawn = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_DISCS])
    if drawn.size < sizes.size:
        remark = f"the largest {drawn.size:,} drawn, with {sizes[drawn].sum():,} nodes"
    place = np.full(sizes.size, drawn.size)  # The rest count as one.
    place[drawn] = np.arange(drawn.size)
    links = group_links(shown.graph, place[shown.codes])
    links = Links(*(column[links.target < drawn.size] for column in links))
    discs, fills = place_families(sizes[drawn], links, shown.families[drawn]), shown.fills[drawn]
    _add_links(ax, shown, place[shown.codes], discs)
    _add_discs(ax, discs.centres, discs.radii, fills)
    for code in _roomy(discs, 0.022):
        text, (x, y) = str(shown.partition.ids[drawn[code]]), discs.centres[code]
        if discs.radii[code] > 0.1 * _reach(discs):
            text += f"\nn = {sizes[drawn[code]]:,}"
        ax.text(x, y, text, ha="center", va="center", size=8, color=text_colour(fills[code]))
    _add_key(ax, [], {}, shown.graph.is_signed)
    shown.entitle(ax, remark)
    return _frame(ax, discs)


def _add_edges(ax: "Axes", shown: Divided, dots: Discs) -> str:
    """Draw the ties between nodes, and return a remark on any that are left out."""
    ties, remark = shown.ties, ""
    edges = np.flatnonzero(ties.source != ties.target)
    if edges.size > _MOST_EDGES:
        remark = f"{_MOST_EDGES:,} of {edges.size:,} edges drawn"
        edges = edges[np.linspace(0, edges.size - 1, _MOST_EDGES).astype(np.int64)]
    links = Links(ties.source[edges], ties.target[edges], np.asarray(ties.weights)[edges])
    one, other = shown.codes[links.source], shown.codes[links.target]
    strokes = np.where(one == other, shown.fills[one], "#888888")
    faint = float(np.clip(12 / np.sqrt(edges.size + 1), 0.05, 0.55))
    _add_lines(ax, dots, links, strokes, alpha=faint, lw=0.3 + faint)
    if ties.directed and edges.size <= _MOST_ARROWS:
        _add_arrowheads(ax, dots, links, strokes, 0.012 * _reach(dots))
    return remark


def _add_links(ax: "Axes", shown: Divided, groups: np.ndarray, discs: Discs) -> None:
    """Draw the heaviest sums of ties between the groups that have a disc."""
    ties, k = shown.ties, discs.radii.size
    one, other, weights = groups[ties.source], groups[ties.target], np.asarray(ties.weights)
    ends = np.minimum(one, other), np.maximum(one, other)
    low, high, weight = summed(*ends, weights, k + 1)
    kept = np.flatnonzero((high < k) & (weight != 0))
    kept = kept[np.argsort(-np.abs(weight[kept]), kind="stable")[:_MOST_LINKS]]
    if not kept.size:
        return
    widths = 0.2 + (6 if k < 100 else 3) * np.abs(weight[kept] / weight[kept[0]])
    links = Links(low[kept], high[kept], weight[kept])
    _add_lines(ax, discs, links, "#777777", alpha=0.5, lw=widths)
    if ties.directed:
        up, down = (
            summed(*ends, np.abs(weights) * way, k + 1).weight[kept]
            for way in (one < other, one > other)
        )
        source, target = np.where(up > down, links[:2], links[1::-1])
        one_way = np.maximum(up, down) >= _ONE_WAY * np.minimum(up, down)
        arcs = Links(source[one_way], target[one_way], links.weight[one_way])
        _add_arrowheads(ax, discs, arcs, "#777777", 0.03 * _reach(discs))


def _reach(discs: Discs) -> float:
    return float((np.abs(discs.centres) + discs.radii[:, None]).max(initial=1))


def _roomy(discs: Discs, least: float) -> np.ndarray:
    """The largest discs, if their radius is the ``least`` share of the map's that a label needs."""
    largest = np.argsort(-discs.radii, kind="stable")[:_MOST_IDS]
    return largest[discs.radii[largest] > least * _reach(discs)]


def _write(ax: "Axes", points: np.ndarray, texts: list[str], size: float) -> None:
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=2, foreground="white")]
    texts, style = lettering(texts)
    for (x, y), text in zip(points, texts, strict=True):
        ax.text(x, y, text, ha="center", va="center", size=size, c=INK, path_effects=halo, **style)


def _add_lines(ax: "Axes", discs: Discs, links: Links, strokes: Any, **style: Any) -> None:
    from matplotlib.collections import LineCollection

    segments: Any = np.stack([discs.centres[links.source], discs.centres[links.target]], axis=1)
    if (negative := links.weight < 0).any():
        style["linestyles"] = np.where(negative, "dashed", "solid").tolist()
    style |= {"colors": np.where(negative, NEGATIVE, strokes), "zorder": 1}
    lines = LineCollection(segments, rasterized=len(segments) > _RASTER_FROM, **style)
    ax.add_collection(lines, autolim=False)


def _add_arrowheads(ax: "Axes", discs: Discs, arcs: Links, fills: Any, length: float) -> None:
    """Each touches the disc of its target."""
    centres = discs.centres @ [1, 1j]
    heading = np.exp(1j * np.angle(centres[arcs.target] - centres[arcs.source]))
    tips = centres[arcs.target] - heading * discs.radii[arcs.target]
    corners = tips[:, None] - length * heading[:, None] * [0, 2 + 0.6j, 2 - 0.6j]
    _add_polygons(ax, corners, np.where(arcs.weight < 0, NEGATIVE, fills))


def _add_squares(ax: "Axes", centres: np.ndarray, radii: np.ndarray, fills: np.ndarray) -> None:
    offsets = 0.85 * radii[:, None] * [1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]
    _add_polygons(ax, (centres @ [1, 1j])[:, None] + offsets, fills)


def _add_polygons(ax: "Axes", corners: np.ndarray, fills: np.ndarray) -> None:
    from matplotlib.collections import PolyCollection

    points: Any = np.stack([corners.real, corners.imag], axis=-1)
    shapes = PolyCollection(points, fc=fills, lw=0, zorder=2, rasterized=len(points) > _RASTER_FROM)
    ax.add_collection(shapes, autolim=False)


def _add_key(ax: "Axes", sides: list[str], style: dict[str, Any], is_signed: bool) -> None:
    from matplotlib.lines import Line2D

    marks = [Line2D([], [], c=INK, ls="", marker=shape) for shape in "os"[: len(sides)]]
    marks += [Line2D([], [], c=NEGATIVE, ls="dashed")] * is_signed
    if marks:
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 3}
        key = ax.legend(marks, sides + ["negative tie"] * is_signed, frameon=False, **place)
        for text in key.get_texts():
            text.set(**style)


def _add_discs(ax: "Axes", centres: np.ndarray, radii: np.ndarray, fills: np.ndarray) -> None:
    from matplotlib.collections import EllipseCollection

    place = {"units": "xy", "offsets": centres, "offset_transform": ax.transData}
    style = {"facecolors": fills, "lw": 0, "zorder": 2, "rasterized": radii.size > _RASTER_FROM}
    options: dict[str, Any] = place | style
    ax.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, **options), autolim=False)


def _frame(ax: "Axes", discs: Discs) -> "Axes":
    margin = discs.radii[:, None] + 0.02 * _reach(discs)
    low = (discs.centres - margin).min(axis=0, initial=-1)
    high = (discs.centres + margin).max(axis=0, initial=1)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    return ax
