"""What the pages read. Each list is read off an index, in order, and stops at the page's end."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Row

from musicgalaxy.catalogue.database import run
from musicgalaxy.names import name_key

# Where rows have to be grouped or sorted, only this many of the most viewed are read.
_MOST_READ = 500
_PAGE = "LIMIT :limit OFFSET :offset"
# The YouTube id of the most viewed video of a row of each table.
PICTURE = {
    "artists": """SELECT youtube_id FROM credits JOIN videos ON videos.id = video
        WHERE artist = artists.id AND original = 0 ORDER BY credits.views DESC LIMIT 1""",
    "channels": """SELECT youtube_id FROM videos
        WHERE channel = channels.id ORDER BY videos.views DESC LIMIT 1""",
}


class Credit(NamedTuple):
    """An artist of a video. An ``original`` artist is one whose song it covers."""

    id: int
    name: str
    original: bool


class Card(NamedTuple):
    """A video, with all that a list or its own page shows."""

    id: int
    youtube_id: str
    title: str
    views: int
    duration: int | None
    published_at: int | None
    embeddable: bool
    available: bool
    song_id: int | None
    song: str | None
    channel_id: int | None
    channel: str | None
    artists: tuple[Credit, ...]
    originals: tuple[Credit, ...]


def cards(connection: Connection, videos: Iterable[int]) -> list[Card]:
    """Describe listed videos, in the order given."""
    rows = run(
        connection,
        """SELECT videos.id, youtube_id, title, videos.views, duration, published_at, embeddable,
            available, song, songs.name, channel, channels.name, (
                SELECT json_group_array(json_array(position, artist, artists.name, original))
                FROM credits JOIN artists ON artists.id = artist WHERE video = videos.id
            )
        FROM json_each(:videos) CROSS JOIN videos ON videos.id = value
        LEFT JOIN songs ON songs.id = song LEFT JOIN channels ON channels.id = channel
        WHERE title NOTNULL""",
        videos=list(videos),
    )
    found = []
    for *fields, credited in rows.all():
        credits = tuple(Credit(*credit[1:]) for credit in sorted(json.loads(credited)))
        artists = tuple(credit for credit in credits if not credit.original)
        found.append(Card._make([*fields, artists, credits[len(artists) :]]))
    return found


def _cards_from(connection: Connection, sql: str, **values: object) -> list[Card]:
    return cards(connection, run(connection, sql, **values).scalars().all())


def video(connection: Connection, youtube_id: str) -> Card | None:
    """Find a listed video."""
    found = _cards_from(connection, "SELECT id FROM videos WHERE youtube_id = :id", id=youtube_id)
    return found[0] if found else None


def one(connection: Connection, table: str, id_: int) -> Row | None:
    """Give a row of the artists, songs, channels or scenes."""
    return run(connection, f"SELECT * FROM {table} WHERE id = :id", id=id_).first()


def status(connection: Connection) -> Row:
    """Give the row that says whether the scenes are current, and whether this is the sample."""
    return run(connection, "SELECT * FROM status").one()


def most_viewed(connection: Connection, table: str, limit: int, offset: int = 0) -> list[Row]:
    """List the artists or the channels, each with the YouTube id of its most viewed video."""
    sql = f"SELECT *, ({PICTURE[table]}) AS picture FROM {table} ORDER BY views DESC, videos DESC"
    return list(run(connection, f"{sql} {_PAGE}", limit=limit, offset=offset))


def named(connection: Connection, table: str, query: str, limit: int) -> list[Row]:
    """Find the artists or the channels whose name starts with a query."""
    column = "key" if table == "artists" else "name_key"
    sql = f"""SELECT *, ({PICTURE[table]}) AS picture FROM (
        SELECT * FROM (
            SELECT * FROM {table} WHERE {column} >= :key AND {column} < :key || char(1114111)
            ORDER BY {column} LIMIT {_MOST_READ}
        ) ORDER BY {column} != :key, views DESC, videos DESC LIMIT :limit
    ) AS {table}"""
    return list(run(connection, sql, key=name_key(query), limit=limit))


def by_artist(
    connection: Connection, artist: int, limit: int, offset: int = 0, *, covered: bool = False
) -> list[Card]:
    """List an artist's videos or, if ``covered``, others' covers of their songs."""
    sql = f"""SELECT video FROM credits WHERE artist = :artist AND original = :covered
        ORDER BY views DESC {_PAGE}"""
    return _cards_from(connection, sql, artist=artist, covered=covered, limit=limit, offset=offset)


def songs_of(connection: Connection, artist: int, limit: int) -> list[Row]:
    """List the songs of an artist's most viewed videos."""
    sql = f"""SELECT songs.id, name, count(*) AS videos, sum(videos.views) AS views FROM (
            SELECT video FROM credits WHERE artist = :artist AND original = 0
            ORDER BY views DESC LIMIT {_MOST_READ}
        ) JOIN videos ON videos.id = video JOIN songs ON songs.id = song
        GROUP BY song ORDER BY sum(videos.views) DESC, name LIMIT :limit"""
    return list(run(connection, sql, artist=artist, limit=limit))


def of_song(connection: Connection, song: int, limit: int, offset: int = 0) -> list[Card]:
    """List the videos of songs of one name."""
    sql = f"SELECT id FROM videos WHERE song = :song ORDER BY views DESC {_PAGE}"
    return _cards_from(connection, sql, song=song, limit=limit, offset=offset)


def versions(connection: Connection, card: Card, limit: int) -> tuple[list[Card], list[Card]]:
    """Give other videos with a video's song: those that share an artist with it, and the rest."""
    rows = run(
        connection,
        f"""SELECT id, EXISTS (
            SELECT 1 FROM credits AS own JOIN credits AS other USING (artist)
            WHERE own.video = :video AND other.video = videos.id
        ) FROM videos WHERE song = :song AND id != :video ORDER BY views DESC LIMIT {_MOST_READ}""",
        video=card.id,
        song=card.song_id,
    ).all()
    return (
        cards(connection, [video for video, shares in rows if shares][:limit]),
        cards(connection, [video for video, shares in rows if not shares][:limit]),
    )


def uploads(connection: Connection, channel: int, limit: int, offset: int = 0) -> list[Card]:
    """List a channel's own videos."""
    sql = f"SELECT id FROM videos WHERE channel = :channel ORDER BY views DESC {_PAGE}"
    return _cards_from(connection, sql, channel=channel, limit=limit, offset=offset)


def collected(connection: Connection, channel: int, limit: int, offset: int = 0) -> list[Card]:
    """List the music that a channel has collected, the latest first."""
    sql = f"""SELECT video FROM links CROSS JOIN videos ON id = video
        WHERE collector = :channel AND title NOTNULL ORDER BY at DESC {_PAGE}"""
    return _cards_from(connection, sql, channel=channel, limit=limit, offset=offset)


def collectors(connection: Connection, channel: int, limit: int) -> list[Row]:
    """List those who have collected the most of a channel's videos."""
    sql = """SELECT id, key, name FROM edges CROSS JOIN channels ON id = collector
        WHERE owner = :channel ORDER BY edges.videos DESC LIMIT :limit"""
    return list(run(connection, sql, channel=channel, limit=limit))


def scenes(connection: Connection, limit: int, offset: int = 0) -> list[Row]:
    """List the scenes, the largest first."""
    sql = f"SELECT * FROM scenes WHERE size > 0 ORDER BY size DESC {_PAGE}"
    return list(run(connection, sql, limit=limit, offset=offset))


def members(connection: Connection, scene: int, limit: int, offset: int = 0) -> list[Row]:
    """List a scene's channels, the most collected first."""
    sql = f"""SELECT *, ({PICTURE["channels"]}) AS picture FROM channels
        WHERE scene = :scene ORDER BY collectors DESC, views DESC {_PAGE}"""
    return list(run(connection, sql, scene=scene, limit=limit, offset=offset))


def best_videos(connection: Connection, channels: list[int]) -> list[Card]:
    """Give each channel's most viewed video."""
    sql = """SELECT (SELECT id FROM videos WHERE channel = value ORDER BY views DESC LIMIT 1)
        FROM json_each(:channels)"""
    return _cards_from(connection, sql, channels=channels)
