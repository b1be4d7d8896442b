"""The plot of a posterior: each node's memberships, and how sure they are."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.bayes.posterior import Posterior
from coterie.errors import CoterieError
from coterie.view.canvas import add_legend, axes, names, wrong_kind
from coterie.view.fonts import lettering
from coterie.view.palette import COLOURS, INK, colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 80
_MOST_BARS = 400
_LEAST_SHOWN = 0.05


def memberships(
    result: Posterior, *, nodes: Iterable[Any] | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw the memberships of ``nodes``, or of all, with their 95% intervals if the fit has any.

    Up to 80 nodes get a dot for each membership from 0.05 up. More get stacked bars, with the
    likeliest community at the bottom; past 400, an evenly spaced sample stands for them.

    Parameters
    ----------
    result
        What `mixed_membership` or `block_model` returns.
    nodes
        The nodes to draw, in this order. By default all, by their likeliest community.
    ax
        The Axes to draw in. By default a figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn in.
    """
    if not isinstance(result, Posterior):
        raise wrong_kind(result, "the result of mixed_membership or block_model")
    if nodes is None:
        rows = np.lexsort((-result.mean.max(axis=1), result.labels))
    else:
        rows = _positions(result, nodes)
    label = "nodes, by likeliest community" if nodes is None else "nodes"
    if rows.size > _MOST_BARS:
        label += f" ({_MOST_BARS} of {rows.size:,})"
        rows = rows[np.linspace(0, rows.size - 1, _MOST_BARS).astype(np.int64)]
    ax = axes(ax, float(np.clip(2 + 0.2 * rows.size, 6, 12)), 4.8)
    mean, bounds = result.mean[rows], _intervals(result, rows)
    fills = np.array(colours(np.arange(result.k)))
    if rows.size <= _MOST_NAMED:
        _add_dots(ax, mean, bounds, fills)
        texts, style = lettering(names(result.graph, rows))
        ax.set_xticks(range(rows.size), texts, rotation=90, size=8, **style)
    else:
        _add_bars(ax, mean, bounds, fills)
        ax.set_xticks([])
    measure = "probability" if result.estimates.hard else "membership"
    title = "Probability of each community" if result.estimates.hard else "Mean memberships"
    title += "" if bounds is None else ", with 95% intervals"
    ax.set(xlabel=label, ylabel=measure, title=title, xlim=(-0.6, max(rows.size, 1) - 0.4))
    ax.spines[["right", "top"]].set_visible(False)
    if result.k <= len(COLOURS):
        add_legend(ax, np.arange(result.k), fills)
    return ax


def _positions(result: Posterior, nodes: Iterable[Any]) -> np.ndarray:
    position = {node: place for place, node in enumerate(result.nodes.tolist())}
    try:
        return np.array([position[n] for n in ([nodes] if isinstance(nodes, str) else nodes)], int)
    except KeyError as missing:
        raise CoterieError(f"the graph has no node {missing}") from None


def _intervals(result: Posterior, rows: np.ndarray) -> np.ndarray | None:
    """Low and high, 2 by rows by k. A hard model's mean is itself the measure of its doubt."""
    fit = result.estimates
    if fit.sd is None or fit.hard or not rows.size:
        return None
    kept = None if fit.kept is None else fit.kept[:, :, rows]
    return fit._replace(mean=fit.mean[rows], sd=fit.sd[rows], kept=kept).quantiles()[::2]


def _add_dots(ax: "Axes", mean: np.ndarray, bounds: np.ndarray | None, fills: np.ndarray) -> None:
    shown = mean >= np.minimum(_LEAST_SHOWN, mean.max(axis=1, keepdims=True))
    row, community = np.nonzero(shown)
    # A node's dots stand side by side, so that no interval hides another.
    count = shown.sum(axis=1)[row]
    x = row + 0.6 * ((shown.cumsum(axis=1)[shown] - 0.5) / count - 0.5)
    if bounds is not None:
        low, high = bounds[:, shown]
        ax.vlines(x, low, high, colors=list(fills[community]), lw=1.2, alpha=0.7)
    ax.scatter(x, mean[shown], 20, list(fills[community]), zorder=3)
    for stripe in range(1, len(mean), 2):
        ax.axvspan(stripe - 0.5, stripe + 0.5, color="#f3f3f3", lw=0, zorder=0)
    ax.set_ylim(-0.02, 1.02)


def _add_bars(ax: "Axes", mean: np.ndarray, bounds: np.ndarray | None, fills: np.ndarray) -> None:
    from matplotlib.collections import PolyCollection

    order = np.argsort(-mean, axis=1, kind="stable")
    shares, x = np.take_along_axis(mean, order, axis=1), np.arange(len(mean))
    tops, left = shares.cumsum(axis=1), np.broadcast_to(x[:, None] - 0.5, shares.shape)
    xs = np.stack([left, left + 1, left + 1, left], axis=-1)
    ys = np.stack([tops - shares, tops - shares, tops, tops], axis=-1)
    visible = shares > 1e-4
    corners: Any = np.stack([xs, ys], axis=-1)[visible]
    ax.add_collection(PolyCollection(corners, fc=fills[order[visible]], lw=0, antialiased=False))
    if bounds is not None:
        low, high = bounds[:, x, order[:, 0]]
        ax.vlines(x, low, high, colors=INK, lw=0.5, alpha=0.5)
    ax.set_ylim(0, 1)
