"""What every stored result says of itself, and how its node names are kept as text."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.names import name_array

FORMAT_VERSION = 1
KEY = "coterie"  # of the Parquet metadata, the sheet, or the XML element that holds the facts
KEPT = ("method", "options", "seed", "version", "background", "next_id")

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


def decode_names(kind: Any, values: list[Any]) -> np.ndarray:
    try:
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
    if not isinstance(version, int):
        raise CoterieError("this is not a saved result: it has no whole number as format_version")
    if version > FORMAT_VERSION:
        raise CoterieError(
            f"this result has format version {version}, and this Coterie reads up to "
            f"{FORMAT_VERSION}. Upgrade it: pip install --upgrade coterie"
        )
    return dict(facts)


def _plain(name: Any) -> Any:
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    return name.item() if isinstance(name, np.number | np.str_) else name
