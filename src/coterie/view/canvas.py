"""What the plots share: their Axes, their arguments and their text."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coterie.bayes.posterior import Posterior
from coterie.errors import CoterieError
from coterie.graph.graph import Graph, as_graph
from coterie.io.edges import Edges
from coterie.io.output.cells import printable
from coterie.phrases import counted, listed
from coterie.results.hierarchy import Hierarchy
from coterie.results.partition import Partition
from coterie.results.roles import COMMUNITY
from coterie.view.fonts import lettering
from coterie.view.palette import BACKGROUND, colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_NAME = 24
_MOST_UNGROUPED = 300


class Divided(NamedTuple):
    """A graph to draw, with ``codes`` in the order of its nodes."""

    graph: Graph
    codes: np.ndarray
    partition: Partition
    layer: Any = None  # the only one to draw

    @property
    def ties(self) -> Edges:
        """Each tie to draw, once, with its direction and a signed weight."""
        ties = self.graph.to_edges()
        if ties.weights is None:
            ties = ties._replace(weights=np.ones(ties.source.size))
        if self.layer is None or ties.layer is None:
            return ties
        return ties.select(ties.layer == ties.layers.index(self.layer))

    @property
    def fills(self) -> np.ndarray:
        """Only communities have a colour."""
        is_community = self.partition._roles == COMMUNITY
        return np.where(is_community, np.array(colours(self.partition.ids), str), BACKGROUND)

    @property
    def families(self) -> np.ndarray:
        """A coarser group for each community, where they are too many to take in one by one."""
        k = self.partition.n_communities
        family = np.arange(k)
        if k > _MOST_UNGROUPED:
            hierarchy = Hierarchy(self.partition)
            family[self.partition.codes] = hierarchy.cut(hierarchy.most_modular).codes
        return family

    def entitle(self, ax: "Axes", remark: str = "") -> None:
        title = self.partition._in_words()
        if not getattr(self.partition, "has_structure", True):
            title = f"{counted(self.graph.n_nodes, 'node')}: no evidence of communities"
        if self.layer is not None:
            title += f"\nlayer: {printable(str(self.layer))}"
        elif len(self.graph.layers) > 1:
            title += f"\nall {len(self.graph.layers):,} layers"
        (title,), style = lettering([f"{title}\n{remark}".strip()])
        ax.set_title(title, **style)


def divided(first: Any, second: Any, layer: Any = None) -> Divided:
    """Read the arguments ``(result)`` or ``(graph, result)``."""
    result = first if second is None else second
    partition = result.partition if isinstance(result, Posterior) else result
    if not isinstance(partition, Partition):
        raise wrong_kind(result, "a Partition or a Posterior, such as detect(graph) or scan.best")
    graph = as_graph(partition.graph if second is None else first)
    if layer is not None and layer not in graph.layers:
        raise CoterieError(
            f"the graph has no layer {layer!r}; its layers are {listed(graph.layers) or 'none'}"
        )
    if graph is partition.graph:
        return Divided(graph, partition.codes, partition, layer)
    code = dict(zip(partition.nodes.tolist(), partition.codes.tolist(), strict=True))
    names = graph.nodes.tolist()
    if code.keys() != set(names):
        raise CoterieError("the graph and the result have different nodes")
    return Divided(graph, np.array([code[name] for name in names], np.int64), partition, layer)


def wrong_kind(given: Any, needed: str) -> CoterieError:
    return CoterieError(f"this plot needs {needed}, not a {type(given).__name__}")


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
    shown = graph.attributes.get("name", graph.node_ids)[positions].tolist()
    texts = (
        printable(str(name if isinstance(name, str) and name else node))
        for name, node in zip(shown, graph.node_ids[positions].tolist(), strict=True)
    )
    return [t if len(t) <= _LONGEST_NAME else t[: _LONGEST_NAME - 1] + "…" for t in texts]


def side_names(graph: Graph) -> tuple[list[str], dict[str, Any]]:
    return lettering(map(printable, graph.side_names or ()))


def add_legend(ax: "Axes", ids: np.ndarray, fills: Any, title: str = "community") -> None:
    from matplotlib.patches import Patch

    handles = [Patch(color=fill, label=str(label)) for label, fill in zip(ids, fills, strict=True)]
    if handles:
        ax.legend(handles=handles, title=title, loc=2, bbox_to_anchor=(1, 1), frameon=False)
