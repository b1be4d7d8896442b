"""The signs, layers and directions that an input gives its edges."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import Edges, is_number
from coterie.io.names import distinct_names, plain_name, typed_names
from coterie.io.request import Request

SIGN_NAME = re.compile(r"(edge|link)?(sign|polarity|valence)|linksentiment")
_POSITIVE = re.compile(r"\+|pos(itive)?|friend(s|ly)?|ally|allies|trust|likes?|activat(es|ion)")
_NEGATIVE = re.compile(
    r"[-\u2212]|neg(ative)?|enem(y|ies)|foes?|hostile|rivals?|distrust|dislikes?|inhibit(s|ion)"
)

Place = Callable[[int], str]


def sign_of(value: Any) -> int | None:
    """1, -1 or 0 for a number or a word such as ``enemy``, and ``None`` for anything else."""
    text = str(value).strip().lower()
    if is_number(number := text.replace("\u2212", "-").replace(",", ".")):
        return None if np.isnan(float(number)) else int(np.sign(float(number)))
    return 1 if _POSITIVE.fullmatch(text) else -1 if _NEGATIVE.fullmatch(text) else None


def with_signs(edges: Edges, values: Any, place: Place) -> Edges:
    """Give each weight the sign of a value. A weight that is negative already stays so."""
    distinct, codes = _distinct(values)
    if None in (known := list(map(sign_of, distinct))):
        bad = known.index(None)
        raise CoterieError(
            f"{place(int(np.argmax(codes == bad)))}: the sign {distinct[bad]!r} is not a number, "
            "+ or -, or a word such as positive or enemy. If these are no signs, rename them"
        )
    if 0 in known and -1 not in known:
        raise CoterieError(
            f"{place(int(np.argmax(codes == known.index(0))))}: the sign is 0 and none is "
            "negative, so 0 could mean an enemy or no tie. Write -1 for an enemy, remove the rows "
            "that are no tie or, if these are no signs, rename them"
        )
    if set(known) <= {1}:
        return edges
    signs = np.array(known, np.float64)[codes]
    weights = np.ones(len(signs)) if edges.weights is None else edges.weights
    return edges._replace(weights=np.where(signs < 0, -abs(weights), signs * weights))


def with_layers(edges: Edges, values: Any, place: Place) -> Edges:
    """Put each edge in the layer that its value names."""
    distinct, codes = _distinct(values)
    names = [
        "" if str(value) in ("None", "nan", "<NA>") else plain_name(str(value))
        for value in distinct
    ]
    if "" in names:
        raise CoterieError(
            f"{place(int(np.argmax(codes == names.index(''))))}: the layer is missing"
        )
    layers, position = distinct_names(typed_names(names))
    return edges._replace(layers=tuple(layers.tolist()), layer=position[codes])


def with_direction(edges: Edges, request: Request, are_arcs: Any) -> Edges:
    """``are_arcs`` is what the input says, of all edges or of each; ``None`` if it is silent."""
    if not request.directed and np.any(are_arcs):
        note = (
            "The input is directed, and was made symmetric: the two directions of a pair are one "
            "edge. directed=True (--directed) keeps them apart."
        )
    elif request.directed and are_arcs is not None and not np.all(are_arcs):
        note, n_rows = "An edge without a direction is read as an arc each way.", len(edges.source)
        twice = np.flatnonzero(np.logical_not(are_arcs) & (edges.source != edges.target))
        edges = edges.select(np.append(np.arange(n_rows), twice))
        edges.source[n_rows:], edges.target[n_rows:] = edges.target[twice], edges.source[twice]
    else:
        return edges
    return edges._replace(notes=(*edges.notes, note))


def _distinct(values: Any) -> tuple[list[Any], np.ndarray]:
    """The different values of an Arrow column or a sequence, and each row's position in them."""
    if hasattr(values, "chunks") and not values.type.num_fields:
        encoded = values.combine_chunks().dictionary_encode(null_encoding="encode")
        return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices)
    position: dict[str, int] = {}
    codes = [position.setdefault(str(value), len(position)) for value in values]
    return list(position), np.array(codes, np.int32)
