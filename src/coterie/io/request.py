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
    two_mode: bool | None = None
    directed: bool = False
    layer: Any = None
    time: Any = None
    clock: Callable[[Any, Callable[[int], str]], Any] | None = None

    @property
    def allows_crosstab(self) -> bool:
        """A request that names a column is about a table of edges."""
        has_weight = self.weight not in (AUTO, None, "weight")
        return not has_weight and self.source is self.target is self.layer is self.time is None
