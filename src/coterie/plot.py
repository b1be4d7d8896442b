"""Pictures of results. Each function takes ``ax=None``, returns Matplotlib Axes and shows nothing.

docs/plots.md describes them.
"""

from typing import TYPE_CHECKING, Any

from coterie.bayes.posterior import Posterior
from coterie.results.scanning import Scan
from coterie.view.canvas import divided
from coterie.view.maps import communities, network
from coterie.view.matrix import matrix
from coterie.view.memberships import memberships
from coterie.view.scans import scan
from coterie.view.trees import tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["communities", "draw", "matrix", "memberships", "network", "scan", "tree"]

_MOST_NODES_WORTH_DRAWING = 5_000


def draw(result: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a `scan`, a posterior's `memberships`, or a partition's `network` or `communities`.

    Parameters
    ----------
    result
        A `Scan`, a `Posterior` or a `Partition`.
    ax
        The Axes to draw in. By default a figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn in.
    """
    if isinstance(result, Scan):
        return scan(result, ax=ax)
    if isinstance(result, Posterior):
        return memberships(result, ax=ax)
    small = divided(result, None).graph.n_nodes <= _MOST_NODES_WORTH_DRAWING
    return network(result, ax=ax) if small else communities(result, ax=ax)
