"""Checks on the options that methods share."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from coterie.errors import CoterieError


def check_choice(name: str, value: Any, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise CoterieError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_whole(name: str, value: Any, least: int = 0) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise CoterieError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def check_number(name: str, value: Any, least: float = 0, most: float = math.inf) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and least <= number <= most):
        span = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise CoterieError(f"{name} must be a number {span}, not {value!r}")
    return number
