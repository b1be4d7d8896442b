"""Numbers, dates and names as the pages word them."""

import zlib
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Row

from musicgalaxy.catalogue.chart import day_of
from musicgalaxy.names import channel_artist

_HUES = 8


def compact(number: int) -> str:
    """Round a number to three digits at most.

    >>> compact(999), compact(1_250_000), compact(999_999)
    ('999', '1.25M', '1M')
    """
    rounded = float(f"{number:.3g}")
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return str(number)


def counted(number: int, noun: str) -> str:
    """Put a number before its noun."""
    figure = f"{number:,}" if number < 10_000 else compact(number)
    return f"{figure} {noun}{'' if number == 1 else 's'}"


def clock(seconds: int) -> str:
    """Write a duration as a player does.

    >>> clock(65), clock(3_725)
    ('1:05', '1:02:05')
    """
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def day(at: int) -> str:
    """Write a time's day."""
    return f"{day_of(at):%d %b %Y}".lstrip("0")


def week_span(week: int) -> str:
    """Write a week's first and last days."""
    monday = day_of(week)
    sunday = monday + timedelta(6)
    start = f"{monday.day}" if monday.month == sunday.month else f"{monday.day} {monday:%b}"
    return f"{start} – {sunday.day} {sunday:%b %Y}"


def hue(text: str) -> str:
    """Pick the class that colours a picture until, or unless, its thumbnail loads."""
    return f"hue-{zlib.crc32(text.encode()) % _HUES}"


def initial(name: str) -> str:
    """Give a letter to stand for a name."""
    return next((char.upper() for char in name if char.isalnum()), "♪")


def channel_name(channel: Row) -> str:
    """Give a channel's name, or its id if the name is not known."""
    return channel.name or channel.key


def scene_name(members: Sequence[Row]) -> str:
    """Name a scene after the artists of its leading channels."""
    artists = (channel_artist(member.name) for member in members if member.videos)
    *others, last = list(dict.fromkeys(filter(None, artists)))[:3] or ["Unnamed scene"]
    return f"{', '.join(others)} & {last}" if others else last


FILTERS = (channel_name, clock, compact, counted, day, day_of, hue, initial, scene_name, week_span)
