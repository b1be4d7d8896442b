"""The plot of a tree of communities: `local_clique`'s splits, or `detect`'s hierarchy."""

import heapq
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.phrases import counted
from coterie.results.clique_tree import TreePartition
from coterie.results.detection import Detection
from coterie.results.hierarchy import Hierarchy, forks_of
from coterie.results.partition import Partition
from coterie.results.summary import count_communities
from coterie.view.canvas import axes, divided, names, wrong_kind
from coterie.view.fonts import lettering
from coterie.view.palette import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 40
_MOST_ROOTS = 8


class _Branch(NamedTuple):
    """``x`` is where it forks. ``community`` is the id of a leaf, and ``leaves`` counts them."""

    size: int
    leaves: int = 1
    community: int | None = None
    children: tuple[int, ...] = ()
    x: float = 0
    note: str = ""


def tree(result: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the splits of `local_clique`, or the hierarchy above any other partition.

    The top of the tree is drawn, down to 40 rows. A hollow mark stands for several communities.

    Parameters
    ----------
    result
        A `Partition` or a `Hierarchy`.
    ax
        The Axes to draw in. By default a figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn in.
    """
    leaves: Any
    if isinstance(result, TreePartition):
        branches, roots = _splits(result)
        graph, members, leaves = result.graph, _block_members(result), result
        title, measure = "Splits, with the density of each block", "depth"
    elif isinstance(result, Hierarchy | Partition):
        hierarchy = result.hierarchy if isinstance(result, Detection) else result
        hierarchy = hierarchy if isinstance(hierarchy, Hierarchy) else Hierarchy(hierarchy)
        branches, roots = _merges(hierarchy)
        graph, members = hierarchy.leaves.graph, _leaf_members(hierarchy.leaves)
        leaves = result if getattr(result, "has_structure", False) else hierarchy.leaves
        title = f"Hierarchy of {count_communities(hierarchy.leaves.n_communities)}"
        measure = "communities after the split"
        if not getattr(result, "has_structure", True):
            title += ", without evidence"
    else:
        raise wrong_kind(result, "a Partition or a Hierarchy")

    roots.sort(key=lambda root: -branches[root].size)
    forks_in_all = len(branches) - sum(branches[root].leaves for root in roots)
    room = max(_MOST_ROOTS, _MOST_ROWS - forks_in_all)
    if roots[room:]:
        title += f"\n{counted(len(roots) - room, 'smaller component')} not drawn"
    rows, forks = _unfold(branches, roots[:room], by_size=isinstance(result, TreePartition))
    ax = axes(ax, 8, 1.6 + 0.22 * len(rows))
    fills = dict(zip(leaves.ids.tolist(), divided(leaves, None).fills, strict=True))
    _add_branches(ax, branches, rows, forks, fills)
    labels, style = lettering(
        _describe(branches[row], graph, partial(members, row)) for row in rows
    )
    ax.set_yticks(range(len(rows)), labels, size=8, **style)
    ax.set(title=title, xlabel=measure)
    return ax


def _splits(result: TreePartition) -> tuple[list[_Branch], list[int]]:
    blocks = [result.tree[place] for place in range(len(result.tree))] if result.nodes.size else []
    depth, leaves = [0] * len(blocks), [1] * len(blocks)
    children = [tuple(c for c in (block.left, block.right) if c is not None) for block in blocks]
    for place, pair in enumerate(children):
        for child in pair:
            depth[child] = depth[place] + 1
    for place in reversed(range(len(blocks))):
        leaves[place] = sum(leaves[child] for child in children[place]) or 1
    branches = [
        _Branch(block.size, count, block.community, pair, x, f"{block.density:.2g}")
        for block, count, pair, x in zip(blocks, leaves, children, depth, strict=True)
    ]
    return branches, [0] if blocks else []


def _merges(hierarchy: Hierarchy) -> tuple[list[_Branch], list[int]]:
    sizes, ids = hierarchy.leaves.sizes.tolist(), hierarchy.leaves.ids.tolist()
    branches = [_Branch(size, 1, label) for size, label in zip(sizes, ids, strict=True)]
    halves, roots = forks_of(hierarchy.merges, len(ids))
    for step, merged in enumerate(halves):
        pair = tuple(sorted(merged, key=lambda child: -branches[child].size))
        one, other = (branches[child] for child in pair)
        size, leaves = one.size + other.size, one.leaves + other.leaves
        branches.append(_Branch(size, leaves, None, pair, len(ids) - step))
    return branches, roots


def _unfold(
    branches: list[_Branch], roots: list[int], by_size: bool
) -> tuple[list[int], list[int]]:
    """Open the largest or the earliest forks while there is room. Returns the rows and forks."""
    rows = list(roots)
    forks: list[int] = []
    waiting: list[tuple[float, int]] = []
    fresh: Any = roots
    while True:
        for place in fresh:
            if (branch := branches[place]).children:
                heapq.heappush(waiting, (-branch.size if by_size else branch.x, place))
        if not waiting or len(rows) >= _MOST_ROWS:
            return rows, forks
        forks.append(fork := heapq.heappop(waiting)[1])
        row, fresh = rows.index(fork), branches[fork].children
        rows[row : row + 1] = fresh


def _add_branches(
    ax: "Axes", branches: list[_Branch], rows: list[int], forks: list[int], fills: dict[Any, str]
) -> None:
    from matplotlib.ticker import MaxNLocator

    end = max((branches[fork].x for fork in forks), default=0) + 1
    point: dict[int, tuple[float, float]] = {place: (end, row) for row, place in enumerate(rows)}
    for fork in reversed(forks):
        x, ((x1, y1), (x2, y2)) = branches[fork].x, (point[c] for c in branches[fork].children)
        point[fork] = x, (y1 + y2) / 2
        ax.plot([x1, x, x, x2], [y1, y1, y2, y2], color=INK, lw=0.9)
        if note := branches[fork].note:
            ax.annotate(note, point[fork], (-2, 2), textcoords="offset points", ha="right", size=7)
    tips = [fills.get(branches[place].community, "white") for place in rows]
    ax.scatter(np.full(len(rows), end), np.arange(len(rows)), 60, tips, ec=INK, lw=0.6, zorder=3)
    ax.tick_params(axis="y", length=0, labelleft=False, labelright=True)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["left", "right", "top"]].set_visible(False)
    start = min((branches[fork].x for fork in forks), default=0)
    ax.set_xlim(start - 0.08 * (end - start), end + 0.03 * (end - start))
    ax.set_ylim(max(len(rows), 1) - 0.3, -0.7)


def _block_members(result: TreePartition) -> Callable[[int], np.ndarray]:
    """Refinement moves nodes, so a leaf's members need not be its community's."""
    position = {node: place for place, node in enumerate(result.nodes.tolist())}
    return lambda block: np.array([position[node] for node in result.tree.members(block)])


def _leaf_members(leaves: Partition) -> Callable[[int], np.ndarray]:
    return lambda code: np.flatnonzero(leaves.codes == code)


def _describe(tip: _Branch, graph: Graph, members_of: Callable[[], np.ndarray]) -> str:
    nodes = counted(tip.size, "node")
    if tip.community is None:
        return f"{nodes} in {count_communities(tip.leaves)}"
    members = members_of()
    hubs = members[np.argsort(-graph.strengths[members], kind="stable")[:2]]
    return f"{tip.community}: {nodes} ({', '.join(names(graph, hubs))})"
