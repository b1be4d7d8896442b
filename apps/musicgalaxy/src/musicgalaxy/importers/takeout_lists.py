"""Google Takeout's playlists and subscriptions.

An English header says which column is which. Takeout translates headers, so under any other a row
must hold Takeout's own cells and no more: its comments and uploads also have an id and a date.
"""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

from musicgalaxy.catalogue.records import Channel, Link, Record, Skipped, Subscription
from musicgalaxy.importers import tables, values
from musicgalaxy.importers.delimited import read_table

_VIDEO = re.compile(r"[\w-]{11}", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def is_list(head: list[str]) -> bool:
    """Tell from a table's first lines whether it is a playlist or the subscriptions."""
    if read_table(iter(head), _is_header):
        return True
    if read_table(iter(head), tables.is_header):
        return False
    rows = filter(None, map(_by_content, head))
    return any("channel" in row or row["in_playlist_at"] for row in rows)


def read(file: TextIO, name: str) -> Iterator[Record]:
    """Read the subscriptions, or a playlist, which becomes a collector named after its file."""
    name = values.text(name.removesuffix("-videos"))
    playlist = Channel(f"takeout:playlist:{name}", f"Playlist: {name}")
    for line, row in _rows(file):
        try:
            yield from _records(row, playlist)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None


def _is_header(columns: dict[str, int]) -> bool:
    if "video" in columns:
        return "in_playlist_at" in columns and "collector" not in columns
    return "channel_url" in columns and "title" not in columns


def _rows(file: TextIO) -> Iterator[tuple[int, dict[str, str]]]:
    if table := read_table(file, _is_header):
        for number, cells in table.rows:
            yield number, {column: cells[at].strip() for column, at in table.columns.items()}
        return
    file.seek(0)
    for number, line in enumerate(file, 1):
        if (row := _by_content(line)) or re.search(r"\d", line):  # A header has no digits.
            yield number, row


def _by_content(line: str) -> dict[str, str]:
    """Name a line's cells by what they hold, in any order. Give none if it is no list's row."""
    for mark in ",;\t":
        cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        cells = [cell.strip() for cell in cells if cell.strip()]
        channels = [cell for cell in cells if values.is_channel_id(cell)]
        if len(channels) == 2 and len(cells) <= 3:
            name = "".join(cell for cell in cells if cell not in channels)
            return {"channel": channels[0], "channel_name": name}
        date = next(filter(_DATE.match, cells), "")
        others = [cell for cell in cells if cell != date]
        if len(others) == 1 and _VIDEO.fullmatch(others[0]):
            return {"video": others[0], "in_playlist_at": date}
    return {}


def _records(row: dict[str, str], playlist: Channel) -> Iterator[Record]:
    if "video" in row:
        yield from tables.read_row(row)
        if video := values.video_id(row["video"]):
            added = row["in_playlist_at"]
            yield Link(video, playlist, values.time(added) if added else None)
    elif values.is_channel_id(row.get("channel", "")) and (
        channel := values.channel(row["channel"], row.get("channel_name"))
    ):
        yield Subscription(channel)
    else:
        yield Skipped("rows without an id")
