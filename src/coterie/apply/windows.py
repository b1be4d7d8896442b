"""Windows of time that follow the calendar."""

import re
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coterie.errors import CoterieError
from coterie.io.tables.times import on_clocks_of

# Each unit's spellings, and its length in seconds or in months.
_UNITS = {
    "s|secs?|seconds?": (1, "s"),
    "mins?|minutes?": (60, "s"),
    "h|hours?": (3600, "s"),
    "d|days?": (86_400, "s"),
    "w|weeks?": (604_800, "s"),
    "(?-i:M[SE]?)|mo|months?": (1, "M"),
    "q[se]?|quarters?": (3, "M"),
    "y[se]?|years?": (12, "M"),
}
_WEEK = 604_800
_MONDAY = 4 * 86_400  # the first of 1970


class Window(NamedTuple):
    length: int
    unit: str  # NumPy's name for seconds or for months

    @classmethod
    def of(cls, window: Any) -> "Window":
        if isinstance(window, timedelta) and window.total_seconds() >= 1:
            return cls(int(window.total_seconds()), "s")
        for spellings, (length, unit) in _UNITS.items():
            if found := re.fullmatch(rf"([1-9]\d{{0,5}})? ?(?:{spellings})", str(window), re.I):
                return cls(int(found[1] or 1) * length, unit)
        raise CoterieError(
            "window must be a count and a unit, such as '30min', '6h', '1D', '1W', '1M' (a month) "
            f"or '1Y', not {window!r}"
        )

    @property
    def seconds(self) -> int:
        """The least that it lasts."""
        return self.length * (1 if self.unit == "s" else 28 * 86_400)

    def divide(self, times: pd.DatetimeIndex) -> tuple[pd.DatetimeIndex, list[np.ndarray]]:
        """The start of each window that holds any of the times, and its rows."""
        ticks = times.tz_localize(None).to_numpy().astype(f"M8[{self.unit}]").astype(np.int64)
        first = int(ticks.min())
        if self.unit == "M":
            origin = first - first % 12
        elif self.length % _WEEK == 0:
            origin = first - (first - _MONDAY) % _WEEK
        else:
            origin = first - first % 86_400
        numbers = (ticks - origin) // self.length
        order = np.argsort(numbers, kind="stable")
        cuts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
        starts = (origin + numbers[order[cuts]] * self.length).astype(f"M8[{self.unit}]")
        index = pd.DatetimeIndex(starts.astype("M8[s]"))
        return on_clocks_of(index, times.tz), np.split(order, cuts[1:])
