"""Full-text search.

A video's row number in the index begins with its order of popularity. The index returns rows in
that order, so the first page of a common word costs no more than that of a rare one.
"""

import math

import regex
from sqlalchemy import Connection

from musicgalaxy.catalogue.database import run, staged
from musicgalaxy.names import words

_ID_BITS = 32
_STEPS_PER_DOUBLING = 4
_SHORTEST_PREFIX = 3
_MOST_WORDS = 12
# These scripts put no spaces between words, so each character is indexed as one.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3099\u309a\u30fc]"
)


def _row(video: int, views: int) -> int:
    return (256 - int(_STEPS_PER_DOUBLING * math.log2(views + 1))) << _ID_BITS | video


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def remove(connection: Connection, videos: set[int]) -> None:
    """Take videos out of the index, before their titles or views change."""
    listed = run(
        connection,
        """SELECT id, views FROM videos
        WHERE id IN (SELECT value FROM json_each(:videos)) AND title NOTNULL""",
        videos=videos,
    )
    run(
        connection,
        "DELETE FROM search WHERE rowid IN (SELECT value FROM json_each(:rows))",
        rows=[_row(*video) for video in listed],
    )


def add(connection: Connection, videos: set[int]) -> None:
    """Index videos by their title, channel and artists."""
    listed = run(
        connection,
        """SELECT videos.id, videos.views, title || ' ' || coalesce(channels.name, ''), (
            SELECT group_concat(key, ' ') FROM credits JOIN artists ON artists.id = artist
            WHERE video = videos.id
        )
        FROM videos LEFT JOIN channels ON channels.id = channel
        WHERE videos.id IN (SELECT value FROM json_each(:videos)) AND title NOTNULL""",
        videos=videos,
    )
    rows = sorted(
        (_row(video, views), _spaced(" ".join([*words(text), keys or ""])))
        for video, views, text, keys in listed.all()
    )
    with staged(connection, "row, words", rows):
        run(connection, "INSERT INTO search (rowid, words) SELECT * FROM staged")


def refresh_channels(connection: Connection, channels: set[int]) -> None:
    """Index the videos of channels again, after the channels' names have changed."""
    sql = "SELECT id FROM videos WHERE channel IN (SELECT value FROM json_each(:channels))"
    if videos := set(run(connection, sql, channels=channels).scalars()):
        remove(connection, videos)
        add(connection, videos)


def find_videos(connection: Connection, query: str, limit: int, offset: int = 0) -> list[int]:
    """Find the videos that have all the words of a query, the most viewed first.

    If no video has them all, the last word is taken as the start of one.
    """
    terms = words(query)[:_MOST_WORDS]
    if not terms:
        return []
    match = " ".join(f'"{_spaced(term)}"' for term in terms)
    sql = "SELECT rowid FROM search(:match) ORDER BY rowid LIMIT :limit OFFSET :offset"
    is_whole = run(connection, sql, match=match, limit=1, offset=0).first()
    if not is_whole and len(terms[-1]) >= _SHORTEST_PREFIX:
        match += "*"
    rows = run(connection, sql, match=match, limit=limit, offset=offset).scalars()
    return [row % (1 << _ID_BITS) for row in rows]


def most_viewed(connection: Connection, limit: int) -> list[int]:
    """Give the videos at the head of the index."""
    rows = run(connection, "SELECT rowid FROM search ORDER BY rowid LIMIT :limit", limit=limit)
    return [row % (1 << _ID_BITS) for row in rows.scalars()]
