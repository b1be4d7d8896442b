"""Tables of videos: trending lists, daily views, and who collected what."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TextIO

from musicgalaxy.catalogue.records import (
    MUSIC_CATEGORY,
    Channel,
    Link,
    Record,
    Skipped,
    Video,
    Views,
)
from musicgalaxy.importers import values
from musicgalaxy.importers.delimited import read_table

# The best-known trending tables, on Kaggle, write their dates as year.day.month.
_KAGGLE_DATE = re.compile(r"(\d\d)\.(\d\d)\.(\d\d)")
_NOTHING = {"", "na", "n/a", "nan", "null", "none", "-"}


def is_header(columns: dict[str, int]) -> bool:
    """Tell whether these columns name a video and say something of it."""
    return "video" in columns and bool({"title", "views", "collector", "countries"} & set(columns))


def read(file: TextIO) -> Iterator[Record]:
    """Read a table with a row for each video. Each row gives whatever its columns hold."""
    table = read_table(file, is_header)
    if table is None:
        raise ValueError(
            "it is no Takeout or yt-dlp file, nor a table with the column video_id beside title,"
            " views or collector"
        )
    is_kaggle = "trending_date" in table.header
    for line, cells in table.rows:
        row = {column: cells[place].strip() for column, place in table.columns.items()}
        if is_kaggle and (date := _KAGGLE_DATE.fullmatch(row["at"])):
            row["at"] = date.expand(r"20\1-\3-\2")
        try:
            yield from read_row(row)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None


def read_row(row: dict[str, str]) -> Iterator[Record]:
    """Read a row, whose cells are given by our names for their columns."""
    video = values.video_id(row["video"])
    if video is None:
        # Spreadsheets turn an id that starts with a hyphen into "#NAME?".
        yield Skipped("rows without a video id")
        return
    at = values.time(row["at"]) if _given(row, "at") else None
    if title := values.text(row.get("title")):
        yield Video(
            video,
            title,
            values.channel(row.get("channel"), row.get("channel_name")),
            _is_music(row["category"]) if _given(row, "category") else None,
            at or 0,
            values.time(row["published_at"]) if _given(row, "published_at") else None,
            values.duration(row.get("duration", "")),
        )
    if _given(row, "views"):
        views = values.count(row["views"])
        yield Views(video, at, views) if at else Skipped("view counts without a date")
    if "collector" in row:
        collector = values.channel(row["collector"], row.get("collector_name"))
        if collector and values.is_channel_id(collector.name):
            collector = Channel(collector.key)  # An id, which must not replace a known name.
        yield Link(video, collector, at) if collector else Skipped("rows without a collector")
    elif "countries" in row:
        for country in _countries(row["countries"]):
            yield Link(video, country, at)


def _given(row: dict[str, str], column: str) -> bool:
    return row.get(column, "").lower() not in _NOTHING


def _is_music(category: str) -> bool:
    return re.split("[.,]", category)[0].lower() in (MUSIC_CATEGORY, "music")


def _countries(cell: str) -> list[Channel]:
    """Give the trending list of a country by name, or of several by code."""
    codes = cell.upper().split()
    return list(map(_trending_list, codes if all(len(code) == 2 for code in codes) else [cell]))


@cache
def _trending_list(country: str) -> Channel:
    from babel import Locale

    name = Locale("en").territories.get(country, values.text(country))
    return Channel(f"trending:{name}", f"Trending in {name}")
