"""Community labels in any of the forms that users hold, and their alignment with nodes."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import counted, listed
from coterie.io.names import name_array
from coterie.io.objects.graphs import is_instance

_FORMS = "a Partition, an array with a label for each node, a dict or a list of sets"


class Labelling(NamedTuple):
    """A community for each node."""

    codes: np.ndarray  # positions in `communities`
    communities: np.ndarray  # the labels in use: sorted, if they can be
    nodes: np.ndarray | None = None  # None where the labels go by position

    def select(self, positions: np.ndarray) -> "Labelling":
        """Keep the nodes at these positions, and the communities that still have a node."""
        kept, codes = _number(self.codes[positions])
        nodes = None if self.nodes is None else self.nodes[positions]
        return Labelling(codes, self.communities[kept], nodes)


def as_labelling(labels: Any) -> Labelling:
    """Accept a ``Partition``, an array of hashables, a dict, a list of sets or a pandas Series."""
    if isinstance(labels, Labelling):
        return labels
    if _is_result(labels):
        return _labelling(getattr(labels, "partition", labels).labels, labels.nodes)
    if isinstance(labels, Mapping):
        return _labelling(list(labels.values()), name_array(labels.keys()))
    if is_instance(labels, "pandas", "Series"):
        index = labels.index
        if index.name is None and np.array_equal(index, np.arange(len(index))):
            return _labelling(labels.to_numpy(), None)
        return named_labelling(name_array(index.to_numpy()), labels.to_numpy())
    if is_instance(labels, "pandas", "DataFrame") and {"node", "community"} <= set(labels):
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


def named_labelling(nodes: np.ndarray, values: Any) -> Labelling:
    """Pair nodes with their labels, where a node may have been listed twice by mistake."""
    repeated = np.flatnonzero(locate(nodes, nodes) != np.arange(len(nodes)))
    if len(repeated):
        raise CoterieError(
            f"node {nodes.item(repeated[0])!r} is listed more than once; "
            "each node must be in exactly one community"
        )
    return _labelling(values, nodes)


def align(labels: Any, nodes: np.ndarray) -> Labelling:
    """Put labels in the order of ``nodes``. Each node needs one; any others are dropped."""
    labelling = as_labelling(labels)
    if labelling.nodes is None:
        _check_lengths(len(labelling.codes), len(nodes))
        return labelling._replace(nodes=nodes)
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
        return align(one, other.nodes), other
    return one, align(other, one.nodes)


def locate(wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The position in ``among`` of each name in ``wanted``, or -1."""
    if wanted.dtype.kind == among.dtype.kind == "i" and len(among):
        order = np.argsort(among, kind="stable")
        found = order[np.searchsorted(among[order], wanted).clip(max=len(among) - 1)]
        return np.where(among[found] == wanted, found, -1)
    position = dict(zip(among.tolist(), range(len(among)), strict=True))
    return np.fromiter(map(position.get, wanted.tolist(), repeat(-1)), np.int64, len(wanted))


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
    communities, codes = _number(values if numeric else name_array(values))
    if communities.dtype.kind not in "biu":
        for code, label in enumerate(communities):
            if is_instance(label, "pandas.api.typing", "NAType") or label != label:
                first = int(np.argmax(codes == code))
                node = f"position {first}" if nodes is None else f"node {nodes.item(first)!r}"
                raise CoterieError(f"the label of {node} is missing ({label})")
    return Labelling(codes, communities, nodes)


def _number(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and each value as a position in them."""
    if values.dtype.kind == "i" and len(values) and 0 <= values.min() <= values.max() < len(values):
        used = np.bincount(values) > 0
        return np.flatnonzero(used), (np.cumsum(used) - 1)[values]
    if values.dtype != object:
        return np.unique(values, return_inverse=True)
    try:
        distinct = list(dict.fromkeys(values))
    except TypeError as error:
        raise CoterieError(f"labels must be {_FORMS} ({error})") from None
    with suppress(TypeError):
        distinct = sorted(distinct)
    communities = name_array(distinct)
    return communities, locate(values, communities)


def _check_lengths(first: int, second: int) -> None:
    if first != second:
        raise CoterieError(f"{counted(first, 'label')} cannot be matched with {second:,} nodes")
