"""The weekly top 100, by views gained.

A video's gain is its last count of the week, less its last count of the week before. If the week
before has none, its first count of this week stands in: an older count, or none, would credit
this week with views from others.
"""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Row

from musicgalaxy.catalogue.database import run

CHART_SIZE = 100
WEEK = 7 * 86_400
_A_MONDAY = 4 * 86_400


class Entry(NamedTuple):
    """A place in a chart. ``previous`` is the video's rank a week earlier, if it had one."""

    rank: int
    video: int
    gain: int
    previous: int | None


def week_of(day: date) -> int:
    """Give the time at which a day's week begins: its Monday, at midnight UTC."""
    return int(datetime.combine(day - timedelta(day.weekday()), time(), UTC).timestamp())


def day_of(at: int) -> date:
    """Give the day in UTC of a time."""
    return date(1970, 1, 1) + timedelta(seconds=at)


def recompute_gains(connection: Connection, videos: set[int]) -> None:
    """Work out every week's gain for some videos."""
    run(
        connection,
        "DELETE FROM gains WHERE video IN (SELECT value FROM json_each(:videos))",
        videos=videos,
    )
    run(
        connection,
        """WITH weeks AS (
            -- SQLite takes total from the row that has the greatest time.
            SELECT video, at - (at - :monday) % :week AS week, max(at), total
            FROM views JOIN videos ON id = video
            WHERE video IN (SELECT value FROM json_each(:videos)) AND title NOTNULL
            GROUP BY video, week
        ), gained AS MATERIALIZED (
            SELECT video, week, total - coalesce(
                (
                    SELECT total FROM views
                    WHERE video = weeks.video AND at >= week - :week AND at < week
                    ORDER BY at DESC LIMIT 1
                ),
                (
                    SELECT total FROM views WHERE video = weeks.video AND at >= week
                    ORDER BY at LIMIT 1
                )
            ) AS gain FROM weeks
        )
        INSERT INTO gains SELECT * FROM gained WHERE gain > 0""",
        videos=videos,
        monday=_A_MONDAY,
        week=WEEK,
    )


def weeks(connection: Connection) -> list[int]:
    """Give the weeks that have a chart, the latest first."""
    rows = run(
        connection,
        # Stepping from week to week reads one row of each, where DISTINCT would read them all.
        """WITH RECURSIVE found (week) AS (
            SELECT max(week) FROM gains
            UNION ALL
            SELECT (SELECT max(week) FROM gains WHERE week < found.week) FROM found
            WHERE week NOTNULL
        )
        SELECT week FROM found WHERE week NOTNULL""",
    )
    return list(rows.scalars())


def top(connection: Connection, week: int) -> list[Entry]:
    """Give a week's chart. Equal gains are in the order of the videos' YouTube ids."""
    sql = """SELECT video, gain FROM gains CROSS JOIN videos ON id = video
        WHERE week = :week ORDER BY gain DESC, youtube_id LIMIT :size"""
    now, before = (run(connection, sql, week=w, size=CHART_SIZE).all() for w in (week, week - WEEK))
    previous = {video: rank for rank, (video, _) in enumerate(before, 1)}
    return [
        Entry(rank, video, gain, previous.get(video)) for rank, (video, gain) in enumerate(now, 1)
    ]


def history(connection: Connection, video: int, limit: int) -> list[Row]:
    """Give a video's latest weeks and their gains, the earliest first."""
    sql = "SELECT week, gain FROM gains WHERE video = :video ORDER BY week DESC LIMIT :limit"
    return list(run(connection, sql, video=video, limit=limit))[::-1]
