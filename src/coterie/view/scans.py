"""The plot of a scan: evidence and communities as a parameter rises."""

from typing import TYPE_CHECKING, Any

from coterie.results.scanning import Scan
from coterie.view.canvas import axes, wrong_kind
from coterie.view.palette import BACKGROUND, DISTINCT, INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def scan(result: Scan, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the evidence at each value, the stable ranges, and the number of communities.

    The Axes returned hold the evidence. The count is on a twin, with its scale on the right.

    Parameters
    ----------
    result
        What `scan` returns.
    ax
        The Axes to draw in. By default a figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn in.
    """
    if not isinstance(result, Scan):
        raise wrong_kind(result, "the result of coterie.scan")
    ax = axes(ax, 8, 4.8)
    from matplotlib.ticker import LogLocator, NullFormatter

    values, evidence, blue, orange = result.values, result.evidence, DISTINCT[0], DISTINCT[5]
    keys: list[Any] = ax.plot(values, evidence, "o-", color=blue, ms=4, label="evidence")
    twin = ax.twinx()
    counts = [found.n_communities for found in result.partitions]
    keys += twin.plot(values, counts, "s--", color=orange, ms=3, lw=1, label="communities")
    spans = [
        ax.axvspan(stable.low, stable.high, color=BACKGROUND, alpha=0.3, lw=0, label="stable range")
        for stable in result.ranges
    ]
    keys += spans[:1]
    most, title = max(evidence), f"No {result.over} gives communities with any evidence"
    if most > 0:
        best = result.best.options[result.over]
        title = f"Most evidence at {result.over} = {best:g}"
        keys += ax.plot(best, most, "o", ms=11, mfc="none", color=INK, label="best")
        if min(evidence) < -most:  # A deep loss would flatten the peak.
            ax.set_ylim(-most, 1.1 * most)
    ax.axhline(0, color=INK, lw=0.6)
    if values[0] > 0 and values[-1] > 20 * values[0]:
        ax.set_xscale("log")
    if max(counts) > 20 * min(counts) > 0:
        twin.set_yscale("log")
        twin.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        twin.yaxis.set_major_formatter("{x:,.10g}")
        twin.yaxis.set_minor_formatter(NullFormatter())
    else:
        twin.locator_params(axis="y", integer=True, min_n_ticks=1)
    ax.set(xlabel=result.over, title=title)
    ax.set_ylabel("evidence (nats)", color=blue)
    twin.set_ylabel("communities", color=orange)
    ax.legend(handles=keys, loc=9, bbox_to_anchor=(0.5, -0.14), ncols=4, frameon=False)
    return ax
