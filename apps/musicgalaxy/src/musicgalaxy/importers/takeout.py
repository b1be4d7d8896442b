"""Google Takeout's watch history.

Takeout translates its file names and headers, so files are known by what they hold.
"""

import os
from collections.abc import Iterator
from typing import IO, Any

from musicgalaxy.catalogue.records import Channel, Link, Record, Skipped, Video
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
