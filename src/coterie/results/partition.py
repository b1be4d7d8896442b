"""The result of every method: one community for each node."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from coterie.graph.graph import Graph
from coterie.graph.tally import Tally, tally
from coterie.multilevel.level import renumber
from coterie.phrases import counted
from coterie.results.notebook import html
from coterie.results.roles import COMMUNITY, ROLES
from coterie.results.summary import count_communities, summarize
from coterie.results.tables import node_table
from coterie.results.ties import kind_facts, net_strengths
from coterie.runtime.sharding import ShardedArray
from coterie.version import __version__

if TYPE_CHECKING:
    import pandas as pd

_LISTED_COMMUNITIES = 10
_LISTED_MEMBERS = 5


class Partition:
    """An immutable assignment of each node to one community.

    Attributes
    ----------
    nodes, labels
        The names, and their communities: 0 to ``n_communities - 1``, the largest first, unless
        `update`, `track` or ``fixed`` has kept ids.
    ids, sizes
        The labels in use, in rising order, and the number of nodes that have each.
    codes
        Each node's community as a position in ``ids``. Without kept ids it is ``labels``.
    graph
        The graph that was divided.
    method, options, seed, version
        What made this result, and is enough to make it again.
    """

    graph: Graph
    labels: np.ndarray
    ids: np.ndarray
    codes: np.ndarray
    sizes: np.ndarray
    method: str
    seed: int | None
    version: str
    _options: dict[str, Any]

    def __init__(
        self,
        graph: Graph,
        groups: np.ndarray,
        method: str,
        options: Mapping[str, Any],
        seed: int | None,
        ids: np.ndarray | None = None,
    ) -> None:
        """``groups`` are small whole numbers. Each gets its entry of ``ids``, or a fresh number."""
        if ids is None:
            codes, sizes = _largest_first(groups)
            labels, ids = codes, np.arange(sizes.size)
        else:
            used = np.flatnonzero(np.bincount(groups))
            code = np.zeros(ids.size, np.int64)
            ids, code[used] = np.unique(ids[used], return_inverse=True)
            codes = code.take(groups)
            labels, sizes = ids.take(codes), np.bincount(codes)
        self.__setstate__(
            {
                "graph": graph,
                "labels": labels,
                "ids": ids,
                "codes": codes,
                "sizes": sizes,
                "method": method,
                "_options": dict(options),
                "seed": seed,
                "version": __version__,
            }
        )
        if isinstance(graph.indices, ShardedArray):
            _ = self._tally  # Now, since the cluster may be gone when it is wanted.

    @property
    def nodes(self) -> np.ndarray:
        return self.graph.nodes

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on how the input was read."""
        return self.graph.notes

    @property
    def options(self) -> Mapping[str, Any]:
        return MappingProxyType(self._options)

    @property
    def n_communities(self) -> int:
        """The number of communities."""
        return self.sizes.size

    @property
    def modularity(self) -> float:
        """Modularity at resolution 1, with the graph's weights, in the form for its kind."""
        return self._tally.modularity()

    def communities(self) -> list[set[Any]]:
        """The nodes of each community, in order of label.

        Returns
        -------
        list of set
            The nodes' names.
        """
        names = self.nodes[np.argsort(self.labels, kind="stable")].tolist()
        stops = np.cumsum(self.sizes).tolist()
        return [set(names[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)]

    def to_dict(self) -> dict[Any, int]:
        """The community of each node.

        Returns
        -------
        dict
            From each node's name to its label.
        """
        return dict(zip(self.nodes.tolist(), self.labels.tolist(), strict=True))

    def to_frame(self, *, confidence: bool = False, levels: bool = False) -> "pd.DataFrame":
        """A row for each node.

        Parameters
        ----------
        confidence, levels
            Add the column ``confidence``, and ``level_0``, ``level_1``, ..., of a `Detection`.

        Returns
        -------
        pandas.DataFrame
            ``node``; ``side`` on a two-mode graph; ``community``; and ``background``, true for the
            nodes in no community, if there are any.
        """
        import pandas as pd

        return pd.DataFrame(node_table(self, confidence=confidence, levels=levels))

    def community_frame(self) -> "pd.DataFrame":
        """A row for each community: its size, inner edges, density and conductance.

        Returns
        -------
        pandas.DataFrame
            Density is the share of pairs that are linked; conductance uses the weights.
        """
        import pandas as pd

        return pd.DataFrame(self._columns(np.arange(self.n_communities)))

    def key_members(self, community: int, top: int = _LISTED_MEMBERS) -> list[Any]:
        """The members with the most weight of links inside the community, the strongest first.

        Parameters
        ----------
        community
            Its label.
        top
            The most members to list.

        Returns
        -------
        list
            The members' names.
        """
        return self.nodes[self._strongest(community, top)].tolist()

    def describe(self) -> dict[str, Any]:
        """What `summary` says, as plain values: the whole, and the largest communities.

        Returns
        -------
        dict
            Numbers, text, lists and dicts, under their names.
        """
        largest = np.argsort(-self.sizes, kind="stable")[:_LISTED_COMMUNITIES]
        columns = {name: values.tolist() for name, values in self._columns(largest).items()}
        columns["role"] = self._roles[largest].tolist()
        strongest = [self._strongest(label, _LISTED_MEMBERS) for label in self.ids[largest]]
        columns["key_members"] = [self.nodes[members].tolist() for members in strongest]
        if (names := self.graph.attributes.get("name")) is not None:
            columns["key_names"] = [
                [name or node for name, node in zip(names[members].tolist(), nodes, strict=True)]
                for members, nodes in zip(strongest, columns["key_members"], strict=True)
            ]
        return {
            "method": self.method,
            "options": dict(self._options),
            "seed": self.seed,
            "version": self.version,
            "n_nodes": self.graph.n_nodes,
            "n_edges": self.graph.n_edges,
            "weighted": self.graph.weighted,
            "notes": list(self.notes),
            "n_communities": self.n_communities,
            "n_single_nodes": int(np.count_nonzero(self.sizes == 1)),
            "roles": {role: int(np.sum(self._roles == role)) for role in ROLES},
            "modularity": self.modularity,
            **kind_facts(self.graph, self.codes),
            **self._findings(),
            "largest": [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ],
        }

    def summary(self) -> str:
        """The result in a screen of plain words.

        Returns
        -------
        str
            Lines to print.
        """
        return summarize(self.describe())

    @cached_property
    def _tally(self) -> Tally:
        return tally(self.graph, self.codes, self.n_communities)

    @cached_property
    def _roles(self) -> np.ndarray:
        """For each group, by its code, one of `ROLES`."""
        return np.full(self.n_communities, COMMUNITY, object)

    def _in_words(self) -> str:
        """Such as ``34 nodes in 2 communities``. Like the summary, it counts no other groups."""
        nodes, count = counted(self.nodes.size, "node"), int(np.sum(self._roles == COMMUNITY))
        return f"{nodes} in {count_communities(count)}" if count else f"{nodes} without communities"

    @cached_property
    def _inner_strengths(self) -> np.ndarray:
        if self.graph.is_signed:
            return net_strengths(self.graph, self.codes)[0]
        return self._tally.inner_strengths

    def _strongest(self, community: int, top: int) -> np.ndarray:
        members = np.flatnonzero(self.labels == community)
        return members[np.argsort(-self._inner_strengths[members], kind="stable")[:top]]

    def _columns(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "community": self.ids[codes],
            "size": self.sizes[codes],
            "edges": self._tally.edges[codes],
            "density": self._tally.density[codes],
            "conductance": self._tally.conductance[codes],
        }

    def _findings(self) -> dict[str, Any]:
        """What a kind of result adds to `describe`."""
        return {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for array in (self.labels, self.ids, self.codes, self.sizes):
            array.flags.writeable = False

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable")

    def _repr_html_(self) -> str:
        return html(self.describe())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._in_words()}>"


def _largest_first(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number groups by falling size, and equal ones by their first node."""
    groups = groups.astype(np.int32)
    renumber(groups, int(groups.max(initial=0)) + 1)
    sizes = np.bincount(groups)
    order = np.argsort(-sizes, kind="stable")
    label = np.empty_like(order)
    label[order] = np.arange(order.size)
    return label[groups], sizes[order]
