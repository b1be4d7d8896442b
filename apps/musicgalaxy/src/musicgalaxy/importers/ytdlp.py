"""What ``yt-dlp --dump-json`` prints."""

from collections.abc import Iterable, Iterator
from typing import Any

from musicgalaxy.catalogue.records import Channel, Link, Record, Skipped, Video, Views
from musicgalaxy.importers import values

_WITHDRAWN = {"[Deleted video]", "[Private video]"}


def read(objects: Iterable[Any]) -> Iterator[Record]:
    """Read videos, or playlists that hold them as ``entries``."""
    for number, info in enumerate(objects, 1):
        try:
            yield from _records(info, None)
        except (AttributeError, KeyError, OverflowError, TypeError):
            raise ValueError(f"object {number} is not as yt-dlp writes it") from None
        except ValueError as error:
            raise ValueError(f"object {number}: {error}") from None


def _records(info: dict[str, Any], collector: Channel | None) -> Iterator[Record]:
    channel = values.channel(info.get("channel_id"), info.get("channel") or info.get("uploader"))
    if "entries" in info:
        for entry in filter(None, info["entries"]):
            yield from _records(entry, channel)
        return
    video = values.video_id(info["id"])
    if not video or (info.get("extractor_key") or info.get("ie_key") or "Youtube") != "Youtube":
        yield Skipped("entries that are not YouTube videos")
        return
    at = _time(info.get("epoch"))
    title = values.text(info.get("title"))
    if title and title not in _WITHDRAWN:
        yield Video(
            video,
            title,
            channel,
            "Music" in info["categories"] if info.get("categories") else None,
            at or 0,
            _time(info.get("timestamp") or info.get("upload_date")),
            values.duration(str(info.get("duration")).partition(".")[0]),
            None if info.get("playable_in_embed") is None else bool(info["playable_in_embed"]),
        )
    if info.get("view_count") is not None:
        if info.get("_type") == "url":
            # --flat-playlist gives counts such as 1.2M, whose steps would pass for gains.
            yield Skipped("rounded view counts")
        else:
            views = values.count(str(info["view_count"]))
            yield Views(video, at, views) if at else Skipped("view counts without a date")
    collector = (
        values.channel(info.get("playlist_channel_id"), info.get("playlist_channel")) or collector
    )
    if collector and collector.key != (channel and channel.key):
        yield Link(video, collector)


def _time(value: float | str | None) -> int | None:
    return values.time(value if isinstance(value, str) else str(int(value))) if value else None
