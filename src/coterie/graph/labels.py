"""Community labels in any of the forms that users hold, and their alignment with nodes."""

from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.modes import Modes, renamed
from coterie.io.names import distinct_names, locate, name_array
from coterie.io.objects.graphs import is_instance
from coterie.phrases import counted, listed

_FORMS = "a Partition, an array with a label for each node, a dict or a list of sets"


class Labelling(NamedTuple):
    """A community for each node."""

    codes: np.ndarray  # positions in `communities`
    communities: np.ndarray  # the labels in use: sorted, if they can be
    nodes: np.ndarray | None = None  # None where the labels go by position
    modes: Modes | None = None  # the nodes' ids and sides, if they are of a two-mode graph

    def select(self, positions: np.ndarray) -> "Labelling":
        """Keep the nodes at these positions, and the communities that still have a node."""
        kept, codes = distinct_names(self.codes[positions])
        nodes = None if self.nodes is None else self.nodes[positions]
        modes = None if self.modes is None else self.modes.select(positions)
        return Labelling(codes, self.communities[kept], nodes, modes)


def as_labelling(labels: Any, graph: Any = None) -> Labelling:
    """Accept a ``Partition``, an array of hashables, a dict, a list of sets or a pandas Series.

    Given a ``graph``, the nodes are named as it names them, so that `locate` matches them. This
    matters on two-mode graphs, where a node is an id and a side.
    """
    labelling = _as_labelling(labels)
    if graph is None or labelling.nodes is None:
        return labelling
    return labelling._replace(nodes=renamed(labelling.nodes, labelling.modes, graph))


def _as_labelling(labels: Any) -> Labelling:
    if isinstance(labels, Labelling):
        return labels
    if _is_result(labels):
        labelling = _labelling(getattr(labels, "partition", labels).labels, labels.nodes)
        return labelling._replace(modes=labels.graph.modes)
    if isinstance(labels, Mapping):
        return _labelling(list(labels.values()), name_array(labels.keys()))
    if is_instance(labels, "pandas", "Series"):
        index = labels.index
        if index.name is None and np.array_equal(index, np.arange(len(index))):
            return _labelling(labels.to_numpy(), None)
        return named_labelling(name_array(index.to_numpy()), labels.to_numpy())
    if is_instance(labels, "pandas", "DataFrame") and {"node", "community"} <= set(labels):
        if "side" in labels:
            ids = name_array(labels["node"].to_numpy())
            return named_labelling(ids, labels["community"].to_numpy(), labels["side"].tolist())
        return as_labelling(labels.set_index("node")["community"])
    if is_instance(labels, "igraph", "Clustering"):
        labels = labels.membership
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise CoterieError(f"labels must be {_FORMS}, not {type(labels).__name__}")
    values = np.asarray(labels) if hasattr(labels, "__array__") else list(labels)
    if isinstance(values, np.ndarray) and values.ndim != 1:
        raise CoterieError(f"labels must be {_FORMS}, not a table of shape {values.shape}")
    if len(values) and all(isinstance(group, Set | list | range | np.ndarray) for group in values):
        codes = np.repeat(np.arange(len(values)), [len(group) for group in values])
        return named_labelling(name_array(list(chain.from_iterable(values))), codes)
    if isinstance(labels, Set):
        raise CoterieError(f"labels must be {_FORMS}, not one set")
    return _labelling(values, None)


def named_labelling(nodes: np.ndarray, values: Any, side: Any = None) -> Labelling:
    """Pair nodes with their labels, where a node may have been listed twice by mistake.

    With the name of each node's ``side``, ``nodes`` are the ids of a two-mode graph.
    """
    modes = None if side is None else Modes.of_columns(nodes, side)
    nodes = nodes if modes is None else modes.nodes()
    repeated = np.flatnonzero(locate(nodes, nodes) != np.arange(len(nodes)))
    if len(repeated):
        raise CoterieError(
            f"node {nodes.item(repeated[0])!r} is listed more than once; "
            "each node must be in exactly one community"
        )
    return _labelling(values, nodes)._replace(modes=modes)


def align(labels: Any, graph: Any) -> Labelling:
    """Put labels in the order of a graph's nodes. Each node needs one; any others are dropped.

    A labelling, or a plain array of names, may stand for the graph.
    """
    is_array = isinstance(graph, np.ndarray)
    nodes = graph if is_array else graph.nodes
    labelling = as_labelling(labels, None if is_array else graph)
    if labelling.nodes is None:
        _check_lengths(len(labelling.codes), len(nodes))
        return labelling._replace(nodes=nodes)
    if labelling.nodes is nodes:
        return labelling
    positions = locate(nodes, labelling.nodes)
    if (positions < 0).any():
        missing = nodes[positions < 0]
        raise CoterieError(
            f"no label for {counted(len(missing), 'node')} of {len(nodes):,}: "
            f"{listed(missing[:9].tolist())}. "
            f"The labels are for {listed(labelling.nodes[:9].tolist()) or 'no node'}"
        )
    return labelling.select(positions)


def align_pair(first: Any, second: Any) -> tuple[Labelling, Labelling]:
    """Put two labellings of the same nodes in one order: by name, if both have names."""
    one, other = as_labelling(first), as_labelling(second)
    if one.nodes is None or other.nodes is None:
        _check_lengths(len(one.codes), len(other.codes))
        return _by_position(first, one), _by_position(second, other)
    if len(one.nodes) < len(other.nodes):
        return align(one, other), other
    return one, align(other, one)


def _is_result(labels: Any) -> bool:
    is_partition = is_instance(labels, "coterie.results.partition", "Partition")
    return is_partition or is_instance(labels, "coterie.bayes.posterior", "Posterior")


def _by_position(given: Any, labelling: Labelling) -> Labelling:
    """Order labels to face a plain array, which follows the order of some graph's nodes."""
    ordered = _is_result(given) or is_instance(given, "pandas", "Series")
    if labelling.nodes is None or ordered:
        return labelling
    # The order of a dict or of sets is an accident, so their nodes must be the array's positions.
    positions = locate(np.arange(len(labelling.nodes)), labelling.nodes)
    if (positions < 0).any():
        raise CoterieError(
            "one labelling names its nodes and the other is a plain array, so they cannot be "
            "matched: name both, as with dict(zip(graph.nodes, array))"
        )
    return labelling.select(positions)


def _labelling(values: Any, nodes: np.ndarray | None) -> Labelling:
    numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biufmM"
    try:
        communities, codes = distinct_names(values if numeric else name_array(values))
    except TypeError as error:
        raise CoterieError(f"labels must be {_FORMS} ({error})") from None
    if communities.dtype.kind not in "biu":
        for code, label in enumerate(communities):
            if is_instance(label, "pandas.api.typing", "NAType") or label != label:
                first = int(np.argmax(codes == code))
                node = f"position {first}" if nodes is None else f"node {nodes.item(first)!r}"
                raise CoterieError(f"the label of {node} is missing ({label})")
    return Labelling(codes, communities, nodes)


def _check_lengths(first: int, second: int) -> None:
    if first != second:
        raise CoterieError(f"{counted(first, 'label')} cannot be matched with {second:,} nodes")
