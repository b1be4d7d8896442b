"""Reading single values. Each reader raises `ValueError` with what is wrong."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from musicgalaxy.catalogue.records import Channel

_LONGEST_TEXT = 1_000
_MOST_VIEWS = 10**12
_CONTROL = re.compile("[\x00-\x1f\x7f-\xa0\ud800-\udfff]+")
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_VIDEO_URL = re.compile(
    r"(?:youtu\.be/|youtube\.com/(?:watch\?(?:\S*&)?v=|shorts/|embed/|live/))([\w-]{1,64})",
    re.ASCII,
)
_CHANNEL_ID = re.compile(r"UC[\w-]{22}", re.ASCII)
_CHANNEL_URL = re.compile(r"youtube\.com/channel/([\w-]+)", re.ASCII)
_GROUPED = re.compile(r"\d{1,3}([,.' \u00a0\u202f\u2019])\d{3}(\1\d{3})*|\d{1,2}(,\d\d)+,\d{3}")
_WHOLE = re.compile(r"(.+)[.,]0{1,2}")
_YEAR_FIRST = re.compile(r"^(\d{4})[/.](\d\d)[/.](\d\d)")
_DURATION = re.compile(r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")
_CLOCK = re.compile(r"()(?:(\d+):)?(\d+):(\d\d)")


def text(value: str | None) -> str:
    """Trim a title or a name, and turn control characters and no-break spaces into spaces."""
    value = (value or "").strip()
    if len(value) > _LONGEST_TEXT:
        raise ValueError(f"{value[:40]!r}… is longer than {_LONGEST_TEXT:,} characters")
    return value if value.isprintable() else _CONTROL.sub(" ", value).strip()


def video_in_url(url: str) -> str | None:
    """Give the id in a video's address, or None for any other address."""
    match = _VIDEO_URL.search(url)
    return match[1] if match else None


def is_id(value: str) -> bool:
    """Tell whether a value could be a video's id."""
    return bool(_ID.fullmatch(value))


def video_id(value: str) -> str | None:
    """Read a video's id or address. Give None for anything else."""
    return value if is_id(value) else video_in_url(value)


def is_channel_id(value: str) -> bool:
    """Tell a channel's id, or its address, from a name."""
    return bool(_CHANNEL_ID.fullmatch(value) or _CHANNEL_URL.search(value))


@lru_cache(maxsize=1 << 16)
def channel(key: str | None, name: str | None) -> Channel | None:
    """Make a channel from its id or address, and its name. Either may be missing."""
    key, name = text(key), text(name)
    in_url = _CHANNEL_URL.search(key)
    return Channel(in_url[1] if in_url else key or name, name) if key or name else None


def count(value: str) -> int:
    """Read a number of views, whose digits may be grouped.

    >>> count("1,234,567"), count("1 234"), count("1234.0")
    (1234567, 1234, 1234)
    """
    digits = value
    if not digits.isdecimal():
        digits = whole[1] if (whole := _WHOLE.fullmatch(digits)) else digits
        digits = re.sub(r"\D", "", digits) if _GROUPED.fullmatch(digits) else digits
    if not digits.isdecimal() or len(digits) > 20 or int(digits) > _MOST_VIEWS:
        raise ValueError(f"{value[:40]!r} is not a count of views; write all its digits")
    return int(digits)


@lru_cache(maxsize=1 << 12)
def time(value: str) -> int:
    """Read an ISO date or time, in UTC unless it says otherwise, or Unix seconds.

    >>> time("2026-01-01"), time("2026-01-01T01:00:00+01:00")
    (1767225600, 1767225600)
    """
    if len(value) == 10 and value.isdecimal():
        return int(value)
    try:
        moment = datetime.fromisoformat(_YEAR_FIRST.sub(r"\1-\2-\3", value).removesuffix(" UTC"))
    except ValueError:
        raise ValueError(f"cannot read {value[:40]!r} as a date; write it as 2026-01-31") from None
    if not 1971 <= moment.year <= 2999:
        raise ValueError(f"{value!r} is no date that YouTube could have given")
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def duration(value: str) -> int | None:
    """Read seconds, "3:25" or "PT3M25S". A duration is only shown, so anything else is None."""
    if len(value) > 16:
        return None
    with suppress(ValueError):
        return count(value)
    match = _DURATION.fullmatch(value) or _CLOCK.fullmatch(value)
    units = zip(match.groups("0"), (86_400, 3_600, 60, 1), strict=True) if match else ()
    return sum(int(amount or 0) * unit for amount, unit in units) or None
