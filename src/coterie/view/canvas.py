"""What the plots share: their Axes, their arguments and their text."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coterie.bayes.posterior import Posterior
from coterie.errors import CoterieError
from coterie.graph.graph import Graph, as_graph
from coterie.io.edges import counted
from coterie.io.output.cells import printable
from coterie.results.hierarchy import Hierarchy
from coterie.results.partition import Partition
from coterie.results.summary import count_communities
from coterie.view.palette import colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Users' names are text, whatever dollar signs they hold.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST_NAME = 24
_MOST_UNGROUPED = 300


class Divided(NamedTuple):
    """A graph to draw, with ``codes`` in the order of its nodes."""

    graph: Graph
    codes: np.ndarray
    partition: Partition

    @property
    def fills(self) -> np.ndarray:
        return np.array(colours(self.partition.ids, background_of(self.partition)), str)

    @property
    def families(self) -> np.ndarray:
        """A coarser group for each community, where they are too many to take in one by one."""
        k = self.partition.n_communities
        family = np.arange(k)
        if k > _MOST_UNGROUPED:
            hierarchy = Hierarchy(self.partition)
            family[self.partition.codes] = hierarchy.cut(hierarchy.most_modular).codes
        return family

    @property
    def title(self) -> str:
        nodes = counted(self.graph.n_nodes, "node")
        if not getattr(self.partition, "has_structure", True):
            return f"{nodes}: no evidence of communities"
        return f"{nodes} in {count_communities(self.partition.n_communities)}"


def divided(first: Any, second: Any) -> Divided:
    """Read the arguments ``(result)`` or ``(graph, result)``."""
    result = first if second is None else second
    partition = result.partition if isinstance(result, Posterior) else result
    if not isinstance(partition, Partition):
        raise wrong_kind(result, "a Partition or a Posterior, such as detect(graph) or scan.best")
    if second is None or first is partition.graph:
        return Divided(as_graph(partition.graph), partition.codes, partition)
    graph = as_graph(first)
    code = dict(zip(partition.nodes.tolist(), partition.codes.tolist(), strict=True))
    names = graph.nodes.tolist()
    if code.keys() != set(names):
        raise CoterieError("the graph and the result have different nodes")
    return Divided(graph, np.array([code[name] for name in names], np.int64), partition)


def wrong_kind(given: Any, needed: str) -> CoterieError:
    return CoterieError(f"this plot needs {needed}, not a {type(given).__name__}")


def background_of(result: Partition) -> int | None:
    return getattr(result, "background", None)


def axes(ax: "Axes | None", width: float, height: float) -> "Axes":
    """The caller's Axes, or those of a new figure of this many inches."""
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError:
        raise CoterieError('plots need Matplotlib: pip install "coterie[all]"') from None
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def names(graph: Graph, positions: Any) -> list[str]:
    """What to call these nodes: their display names if they have any, cut to fit."""
    shown = graph.attributes.get("name", graph.nodes)[positions].tolist()
    texts = (
        printable(str(name if isinstance(name, str) and name else node))
        for name, node in zip(shown, graph.nodes[positions].tolist(), strict=True)
    )
    return [t if len(t) <= _LONGEST_NAME else t[: _LONGEST_NAME - 1] + "…" for t in texts]


def add_legend(ax: "Axes", ids: np.ndarray, fills: Any, title: str = "community") -> None:
    from matplotlib.patches import Patch

    handles = [Patch(color=fill, label=str(label)) for label, fill in zip(ids, fills, strict=True)]
    if handles:
        ax.legend(handles=handles, title=title, loc=2, bbox_to_anchor=(1, 1), frameon=False)
