"""What the user said about an input."""

from collections.abc import Callable
from typing import Any, NamedTuple

from coterie.io.edges import AUTO


class Request(NamedTuple):
    """The options of `coterie.read`, and for timed edges their column and what parses it."""

    weight: Any = AUTO
    source: Any = None
    target: Any = None
    header: bool | None = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    two_sided: bool = False  # each column has ids of its own
    time: Any = None
    clock: Callable[[Any, Callable[[int], str]], Any] | None = None
