"""What a graph object says of its nodes and edges, and whether labels name nodes or class them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, repeat
from numbers import Integral, Real
from operator import is_
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT, Edges, checked_weights, is_number, pair_namer
from coterie.io.names import name_array
from coterie.io.request import Request
from coterie.io.ties import SIGN_NAME, with_layers, with_signs
from coterie.phrases import listed

# More than this are features, such as a bag of words, and each would cost a cell for every node.
MOST_ATTRIBUTES = 100

_NUMBERS = Real, np.number
_TRUTHS = bool, np.bool_


def are_classes(labels: Iterable[Any]) -> bool:
    """Whether labels repeat too much to be names: twice each, on average."""
    given = [label for label in labels if label is not None and label != ""]
    return 0 < 2 * len(set(given)) <= len(given)


def with_edge_attributes(
    edges: Edges,
    request: Request,
    known: Sequence[Any],
    values_of: Callable[[Any], Any],
    place: Callable[[int], str] | None = None,
    *,
    is_file: bool = False,
) -> Edges:
    """Take weights, signs and layers from the ``known`` attributes, whose gaps are ``None``."""
    weight, notes = request.weight, list(edges.notes)
    by_case = {str(name).lower(): name for name in sorted(known, key=str)}  # lower case wins
    counts_rows = weight == COUNT and COUNT not in known
    is_auto = weight == AUTO or counts_rows
    key = by_case.get("weight") if is_auto else weight if weight in known else None
    if key is None and is_auto and is_file and "value" in by_case:
        key = by_case["value"] if any(map(is_number, values_of(by_case["value"]))) else None
    # Counting needs the weights only for their signs.
    if counts_rows and key and not any(is_number(w) and float(w) < 0 for w in values_of(key)):
        key = None
    for asked in (None if weight in (AUTO, COUNT) else weight, request.layer):
        if asked is not None and asked not in known and len(edges.source):
            raise CoterieError(
                f"no edge has the attribute {asked!r}; the edges have {listed(known) or 'none'}"
            )
    place = place or pair_namer(*edges[:3])
    signs = [] if weight is None else [n for n in known if SIGN_NAME.fullmatch(str(n).lower())]
    key = None if key in signs else key
    signs = [name for name in signs if name != request.layer][:1]
    if key is not None:
        notes.append(f"The {'signs' if counts_rows else 'weights'} are the edge attribute {key!r}.")
        values = values_of(key)
        if isinstance(values, list) and (missing := sum(map(is_, values, repeat(None)))):
            notes.append(f"Edges without it ({missing:,}) have weight 1.")
            values = [1 if value is None else value for value in values]
        edges = edges._replace(weights=checked_weights(values, place))
    for name in signs:
        notes.append(f"The signs are the edge attribute {name!r}.")
        edges = with_signs(edges, values_of(name), place)
    if request.layer in known:
        edges = with_layers(edges, values_of(request.layer), place)
    ignored = [name for name in known if name not in (key, request.layer, *signs)]
    if weight == AUTO and ignored:
        notes.append(f"Ignored the edge attributes {listed(ignored)}.")
    return edges._replace(notes=tuple(notes), count_rows=counts_rows)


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
