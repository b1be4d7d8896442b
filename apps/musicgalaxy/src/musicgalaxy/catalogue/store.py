"""Adding records to the catalogue. Storing the same records again changes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection

from musicgalaxy.catalogue import chart, search
from musicgalaxy.catalogue.credits import set_credits
from musicgalaxy.catalogue.database import run, staged
from musicgalaxy.catalogue.records import Channel, Link, Record, Subscription, Video, Views
from musicgalaxy.names import channel_artist, name_key


class Authority(IntEnum):
    """Where a video's details came from. Details give way only to the same source or a higher.

    The API ranks below any title from a file, as its data expires and would take the title along.
    """

    NONE = 0
    CLASSIFIED_OTHER = 1
    API = 2
    CLASSIFIED_MUSIC = 3
    CATEGORY = 4


class _Stored(NamedTuple):
    """What the catalogue holds of a video."""

    id: int
    authority: int
    seen_at: int
    title: str | None = None
    channel: int | None = None
    published_at: int | None = None
    duration: int | None = None
    embeddable: bool = True


def store(connection: Connection, records: Iterable[Record], *, api_at: int | None = None) -> None:
    """Add a batch of records.

    Parameters
    ----------
    connection
        From `Catalogue.writing`.
    records
        In any order. Views and links may name videos whose details are not known yet.
    api_at
        When the API gave them, or None if they come from a file.
    """
    kinds: dict[type, list[Any]] = {Video: [], Views: [], Link: [], Subscription: []}
    for record in records:
        kinds.setdefault(type(record), []).append(record)
    videos, views, links, subscriptions = (kinds[k] for k in (Video, Views, Link, Subscription))

    stored = _video_rows(connection, (record.video for record in (*videos, *views, *links)))
    accepted = [
        (video, authority)
        for video, authority in _judge(videos, from_api=api_at is not None)
        if _supersedes(video, authority, stored[video.video])
    ]
    owners = [(v.seen_at, v.channel) for v, _ in accepted if v.music and v.channel]
    others = [link.collector for link in links] + [each.channel for each in subscriptions]
    channels = _channel_ids(connection, [(0, other) for other in others] + owners, api_at)

    details, retitled = [], {}
    for video, authority in accepted:
        old = stored[video.video]
        new = _merge(video, authority, old, channels)
        if new != old:
            details.append(new)
        if (new.title, new.channel) != (old.title, old.channel):
            retitled[new.id] = video if video.music else None
    recounted = _add_views(connection, [(stored[v.video].id, *v[1:]) for v in views], api_at)
    with reindexing(connection, retitled.keys() | recounted):
        recount(connection, recounted)
        _set_details(connection, details)
        set_credits(connection, retitled)
    rows = [(stored[link.video].id, channels[link.collector.key], link.at) for link in links]
    _add_links(connection, rows, api_at)
    run(
        connection,
        "INSERT OR IGNORE INTO sources SELECT 'channel', value FROM json_each(:keys)",
        keys=[each.channel.key for each in subscriptions],
    )


@contextmanager
def reindexing(connection: Connection, videos: set[int]) -> Iterator[None]:
    """Keep the search index and the chart in step while videos' titles or views change."""
    search.remove(connection, videos)
    yield
    search.add(connection, videos)
    chart.recompute_gains(connection, videos)


def recount(connection: Connection, videos: set[int]) -> None:
    """Set each video's views to its latest count."""
    run(
        connection,
        """UPDATE videos SET views = coalesce(
            (SELECT total FROM views WHERE video = videos.id ORDER BY at DESC LIMIT 1), 0
        ) WHERE id IN (SELECT value FROM json_each(:videos))""",
        videos=videos,
    )


def _video_rows(connection: Connection, youtube_ids: Iterable[str]) -> dict[str, _Stored]:
    ids = list(dict.fromkeys(youtube_ids))
    run(
        connection,
        "INSERT OR IGNORE INTO videos (youtube_id) SELECT value FROM json_each(:ids)",
        ids=ids,
    )
    rows = run(
        connection,
        """SELECT youtube_id, videos.id, authority, seen_at, title, channel, published_at, duration,
            embeddable
        FROM json_each(:ids) JOIN videos ON youtube_id = value""",
        ids=ids,
    )
    return {row[0]: _Stored._make(row[1:]) for row in rows}


def _judge(videos: list[Video], *, from_api: bool) -> list[tuple[Video, Authority]]:
    """Keep each video's best record, and classify those that have no category."""
    ranked = sorted(videos, key=lambda v: (v.music is not None, bool(v.channel), v.seen_at))
    best = {video.video: video for video in ranked}.values()
    given = Authority.API if from_api else Authority.CATEGORY
    judged = [(video, given) for video in best if video.music is not None]
    if unknown := [video for video in best if video.music is None]:
        from musicgalaxy.models.classifier import is_music

        for video, music in zip(unknown, is_music(unknown), strict=True):
            authority = Authority.CLASSIFIED_MUSIC if music else Authority.CLASSIFIED_OTHER
            judged.append((video._replace(music=music), authority))
    return judged


def _supersedes(video: Video, authority: Authority, stored: _Stored) -> bool:
    if authority != stored.authority:
        return authority > stored.authority
    if video.music and stored.title and bool(video.channel) != bool(stored.channel):
        return bool(video.channel)
    return video.seen_at >= stored.seen_at


def _merge(video: Video, authority: Authority, old: _Stored, channels: dict[str, int]) -> _Stored:
    """Give a video's new details, with the old ones where the record has none."""
    if not video.music:
        return _Stored(old.id, int(authority), video.seen_at, embeddable=old.embeddable)
    # What the API said must not live on as if a file had said it.
    kept = old.authority != Authority.API
    return _Stored(
        old.id,
        int(authority),
        video.seen_at,
        video.title,
        channels[video.channel.key] if video.channel else None,
        video.published_at or (old.published_at if kept else None),
        video.duration or (old.duration if kept else None),
        old.embeddable if video.embeddable is None else video.embeddable,
    )


def _set_details(connection: Connection, rows: list[_Stored]) -> None:
    with staged(connection, ", ".join(_Stored._fields), rows):
        run(
            connection,
            """UPDATE videos SET
                authority = staged.authority, seen_at = staged.seen_at, title = staged.title,
                channel = staged.channel, published_at = staged.published_at,
                duration = staged.duration, embeddable = staged.embeddable
            FROM staged WHERE videos.id = staged.id""",
        )


def _channel_ids(
    connection: Connection, channels: Sequence[tuple[int, Channel]], api_at: int | None
) -> dict[str, int]:
    """Add or rename channels, each given with the time at which it had its name, or 0.

    As with titles, a later name beats an earlier, and one from the API never replaces a file's.
    """
    names = dict.fromkeys((channel.key for _, channel in channels), (0, ""))
    for at, (key, name) in channels:
        if name and at >= names[key][0]:
            names[key] = at, name
    rows = [(key, name, name_key(channel_artist(name)), at) for key, (at, name) in names.items()]
    with staged(connection, "key, name, name_key, at", rows):
        # Most updates only move a name's date, and those need no work on the index.
        sql = """SELECT id FROM staged CROSS JOIN channels USING (key)
            WHERE channels.name != staged.name"""
        differing = set(run(connection, sql).scalars())
        updated = run(
            connection,
            """UPDATE channels SET name = staged.name, name_key = staged.name_key,
                named_at = staged.at, api_at = :api_at
            FROM staged WHERE channels.key = staged.key AND staged.name != '' AND iif(
                :api_at ISNULL,
                channels.name = '' OR api_at NOTNULL OR staged.at > named_at
                    OR (staged.at = named_at AND channels.name != staged.name),
                channels.name = '' OR api_at NOTNULL
            ) RETURNING id""",
            api_at=api_at,
        )
        renamed = differing & set(updated.scalars())
        run(
            connection,
            """INSERT INTO channels (key, name, name_key, named_at, api_at)
            SELECT *, :api_at FROM staged WHERE key NOT IN (SELECT key FROM channels)""",
            api_at=api_at,
        )
        ids = run(connection, "SELECT key, id FROM staged CROSS JOIN channels USING (key)").all()
    search.refresh_channels(connection, renamed)
    return dict(ids)


def _add_views(connection: Connection, rows: list[tuple], api_at: int | None) -> set[int]:
    """Add counts, and give the videos that have a new one. Of two at one time, the higher wins."""
    with staged(connection, "video, at, total", rows):
        changed = run(
            connection,
            """INSERT INTO views SELECT *, :api_at FROM staged WHERE true
            ON CONFLICT DO UPDATE SET total = excluded.total WHERE excluded.total > total
            RETURNING video""",
            api_at=api_at,
        )
        return set(changed.scalars().all())


def _add_links(connection: Connection, rows: list[tuple], api_at: int | None) -> None:
    """Add links. One that is known keeps its earliest date, and never expires if a file had it."""
    with staged(connection, "video, collector, at", rows):
        run(
            connection,
            """INSERT INTO links SELECT *, :api_at FROM staged WHERE true
            ON CONFLICT DO UPDATE SET
                at = coalesce(min(at, excluded.at), at, excluded.at), api_at = excluded.api_at
            WHERE api_at NOTNULL
                OR (excluded.api_at ISNULL AND excluded.at < coalesce(at, excluded.at + 1))""",
            api_at=api_at,
        )
