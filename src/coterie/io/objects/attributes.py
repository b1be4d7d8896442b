"""What a graph object says of its nodes, and whether labels name nodes or class them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import COUNT, Edges, listed
from coterie.io.names import name_array

# More than this are features, such as a bag of words, and each would cost a cell for every node.
MOST_ATTRIBUTES = 100

_NUMBERS = Real, np.number
_TRUTHS = bool, np.bool_


def are_classes(labels: Iterable[Any]) -> bool:
    """Whether labels repeat too much to be names: twice each, on average."""
    given = [label for label in labels if label is not None and label != ""]
    return 0 < 2 * len(set(given)) <= len(given)


def asked_attribute(weight: Any, known: Sequence[Any], has_edges: bool) -> Any:
    """The edge attribute that ``weight`` names, if it names one."""
    if weight in known:
        return weight
    if weight in (None, COUNT) or not has_edges:
        return None
    raise CoterieError(
        f"no edge has the attribute {weight!r}; the edges have {listed(known) or 'none'}"
    )


def with_records(edges: Edges, records: Sequence[Mapping[Any, Any]]) -> Edges:
    """Add the attributes in each node's record, but for lists, arrays and other objects."""
    uses = Counter(chain.from_iterable(filter(None, records)))
    if len(uses) > MOST_ATTRIBUTES:
        note = f"Kept the {MOST_ATTRIBUTES} most used of the nodes' {len(uses):,} attributes."
        edges = edges._replace(notes=(*edges.notes, note))
    keys = [key for key, _ in uses.most_common(MOST_ATTRIBUTES)]
    columns = {str(key): _column([record.get(key) for record in records]) for key in keys}
    found = {name: column for name, column in columns.items() if column is not None}
    if "name" not in found and "label" in found:
        labels = found["label"].tolist()
        if str in set(map(type, labels)) and not are_classes(labels):
            found["name"] = found.pop("label")
    if "name" in found:
        ids = list(map(str, edges.nodes.tolist()))
        pairs = zip(found.pop("name").tolist(), ids, strict=True)
        names = [node if _is_missing(name) else str(name) or node for name, node in pairs]
        if names != ids:
            found["name"] = np.array(names, object)
    return edges._replace(attributes=found)


def _column(values: list[Any]) -> np.ndarray | None:
    """Integers, floats with NaN for a gap, or truth values or text with ``None`` for one."""
    kinds = set(map(type, values))
    if not all(issubclass(kind, (str, type(None), *_NUMBERS, *_TRUTHS)) for kind in kinds):
        return None
    if any(issubclass(kind, float | np.floating) for kind in kinds):
        values = [None if _is_missing(value) else value for value in values]
        kinds = set(map(type, values))
    if not (known := kinds - {type(None)}):
        return None
    if all(issubclass(kind, _TRUTHS) for kind in known):
        return np.array([None if value is None else bool(value) for value in values])
    if all(issubclass(kind, Real) for kind in known):
        if (integers := name_array(values)).dtype.kind == "i":
            return integers
        if all(abs(int(value)) <= 2**53 for value in values if isinstance(value, Integral)):
            return np.array(values, np.float64)
    return np.array([None if value is None else str(value) for value in values], object)


def _is_missing(value: Any) -> bool:
    return value is None or value != value
