"""Deleting what the API said, once it is too old to keep or the video has gone."""

from sqlalchemy import Connection

from musicgalaxy.catalogue import search
from musicgalaxy.catalogue.credits import set_credits
from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.catalogue.store import Authority, recount, reindexing

DAY = 86_400
# YouTube's limit is 30 days. A day less lets a daily job keep within it.
LIFETIME = 29 * DAY
_TABLES = ("videos", "views", "links", "channels")


def expire(catalogue: Catalogue, now: int) -> None:
    """Delete the API's data that has not been refreshed in time. Data from files stays."""
    cutoff = now - LIFETIME
    with catalogue.reading() as connection:
        due = (f"SELECT 1 FROM {table} WHERE api_at < :cutoff LIMIT 1" for table in _TABLES)
        if not any(run(connection, sql, cutoff=cutoff).first() for sql in due):
            return
    with catalogue.writing() as connection:
        run(connection, "DELETE FROM links WHERE api_at < :cutoff", cutoff=cutoff)
        _delete_views(connection, "api_at < :value", cutoff)
        videos = run(
            connection,
            """UPDATE videos SET api_at = NULL, available = true, embeddable = true
            WHERE api_at < :cutoff RETURNING id""",
            cutoff=cutoff,
        )
        _delete_details(connection, set(videos.scalars()))
        run(
            connection,
            """DELETE FROM videos WHERE authority = :none AND api_at ISNULL
                AND NOT EXISTS (SELECT 1 FROM links WHERE video = id)
                AND NOT EXISTS (SELECT 1 FROM views WHERE video = id)""",
            none=Authority.NONE,
        )
        run(
            connection,
            """DELETE FROM channels WHERE api_at < :cutoff AND videos = 0
                AND NOT EXISTS (SELECT 1 FROM links WHERE collector = id)""",
            cutoff=cutoff,
        )
        unnamed = run(
            connection,
            """UPDATE channels SET name = '', name_key = '', api_at = NULL
            WHERE api_at < :cutoff RETURNING id""",
            cutoff=cutoff,
        )
        search.refresh_channels(connection, set(unnamed.scalars()))


def withdraw(connection: Connection, videos: set[int]) -> None:
    """Mark videos as deleted or private, and delete what the API said of them."""
    # "+api_at" keeps SQLite from reading the index of all the API's rows.
    among = "IN (SELECT value FROM json_each(:value))"
    run(connection, f"UPDATE videos SET available = false WHERE id {among}", value=videos)
    run(connection, f"DELETE FROM links WHERE +api_at NOTNULL AND video {among}", value=videos)
    _delete_views(connection, f"+api_at NOTNULL AND video {among}", videos)
    _delete_details(connection, videos)


def _delete_views(connection: Connection, condition: str, value: object) -> None:
    deleted = run(connection, f"DELETE FROM views WHERE {condition} RETURNING video", value=value)
    videos = set(deleted.scalars())
    with reindexing(connection, videos):
        recount(connection, videos)


def _delete_details(connection: Connection, videos: set[int]) -> None:
    with reindexing(connection, videos):
        cleared = run(
            connection,
            """UPDATE videos SET authority = :none, seen_at = 0, title = NULL, channel = NULL,
                published_at = NULL, duration = NULL
            WHERE id IN (SELECT value FROM json_each(:videos)) AND authority = :api RETURNING id""",
            videos=videos,
            none=Authority.NONE,
            api=Authority.API,
        )
        set_credits(connection, dict.fromkeys(cleared.scalars()))
