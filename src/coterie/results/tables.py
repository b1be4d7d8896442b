"""A result as a table with a row for each node."""

from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.modes import node_columns


def node_table(
    result: Any, *, confidence: bool = False, levels: bool = False
) -> dict[str, np.ndarray]:
    """The columns of ``to_frame``, for any result or what `load` returns."""
    graph = getattr(result, "graph", result)
    columns = node_columns(result.nodes, graph.modes) | {"community": result.labels}
    in_background = getattr(result, "in_background", None)
    if in_background is not None and in_background.any():
        columns["background"] = in_background
    if confidence:
        columns["confidence"] = _required(result, "confidence")
    if levels:
        for number, level in enumerate(_required(result, "levels")):
            columns[f"level_{number}"] = level.labels
    return columns


def _required(result: Any, name: str) -> Any:
    if (values := getattr(result, name, None)) is None:
        raise CoterieError(f"this result has no {name}: those of detect and update have")
    return values
