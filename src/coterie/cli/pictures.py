"""What --plot draws, and its file."""

import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import coterie
from coterie.cli.console import complain
from coterie.errors import CoterieError

FORMATS = ("png", "svg", "pdf")
# With more nodes than this, a dot for each community says more than one for each node.
_MOST_NODES_DRAWN = 2000


def check(name: str | None) -> None:
    """Refuse, before any work is done, a picture that could not be made."""
    if name is None:
        return
    if _format(name) not in FORMATS:
        raise CoterieError(f"cannot draw {name}: end the name in .png, .svg or .pdf")
    if find_spec("matplotlib") is None:
        raise CoterieError("--plot needs Matplotlib: pip install matplotlib")
    import matplotlib

    matplotlib.use("agg")  # No window opens, so none must be looked for.


def draw(result: Any) -> Any:
    """The Axes that best show a result. What the plot has to say of fonts takes one line."""
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        axes = _plot(result)
    if lines := [str(warning.message) for warning in caught if warning.category is UserWarning]:
        complain(lines[0])
    return axes


def _plot(result: Any) -> Any:
    if hasattr(result, "partition"):
        return coterie.plot.memberships(result)
    is_small = result.graph.n_nodes <= _MOST_NODES_DRAWN
    return (coterie.plot.network if is_small else coterie.plot.communities)(result.graph, result)


def save(stream: IO[bytes], name: str, axes: Any) -> None:
    from matplotlib import pyplot

    axes.figure.savefig(stream, format=_format(name), dpi=150, bbox_inches="tight")
    pyplot.close(axes.figure)


def _format(name: str) -> str:
    return Path(name.lower()).suffix[1:]
