"""What every stored result says of itself, and how its node names are kept as text."""

import ast
import json
import re
import reprlib
from contextlib import suppress
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.names import name_array

FORMAT_VERSION = 1
KEY = "coterie"  # of the Parquet metadata, the sheet, or the XML element that holds the facts
# The facts that `load` gives back, and their types in JSON.
KEPT: dict[str, type] = {
    "method": str,
    "options": dict,
    "seed": int,
    "version": str,
    "null": str,
    "background": int,
    "next_id": int,
    "evidence": float,
    "graph_kind": dict,
}
# The columns that a result may have besides ``node`` and ``community``.
DETAIL = re.compile(r"side|background|confidence|level_[0-9]+")
_TYPE_NAMES = {
    str: "text",
    dict: "an object",
    list: "a list",
    int: "a whole number",
    float: "a number",
}

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_STORABLE = re.compile(NOT_XML.pattern + r"|_x[0-9A-Fa-f]{4}_|\A\Z")  # a workbook's escape


def encode_names(nodes: np.ndarray) -> tuple[str, np.ndarray]:
    """The type of the names, and the names as integers or as text that any format can hold."""
    if nodes.dtype.kind == "i":
        return "integer", nodes
    names = [_plain(name) for name in nodes.tolist()]
    if all(isinstance(name, str) and not _NOT_STORABLE.search(name) for name in names):
        return "text", nodes
    literals = [
        repr(name).replace("_x", r"\137x") if "_x" in str(name) else repr(name) for name in names
    ]
    with suppress(ValueError, SyntaxError):
        if list(map(ast.literal_eval, literals)) == names:
            return "literal", np.array(literals, object)
    return "text", np.array(list(map(str, names)), object)


def encode_ids(ids: np.ndarray, side: np.ndarray | None) -> tuple[Any, np.ndarray]:
    """`encode_names` for each side alone. If their types differ, there is one for each side."""
    if side is None or ids.dtype != object:
        return encode_names(ids)
    kinds, encoded = {}, np.empty(len(ids), object)
    for name in dict.fromkeys(side.tolist()):
        members = side == name
        kinds[name], encoded[members] = encode_names(name_array(ids[members]))
    return (kinds if len(set(kinds.values())) > 1 else next(iter(kinds.values()))), encoded


def decode_names(kind: Any, values: list[Any]) -> np.ndarray:
    try:
        if not set(map(type, values)) <= {str, int}:
            raise TypeError
        convert: Any = {"integer": int, "text": str, "literal": ast.literal_eval}[kind]
        names = list(map(convert, values))
        hash(tuple(names))
    except (KeyError, ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise CoterieError(f"the node names are not of the stated type, {kind!r}") from None
    return name_array(names)


def parse_facts(text: str | bytes) -> dict[str, Any]:
    """Read the facts about a result, and refuse those of a later format."""
    try:
        facts = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CoterieError(f"this is not valid JSON ({error})") from None
    version = facts.get("format_version", FORMAT_VERSION) if isinstance(facts, dict) else None
    if type(version) is not int:
        raise CoterieError("this is not a saved result: it has no whole number as format_version")
    if version > FORMAT_VERSION:
        raise CoterieError(
            f"this result has format version {version}, and this Coterie reads up to "
            f"{FORMAT_VERSION}. Upgrade it: pip install --upgrade coterie"
        )
    for name, kind in (KEPT | {"details": list, "levels": list}).items():
        _check_type(name, facts.get(name), kind)
    for name in facts.get("details") or ():
        if not (isinstance(name, str) and DETAIL.fullmatch(name)):
            raise CoterieError(f"the field 'details' names a column {name!r}, which no result has")
    for level in facts.get("levels") or ():
        if not isinstance(level, dict):
            raise CoterieError("the field 'levels' must be a list of objects")
        _check_type("evidence", level.get("evidence"), float)
    if not 0 <= (facts.get("next_id") or 0) < 2**62:
        raise CoterieError(f"the field 'next_id' is out of range: {facts['next_id']}")
    return dict(facts)


def _check_type(name: str, value: Any, kind: type) -> None:
    if not (value is None or type(value) is kind or (type(value) is int and kind is float)):
        shown = reprlib.repr(value)
        raise CoterieError(f"the field {name!r} must be {_TYPE_NAMES[kind]}, not {shown}")


def _plain(name: Any) -> Any:
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    return name.item() if isinstance(name, np.number | np.str_) else name
