"""Checks on the options that public functions share."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from coterie.errors import CoterieError


def check_choice(name: str, value: Any, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise CoterieError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_switch(name: str, value: Any) -> bool | str:
    """True, False or ``"auto"``."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, str) or value != "auto":
        raise CoterieError(f"{name} must be True, False or 'auto', not {value!r}")
    return value


def check_whole(name: str, value: Any, least: int = 0, most: float = math.inf) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= int(value) <= most):
        raise CoterieError(f"{name} must be a whole number {_span(least, most)}, not {value!r}")
    return int(value)


def check_number(name: str, value: Any, least: float = 0, most: float = math.inf) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and least <= number <= most):
        raise CoterieError(f"{name} must be a number {_span(least, most)}, not {value!r}")
    return number


def check_significance(alpha: Any) -> float:
    if check_number("alpha", alpha, 0, 1) in (0, 1):
        raise CoterieError(f"alpha must lie strictly between 0 and 1, not {float(alpha):g}")
    return float(alpha)


def check_enough_nodes(n_nodes: int, k: int | None) -> None:
    if k is not None and k > n_nodes > 0:
        raise CoterieError(f"k is {k:,}, but the graph has only {n_nodes:,} nodes")


def _span(least: float, most: float) -> str:
    low, high = (f"{end:,}" if isinstance(end, int) else f"{end:g}" for end in (least, most))
    return f"of at least {low}" if most == math.inf else f"from {low} to {high}"
