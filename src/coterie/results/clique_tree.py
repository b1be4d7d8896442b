"""The result of `local_clique`: a partition, and the binary tree of splits that led to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coterie.graph.crosstab import heirs
from coterie.graph.graph import Graph
from coterie.results.partition import Partition
from coterie.spectra.bisection import Division

if TYPE_CHECKING:
    import pandas as pd


class Block(NamedTuple):
    """A set of nodes that `local_clique` tried to split, as it was then.

    Attributes
    ----------
    parent, left, right
        Places in the tree. The root has no parent, and a leaf no children. The left is the larger.
    size, density
        Its nodes, and the weight of their links for each pair of them.
    threshold
        The density between two parts under which they were to be parted. Under the degree null a
        node counts as its degree over the block's mean degree.
    gain
        ``threshold * n1 * n2 - cut``: positive for a split, and for a leaf that of the split
        refused. Both are NaN for a single node, and for a block that fell into its components.
        Where the edges alone gave the clearer split, each counts as the block's mean weight.
    community
        For a leaf, the label that most of its nodes have in the end.
    """

    parent: int | None
    left: int | None
    right: int | None
    size: int
    density: float
    threshold: float
    gain: float
    community: int | None


@dataclass(frozen=True, slots=True)
class CliqueTree:
    """A sequence of `Block` tuples. The root is first, and parents come before their children."""

    _blocks: tuple[Block, ...]
    _starts: np.ndarray
    _nodes: np.ndarray

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, place: int) -> Block:
        return self._blocks[place]

    def members(self, place: int) -> list[Any]:
        """The nodes of one block.

        Parameters
        ----------
        place
            The block's position in the tree; 0 is the root.

        Returns
        -------
        list
            The nodes' names.
        """
        start = self._starts[place]
        return self._nodes[start : start + self[place].size].tolist()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each block.

        Returns
        -------
        pandas.DataFrame
            Its columns are the fields of `Block`.
        """
        import pandas as pd

        frame = pd.DataFrame(self._blocks, columns=Block._fields).rename_axis("block")
        return frame.astype(dict.fromkeys(["parent", "left", "right", "community"], "Int64"))

    def __repr__(self) -> str:
        return f"<CliqueTree: {len(self) // 2:,} splits>"


class TreePartition(Partition):
    """A `Partition` with its ``tree``, a `CliqueTree`.

    The leaves are the communities, but for the nodes that refinement moved after the last split.
    """

    tree: CliqueTree

    def __init__(
        self,
        graph: Graph,
        groups: np.ndarray,
        division: Division,
        unit: float,
        options: Mapping[str, Any],
        seed: int,
    ) -> None:
        super().__init__(graph, groups, "local_clique", options, seed)
        size, parent = division.size, division.parent[1:]
        is_right = division.start[1:] > division.start[parent]
        children = np.full((2, size.size), -1)
        children[is_right.astype(int), parent] = np.arange(1, size.size)
        density = division.inside * unit / np.maximum(size * (size - 1) / 2, 1)
        figures = size, density, division.threshold * unit, division.gain * unit
        blocks = map(
            Block,
            *map(_places, (division.parent, *children)),
            *(column.tolist() for column in figures),
            _places(heirs(division.leaves, self.labels, size.size)),
        )
        tree = CliqueTree(tuple(blocks), division.start, graph.nodes[division.order])
        self.__dict__.update(tree=tree)


def _places(places: np.ndarray) -> list[int | None]:
    return [None if place < 0 else place for place in places.tolist()]
