"""The coarser levels above a partition."""

from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.models.network import ranked_level
from coterie.multilevel.agglomerate import agglomerate
from coterie.multilevel.clusters import Clusters, resolve
from coterie.multilevel.level import aggregate, lift
from coterie.results.partition import Partition
from coterie.results.roles import BACKGROUND, COMMUNITY, PIECE
from coterie.runtime.context import Context
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import ThreadPool

Weigh = Callable[["Cut"], float]


class Cut(Partition):
    """A level of a `Hierarchy`.

    Attributes
    ----------
    in_background
        For each node, whether its group holds nothing but the background of the result.
    """

    in_background: np.ndarray
    _of_clouds: bool
    _weigh: Weigh

    def __init__(
        self,
        leaves: Partition,
        groups: np.ndarray,
        node_roles: np.ndarray | None,
        of_clouds: bool,
        weigh: Weigh,
    ) -> None:
        options = {**leaves.options, "cut": int(np.count_nonzero(np.bincount(groups)))}
        super().__init__(leaves.graph, groups, leaves.method, options, leaves.seed)
        if node_roles is not None:
            for role in PIECE, BACKGROUND, COMMUNITY:  # In a mixed group, the last one counts.
                self._roles[self.codes[node_roles == role]] = role
        in_background = (self._roles == BACKGROUND)[self.codes]
        in_background.flags.writeable = False
        self.__dict__.update(in_background=in_background, _of_clouds=of_clouds, _weigh=weigh)
        if isinstance(self.graph.indices, ShardedArray):
            _ = self.evidence  # Now, since the cluster may be gone when it is wanted.

    @cached_property
    def evidence(self) -> float:
        """The evidence in nats for these groups; negative if chance does better."""
        return self._weigh(self)

    def _findings(self) -> dict[str, Any]:
        facts = {"evidence": self.evidence, "n_background": int(self.in_background.sum())}
        return facts | ({"chance": "one cloud"} if self._of_clouds else {})


def judge(result: Partition) -> float:
    """The evidence for a partition that brings none, under the null that `detect` was given."""
    from coterie.metrics.significance import evidence

    null = result.options.get("null", "auto") if result.method == "detect" else "auto"
    return evidence(result.graph, result, null=null)


class Hierarchy:
    """A binary tree over the communities, built when first asked for.

    Communities merge by way of the result's levels and of the groups that maximise modularity.
    Only linked groups merge, so every level is connected.

    Attributes
    ----------
    leaves
        The finest level: the communities, or, in a graph without structure, the best split found.
    """

    def __init__(
        self,
        leaves: Partition,
        coarser: Sequence[Partition] = (),
        *,
        finer: Callable[[], Sequence[Partition]] = tuple,
        node_roles: Callable[[], np.ndarray] | None = None,
        threads: int | None = None,
        links: Graph | None = None,
        weigh: Weigh = judge,
    ) -> None:
        """The merges pass through the ``coarser`` levels. ``finer`` gives those below.

        ``node_roles`` gives the role of each node's group, if not all groups are communities.
        ``links`` stands in for the graph of the leaves, where its weights are not closeness.
        ``weigh`` gives a cut its evidence.
        """
        self._links = links or leaves.graph
        self.leaves, self._coarser, self._finer = leaves, coarser, finer
        self._node_roles, self._threads, self._weigh = node_roles, threads, weigh

    @property
    def merges(self) -> np.ndarray:
        """One row for each merge, in order: a leaf of each group, by its place in ``ids``."""
        return self._tree[0].copy()

    @property
    def fewest(self) -> int:
        """The number of groups at the top, where only separate components are left."""
        return self.leaves.n_communities - len(self._tree[0])

    @property
    def most_modular(self) -> int:
        """The number of groups at the cut with the highest modularity."""
        return self._tree[1]

    def cut(self, k: int) -> Cut:
        """The level with exactly ``k`` groups, counting any pieces of the background.

        Parameters
        ----------
        k
            The number of groups, from ``fewest`` to that of the ``leaves``.

        Returns
        -------
        Cut
            A `Partition` with its own evidence.
        """
        leaves = self.leaves
        if not isinstance(k, Integral) or isinstance(k, bool):
            raise CoterieError(f"k must be a whole number, not {k!r}")
        if k > leaves.n_communities:
            if self._below is None:
                raise CoterieError(
                    f"cannot cut at {k}: the finest level has {leaves.n_communities:,}"
                )
            return self._below.cut(k)
        if k < self.fewest:
            raise CoterieError(
                f"cannot cut at {k}: communities are connected, and the graph's components "
                f"leave at least {self.fewest:,}"
            )
        group = resolve(self._tree[0][: leaves.n_communities - k], leaves.n_communities)
        roles = self._node_roles() if self._node_roles else None
        of_clouds = self._links is not leaves.graph
        return Cut(leaves, group[leaves.codes], roles, of_clouds, self._weigh)

    @cached_property
    def _below(self) -> "Hierarchy | None":
        leaves, *coarser = *self._finer(), self.leaves
        if not coarser:
            return None
        return Hierarchy(
            leaves,
            coarser,
            node_roles=self._node_roles,
            threads=self._threads,
            links=self._links,
            weigh=self._weigh,
        )

    @cached_property
    def _tree(self) -> tuple[np.ndarray, int]:
        leaves, graph = self.leaves, self._links
        if not graph.indices.size:
            return np.empty((0, 2), np.int64), leaves.n_communities
        base = ranked_level(graph)
        with ThreadPool(self._threads) as pool:
            level = aggregate(base, leaves.codes.astype(np.int32), leaves.n_communities, pool)
            clusters = Clusters(level)
            waypoints = [lift(it.codes, leaves.codes, level.n_nodes) for it in self._coarser]
            agglomerate(level, clusters, Context(pool, leaves.seed or 0), 1, waypoints)
        n_gainful = int(np.cumsum([0, *clusters.losses]).argmin())
        return clusters.merges, leaves.n_communities - n_gainful

    def __repr__(self) -> str:
        return f"<Hierarchy: {self.leaves.n_communities:,} leaves>"


def forks_of(merges: np.ndarray, n_leaves: int) -> tuple[list[tuple[int, int]], list[int]]:
    """The two branches that each merge joins, and the roots. Merge i is branch ``n_leaves + i``."""
    above = list(range(n_leaves + len(merges)))

    def top(branch: int) -> int:
        while above[branch] != branch:
            above[branch] = above[above[branch]]
            branch = above[branch]
        return branch

    halves = []
    for fork, (one, other) in enumerate(merges.tolist(), n_leaves):
        halves.append(pair := (top(one), top(other)))
        above[pair[0]] = above[pair[1]] = fork
    return halves, [branch for branch, parent in enumerate(above) if branch == parent]
