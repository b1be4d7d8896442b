"""A column of times, however it is written, as datetimes."""

import re
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from coterie.errors import CoterieError
from coterie.io.tables.decimals import as_numbers
from coterie.io.tables.dialect import shown
from coterie.io.ties import Place

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9, "excel": 1 / 86_400}
_EXCEL_1970 = 25_569  # Spreadsheets count days from the end of 1899.
_USUAL_SECONDS = 3.15e8, 4.2e9  # 1980 to 2103
_MAX_SECONDS = 9e9  # 2255, which nanoseconds can still count
_DATE_IN_DIGITS = r"(1[89]|20)\d\d((0[1-9]|1[012])([0-3]\d([0-2]\d([0-5]\d){0,2})?)?)?"
_NUMBER = r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?"
_ZONE = r"(?:[T ]\d\d(?::?\d\d){0,2}(?:[.,]\d+)? ?)(?:Z|[-+]\d\d(?::?\d\d)?)$"
_OPTION = "time_format= (--time-format)"


class Clock(NamedTuple):
    """How to read times."""

    format: str | None  # a strptime pattern, the unit of Unix times, or "excel"
    zone: Any
    window_seconds: float  # small numbers pass for seconds only if they span a window

    def read(self, cells: Any, place: Place) -> pd.DatetimeIndex:
        """The times of a pandas or Arrow column: in ``zone``, or else their own, or without one."""
        column = cells if isinstance(cells, pd.Series) else cells.to_pandas(date_as_object=False)
        if not len(column):
            raise CoterieError("there are no edges: the table has no rows")
        if (missing := column.isna().to_numpy()).any():
            raise CoterieError(f"{place(int(missing.argmax()))}: the time is missing")
        times = self._parse(column, place)
        if self.zone is None:
            return times
        try:
            zone = pd.Timestamp(0, tz=self.zone).tz
        except (KeyError, ValueError, TypeError, OSError):
            raise CoterieError(f"{self.zone!r} is not a time zone such as 'Europe/Paris'") from None
        return on_clocks_of(times, zone) if times.tz is None else times.tz_convert(zone)

    def _parse(self, column: pd.Series, place: Place) -> pd.DatetimeIndex:
        if column.dtype.kind == "M":
            return pd.DatetimeIndex(column)
        if column.dtype.kind == "m":
            raise CoterieError("the times are durations: add the time at which they start")
        counts = self.format is None or self.format in _PER_SECOND
        if column.dtype.kind in "iuf" and counts:
            return self._from_numbers(column.to_numpy(), place)
        cells = column.astype(str).str.strip()
        if counts and (self.format or re.fullmatch(_NUMBER, cells.iloc[0])):
            plain = pa.chunked_array([cells.str.replace(",", ".").to_numpy(object)])
            numbers, bad = as_numbers(plain)
            _check(np.arange(len(cells)) != bad, cells, place, "is not a number")
            return self._from_numbers(numbers, place)
        _check(~cells.isin(["now", "today"]), cells, place, "is not a date")  # as pandas thinks
        if self.format is None:
            return _from_text(cells, place)
        try:
            times = _by_pattern(cells, self.format)
        except (ValueError, re.error) as error:
            raise CoterieError(f"{_OPTION} is not a strptime pattern: {error}") from None
        _check(times.notna(), cells, place, f"does not fit the format {self.format!r}")
        return times

    def _from_numbers(self, values: np.ndarray, place: Place) -> pd.DatetimeIndex:
        if self.format is None:
            self._refuse_other_units(values, place)
        is_days = self.format == "excel"  # A fraction of a day is not exact, so it is rounded.
        seconds = (values - _EXCEL_1970 * is_days) / _PER_SECOND[self.format or "s"] + is_days / 2
        _check(abs(seconds) < _MAX_SECONDS, pd.Series(values), place, "is too far from 1970")
        return pd.DatetimeIndex(np.floor(seconds).astype("M8[s]"), tz=None if is_days else "UTC")

    def _refuse_other_units(self, values: np.ndarray, place: Place) -> None:
        low, high = values.min(), values.max()
        is_short = high - low < self.window_seconds
        if all(
            re.fullmatch(_DATE_IN_DIGITS, f"{v:.0f}") for v in values[:: 1 + len(values) // 1000]
        ):
            fault = (
                "could be a date or Unix seconds",
                "a pattern such as '%Y%m%d' or '%Y', or to 's'",
            )
        elif _EXCEL_1970 <= low <= high < 3 * _EXCEL_1970 and (is_short or (values % 1).any()):
            fault = "looks like a spreadsheet's day number", "'excel', as in --time-format excel"
        elif high > _USUAL_SECONDS[1] or (high < _USUAL_SECONDS[0] and is_short):
            fault = "does not look like Unix seconds", "its unit, 's', 'ms', 'us' or 'ns'"
        else:
            return
        row = int(values.argmax())
        raise CoterieError(
            f"{place(row)}: the time {high:.15g} {fault[0]}: set {_OPTION} to {fault[1]}"
        )


def on_clocks_of(times: pd.DatetimeIndex, zone: Any) -> pd.DatetimeIndex:
    """Give clock times a zone, even those that daylight saving repeats or skips."""
    earlier = np.ones(len(times), bool)
    return times.tz_localize(zone, ambiguous=earlier, nonexistent="shift_forward")


def _from_text(cells: pd.Series, place: Place) -> pd.DatetimeIndex:
    patterns = {"ISO8601"}
    if re.match(r"\d{4}[-/.]?\d\d?", cells.iloc[0]):
        cells = cells.str.replace(r" ?(UTC|GMT)$", "Z", regex=True)
    else:
        # pandas finds the pattern of a twelve-hour clock only before noon.
        example = re.sub(r"(?i)\d\d?(:[\d:]+ ?)[ap]m\b", r"10\1AM", cells.iloc[0])
        with warnings.catch_warnings(action="ignore"):  # of a day that can only be first, or second
            patterns = {
                guess_datetime_format(example, first) or "ISO8601" for first in (False, True)
            }
    readings = sorted(
        (_by_pattern(cells, p) for p in sorted(patterns)), key=lambda t: t.isna().sum()
    )
    times, other = readings[0], readings[0 if readings[-1].hasnans else -1]
    _check(times.notna(), cells, place, f"is not a date such as 2024-01-31: set {_OPTION}")
    advice = f"could have the day or the month first: set {_OPTION}, such as '%d/%m/%Y'"
    _check(times == other, cells, place, advice)
    is_zoned = cells.str.contains(_ZONE).to_numpy()
    fault = "lacks a zone, and earlier ones have one" if is_zoned[0] else "is the first with a zone"
    _check(is_zoned == is_zoned[0], cells, place, f"{fault}: write all alike")
    return times


def _by_pattern(cells: pd.Series, pattern: str) -> pd.DatetimeIndex:
    """NaT where a cell does not fit. Times with several offsets are put in UTC."""
    # pandas 2 warns of several offsets, and pandas 3 refuses them.
    with suppress(ValueError, FutureWarning), warnings.catch_warnings(action="error"):
        return pd.DatetimeIndex(pd.to_datetime(cells, format=pattern, errors="coerce"))
    return pd.DatetimeIndex(pd.to_datetime(cells, format=pattern, errors="coerce", utc=True))


def _check(fits: Any, cells: pd.Series, place: Place, fault: str) -> None:
    if not np.all(fits):
        row = int(np.argmin(np.asarray(fits)))
        raise CoterieError(f"{place(row)}: the time {shown(str(cells.iloc[row]))} {fault}")
