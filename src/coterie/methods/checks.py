"""Checks on the options that the spectral methods and the Bayesian models share."""

from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph import Graph


def check_switch(name: str, value: Any) -> bool | str:
    """True, False or ``"auto"``."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, str) or value != "auto":
        raise CoterieError(f"{name} must be True, False or 'auto', not {value!r}")
    return value


def check_enough_nodes(graph: Graph, k: int | None) -> None:
    if k is not None and k > graph.n_nodes > 0:
        raise CoterieError(f"k is {k:,}, but the graph has only {graph.n_nodes:,} nodes")
