"""What `detect` needs of a graph whose nodes lie in some space."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.sums import inner_and_outer
from coterie.multilevel.level import NO_WEIGHTS


class Division(NamedTuple):
    """A partition, judged against the geometric null."""

    labels: np.ndarray
    evidence: float
    own_evidence: np.ndarray  # for each node, that of its group
    n_cuts: int  # how many groups more than the gaps give: the borders that only slice a cloud


class Space(ABC):
    """Nodes with a notion of closeness, in which a community is a cloud that a gap sets apart.

    Attributes
    ----------
    neighbours
        The graph that links each node to its nearest.
    """

    neighbours: Graph

    @abstractmethod
    def search(self) -> tuple[Division, list[Division]]:
        """The clouds, and nested levels from the finest, of which the clouds are one."""

    @abstractmethod
    def judge(self, labels: np.ndarray) -> Division:
        """The evidence for any labels."""

    @abstractmethod
    def merge_order(self) -> tuple[np.ndarray, list[tuple[int, int]]]:
        """Each node's slice, and the (kept, absorbed) merges that lead through the clouds."""

    def cut(self, k: int, counted: np.ndarray) -> np.ndarray:
        """Labels that put the ``counted`` nodes in k groups, or as near as the merges come."""
        slices, merges = self.merge_order()
        counts = np.bincount(slices, counted) > 0
        surplus, group_of = np.count_nonzero(counts) - k, np.arange(counts.size)
        for kept, absorbed in merges:
            if surplus > 0 or not counts[absorbed]:
                group_of[group_of == absorbed] = kept
                surplus -= counts[absorbed]
        return group_of[slices]


def confidence(neighbours: Graph, labels: np.ndarray) -> np.ndarray:
    """The share of each node's neighbours that are in its group; 1 if it has none."""
    rows = neighbours.indptr, neighbours.indices, NO_WEIGHTS
    inner, outer = inner_and_outer(*rows, labels.astype(np.int32))
    return 1 - outer / np.maximum(inner + outer, 1)
