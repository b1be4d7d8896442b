"""Give the columns of a stored result their types again, whichever format held them."""

from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.labels import Labelling, named_labelling
from coterie.io.names import name_array, typed_names
from coterie.io.output.stored import DETAIL, decode_names
from coterie.phrases import listed

Columns = dict[str, Any]  # lists of text or of JSON's values, under the names that we write
Facts = dict[str, Any]

_TRUTHS = {"true": True, "false": False, "1": True, "0": False, "": False}


def typed_columns(columns: Columns, facts: Facts) -> tuple[Labelling, dict[str, np.ndarray]]:
    """The communities, and the columns ``background``, ``confidence`` and ``level_0``, ...

    Our facts list those columns, since an attribute of the input may have such a name. In a table
    without facts, a column counts if its values fit.
    """
    is_stated = "format_version" in facts
    details = {}
    for name in facts.get("details") or () if is_stated else filter(DETAIL.fullmatch, columns):
        try:
            if name in columns:
                details[name] = _detail(name, columns[name])
        except (KeyError, ValueError):
            if name == "side" and len(set(map(str, columns["node"]))) < len(columns["node"]):
                found = listed(list(dict.fromkeys(columns[name])))
                raise CoterieError(f"the column 'side' must hold two names, not {found}") from None
            if is_stated:
                raise CoterieError(f"the column {name!r} has a value of the wrong type") from None
    side = details.pop("side", None)
    nodes = _ids(columns["node"], side, facts.get("node_type"))
    return named_labelling(nodes, _labels(columns["node"], columns["community"]), side), details


def _detail(name: str, values: list[Any]) -> np.ndarray:
    texts = list(map(str, values))
    if name == "background":
        return np.array([_TRUTHS[text.lower()] for text in texts], np.bool_)
    if name == "confidence":
        # JSON has null for NaN, and a workbook an empty cell.
        texts = ["nan" if text in ("None", "") else text.replace(",", ".") for text in texts]
        return np.array(texts, np.float64)
    if name != "side":
        return name_array([int(text.removesuffix(".0")) for text in texts])
    if len(set(texts)) > 2 or "" in texts:
        raise ValueError
    return np.array(texts, object)


def _ids(values: Any, side: np.ndarray | None, kind: Any) -> np.ndarray:
    """Each side's ids have a type of their own."""
    if isinstance(values, np.ndarray):
        return values
    if side is None:
        if kind is None and set(map(type, values)) <= {str, int, float}:
            return typed_names(list(map(str, values)))
        return decode_names(kind or "text", values)
    ids = np.fromiter(values, object, len(values))
    for name in dict.fromkeys(side.tolist()):
        members = side == name
        own_kind = kind.get(name) if isinstance(kind, dict) else kind
        ids[members] = _ids(ids[members].tolist(), None, own_kind)
    return name_array(ids)


def _labels(nodes: Any, labels: list[Any]) -> np.ndarray:
    kinds = set(map(type, labels))
    if kinds <= {int}:
        return name_array(labels)
    if kinds != {str} or "" in labels:
        for node, label in zip(nodes, labels, strict=True):
            if label is None or label == "" or label != label or isinstance(label, list | dict):
                name = node.item() if isinstance(node, np.generic) else node
                raise CoterieError(f"the node {name!r} has no community")
    return typed_names(list(map(str, labels)))
