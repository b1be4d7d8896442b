"""Google Takeout's watch history, playlists and subscriptions.

Takeout translates its file names and headers, so files are known by what they hold.
"""

import csv
import os
import re
from collections.abc import Iterator
from typing import IO, Any

from musicgalaxy.catalogue.records import Channel, Link, Record, Skipped, Subscription, Video
from musicgalaxy.importers import values

HISTORY = Channel("takeout:history", "Watch history")
_ADVERTS = Skipped("adverts")
_NOT_VIDEOS = Skipped("entries that are not videos")

# What some languages put before and after a title. Others are inferred from the file.
_WORDINGS = [
    ("Watched ", ""),
    ("Has visto ", ""),
    ("Vous avez regardé ", ""),
    ("Hai guardato ", ""),
    ("", " angesehen"),
    ("", " を視聴しました"),
]
_PLAYLIST_ROW = re.compile(
    r'\s*"?\s*([\w-]{11})\s*"?[,;\t]\s*"?(\d{4}-\d\d-\d\d[^,;\t"]*)?"?[,;\t\s]*'
)
_SUBSCRIPTION_ROW = re.compile(r'"?UC[\w-]{22}"?([,;\t])\s*"?https?://')


def is_history(entries: Any) -> bool:
    """Tell whether parsed JSON is a history."""
    return isinstance(entries, list) and all(
        isinstance(entry, dict) and "time" in entry for entry in entries[:1]
    )


def read_history(entries: list[Any]) -> Iterator[Record]:
    """Read the entries of ``watch-history.json``."""
    before, after = _wording(entries)
    for number, entry in enumerate(entries, 1):
        try:
            if any("Google" in detail.get("name", "") for detail in entry.get("details") or []):
                yield _ADVERTS
                continue
            title = values.text(entry.get("title")).removeprefix(before).removesuffix(after)
            owner = (entry.get("subtitles") or [{}])[0]
            channel = values.channel(owner.get("url"), owner.get("name"))
            at = values.time(entry["time"]) if entry.get("time") else None
            yield from _watched(entry.get("titleUrl") or "", title, channel, at)
        except (AttributeError, KeyError, TypeError):
            raise ValueError(f"entry {number} is not as Takeout writes it") from None
        except ValueError as error:
            raise ValueError(f"entry {number}: {error}") from None


def _wording(entries: list[Any]) -> tuple[str, str]:
    """Find the words that the history puts before and after every title."""
    watched = {
        values.text(title): url
        for entry in entries
        if isinstance(entry, dict)
        and isinstance(title := entry.get("title"), str)
        and isinstance(url := entry.get("titleUrl"), str)
        and values.video_in_url(url)
    }
    for title, url in watched.items():
        if url in title:  # A removed video has its address for a title.
            before, _, after = title.partition(url)
            return before, after
    for before, after in _WORDINGS:
        if 2 * sum(t.startswith(before) and t.endswith(after) for t in watched) > len(watched):
            return before, after
    if len(watched) < 2:
        return "", ""
    start = os.path.commonprefix(list(watched))  # noqa: RUF071
    end = os.path.commonprefix([title[::-1] for title in watched])  # noqa: RUF071
    return start[: start.rfind(" ") + 1], end[: end.rfind(" ") + 1][::-1]


def read_history_page(file: IO[bytes]) -> Iterator[Record]:
    """Read ``watch-history.html``. Its dates are worded for each language, and are not read."""
    from lxml import etree

    for _, entry in etree.iterparse(file, tag="div", html=True, encoding="utf-8", huge_tree=True):
        if "outer-cell" not in entry.get("class", ""):
            continue
        links = [(link.get("href", ""), "".join(link.itertext())) for link in entry.iter("a")]
        if entry.xpath(".//div[contains(@class, 'caption')][contains(., 'Google Ads')]"):
            yield _ADVERTS
        else:
            owner = next((link for link in links[1:] if values.is_channel_id(link[0])), ("", ""))
            url, title = links[0] if links else ("", "")
            yield from _watched(url, title, values.channel(*owner), None)
        entry.clear()


def _watched(url: str, title: str, channel: Channel | None, at: int | None) -> Iterator[Record]:
    video = values.video_in_url(url)
    if video is None:
        yield _NOT_VIDEOS
        return
    yield Link(video, HISTORY, at)
    if (title := values.text(title)) and values.video_in_url(title) != video:
        yield Video(video, title, channel, seen_at=at or 0)


def is_list(head: list[str]) -> bool:
    """Tell from a table's first lines whether it is a playlist or the subscriptions."""
    if any(re.search("collector|views|view_count", line, re.I) for line in head[:1]):
        return False
    return any(_SUBSCRIPTION_ROW.match(line) or _dated_video(line) for line in head)


def _dated_video(line: str) -> bool:
    row = _PLAYLIST_ROW.fullmatch(line)
    return bool(row and row[2])


def read_list(lines: IO[str], name: str) -> Iterator[Record]:
    """Read the subscriptions, or a playlist, which becomes a collector named after its file."""
    name = values.text(name.removesuffix("-videos"))
    playlist = Channel(f"takeout:playlist:{name}", f"Playlist: {name}")
    for number, line in enumerate(lines, 1):
        try:
            if row := _SUBSCRIPTION_ROW.match(line):
                key, _, title, *_ = [*next(csv.reader([line], delimiter=row[1])), ""]
                yield Subscription(Channel(key, values.text(title)))
            elif row := _PLAYLIST_ROW.fullmatch(line):
                yield Link(row[1], playlist, values.time(row[2].strip()) if row[2] else None)
            elif re.search(r"\d", line):  # A header has no digits.
                yield Skipped("rows that are not an id and a date")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
