"""The first schema. Times are Unix seconds.

Triggers keep the totals of artists and channels, and the edges between channels, so that no page
has to count.
"""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, ForeignKey, Integer, Text, text

revision = "1"
down_revision = None


def upgrade() -> None:
    _create_names()
    _create_videos()
    _create_network()
    _create_sync_state()
    for name, definition in _TRIGGERS.items():
        op.execute(f"CREATE TRIGGER {name} {definition}")


def _count(name: str) -> Column:
    return Column(name, Integer, nullable=False, server_default="0")


def _flag(name: str, default: str) -> Column:
    return Column(name, Boolean, nullable=False, server_default=default)


def _part_of_key(name: str, table: str) -> Column:
    return Column(name, Integer, ForeignKey(f"{table}.id"), primary_key=True)


def _index(name: str, table: str, columns: str, where: str = "") -> None:
    options: dict[str, Any] = {"sqlite_where": text(where)} if where else {}
    op.create_index(name, table, [text(column) for column in columns.split(", ")], **options)


def _create_named(table: str, *columns: Column) -> None:
    """Create a table whose ids are in addresses, and so are never used twice."""
    op.create_table(
        table,
        Column("id", Integer, primary_key=True),
        Column("key", Text, nullable=False, unique=True),
        Column("name", Text, nullable=False),
        *columns,
        sqlite_autoincrement=True,
    )


def _create_names() -> None:
    _create_named("songs")
    _create_named("artists", _count("videos"), _count("views"))
    _index("artists_by_views", "artists", "views DESC, videos DESC")
    op.create_table(
        "scenes",
        Column("id", Integer, primary_key=True),
        _count("size"),
        # The scene that took most of this one's channels, once it has none.
        Column("successor", Integer),
    )
    _index("scenes_by_size", "scenes", "size DESC")
    _create_named(
        "channels",
        Column("name_key", Text, nullable=False),
        _count("named_at"),
        # When the API last gave the name; null if a file did.
        Column("api_at", Integer),
        *map(_count, ["videos", "views", "collectors", "collects"]),
        Column("scene", Integer, ForeignKey("scenes.id")),
    )
    _index("channels_by_name", "channels", "name_key")
    _index("channels_by_views", "channels", "views DESC, videos DESC")
    _index("channels_by_scene", "channels", "scene, collectors DESC, views DESC", "scene NOTNULL")
    _index("channels_from_api", "channels", "api_at", "api_at NOTNULL")


def _create_videos() -> None:
    op.create_table(
        "videos",
        Column("id", Integer, primary_key=True),
        Column("youtube_id", Text, nullable=False, unique=True),
        _count("authority"),
        _count("seen_at"),
        # Only music has a title and the details after it.
        Column("title", Text),
        Column("channel", Integer, ForeignKey("channels.id")),
        Column("song", Integer, ForeignKey("songs.id")),
        Column("published_at", Integer),
        Column("duration", Integer),
        _count("views"),
        _flag("embeddable", "1"),
        _flag("available", "1"),
        # When the API was last asked about it.
        Column("api_at", Integer),
    )
    _index("videos_by_channel", "videos", "channel, views DESC", "channel NOTNULL")
    _index("videos_by_song", "videos", "song, views DESC", "song NOTNULL")
    _index("videos_from_api", "videos", "api_at", "api_at NOTNULL")
    op.create_table(
        "credits",
        _part_of_key("video", "videos"),
        _part_of_key("artist", "artists"),
        _count("position"),
        # The video is someone else's cover of this artist's song.
        _flag("original", "0"),
        _count("views"),
        sqlite_with_rowid=False,
    )
    _index("credits_by_artist", "credits", "artist, original, views DESC")
    op.create_table(
        "views",
        _part_of_key("video", "videos"),
        Column("at", Integer, primary_key=True),
        _count("total"),
        Column("api_at", Integer),
        sqlite_with_rowid=False,
    )
    _index("views_from_api", "views", "api_at", "api_at NOTNULL")
    op.create_table(
        "gains",
        _part_of_key("video", "videos"),
        # Midnight UTC on a Monday.
        Column("week", Integer, primary_key=True),
        _count("gain"),
        sqlite_with_rowid=False,
    )
    _index("gains_by_week", "gains", "week, gain DESC")
    op.execute(
        """CREATE VIRTUAL TABLE search USING fts5(
            words, columnsize = 0, tokenize = 'ascii'
        )"""
    )


def _create_network() -> None:
    op.create_table(
        "links",
        _part_of_key("video", "videos"),
        _part_of_key("collector", "channels"),
        Column("at", Integer),
        Column("api_at", Integer),
        sqlite_with_rowid=False,
    )
    _index("links_by_collector", "links", "collector, at DESC")
    _index("links_from_api", "links", "api_at", "api_at NOTNULL")
    op.create_table(
        "edges",
        _part_of_key("collector", "channels"),
        _part_of_key("owner", "channels"),
        _count("videos"),
        sqlite_with_rowid=False,
    )
    _index("edges_by_collector", "edges", "collector, videos DESC")
    _index("edges_by_owner", "edges", "owner, videos DESC")
    # One row. The scenes are current when the two revisions are equal.
    op.create_table(
        "status", _count("edges_revision"), _count("scenes_revision"), _flag("is_sample", "0")
    )
    op.execute("INSERT INTO status DEFAULT VALUES")


def _create_sync_state() -> None:
    def target() -> list[Column]:
        return [Column(name, Text, primary_key=True) for name in ("kind", "target")]

    op.create_table("sources", *target())
    op.create_table("tasks", *target(), Column("page_token", Text), _flag("done", "0"))
    _index("tasks_to_do", "tasks", "done")
    op.create_table("quota", Column("day", Text, primary_key=True), _count("used"))


_TRIGGERS = {
    "video_recounted": """
        AFTER UPDATE OF channel, views ON videos
        WHEN old.channel IS NOT new.channel OR (old.views != new.views AND new.title NOTNULL) BEGIN
            UPDATE channels SET videos = videos - 1, views = views - old.views
            WHERE id = old.channel;
            UPDATE channels SET videos = videos + 1, views = views + new.views
            WHERE id = new.channel;
            UPDATE credits SET views = new.views WHERE video = new.id;
        END""",
    "video_moved": """
        AFTER UPDATE OF channel ON videos
        WHEN old.channel IS NOT new.channel AND EXISTS (SELECT 1 FROM links WHERE video = new.id)
        BEGIN
            UPDATE edges SET videos = videos - 1
            WHERE owner = old.channel
                AND collector IN (SELECT collector FROM links WHERE video = new.id);
            INSERT INTO edges SELECT collector, new.channel, 1 FROM links
            WHERE video = new.id AND collector != new.channel
            ON CONFLICT DO UPDATE SET videos = videos + 1;
        END""",
    "credit_added": """
        AFTER INSERT ON credits WHEN NOT new.original BEGIN
            UPDATE artists SET videos = videos + 1, views = views + new.views WHERE id = new.artist;
        END""",
    "credit_recounted": """
        AFTER UPDATE OF views ON credits WHEN NOT new.original BEGIN
            UPDATE artists SET views = views + new.views - old.views WHERE id = new.artist;
        END""",
    "credit_removed": """
        AFTER DELETE ON credits WHEN NOT old.original BEGIN
            UPDATE artists SET videos = videos - 1, views = views - old.views WHERE id = old.artist;
        END""",
    "link_added": """
        AFTER INSERT ON links BEGIN
            INSERT INTO edges SELECT new.collector, channel, 1 FROM videos
            WHERE id = new.video AND channel != new.collector
            ON CONFLICT DO UPDATE SET videos = videos + 1;
        END""",
    "link_removed": """
        AFTER DELETE ON links BEGIN
            UPDATE edges SET videos = videos - 1
            WHERE collector = old.collector
                AND owner = (SELECT channel FROM videos WHERE id = old.video);
        END""",
    "edge_added": """
        AFTER INSERT ON edges BEGIN
            UPDATE channels SET collects = collects + 1 WHERE id = new.collector;
            UPDATE channels SET collectors = collectors + 1 WHERE id = new.owner;
            UPDATE status SET edges_revision = edges_revision + 1;
        END""",
    "edge_recounted": """
        AFTER UPDATE ON edges BEGIN
            DELETE FROM edges WHERE collector = new.collector AND owner = new.owner AND videos = 0;
            UPDATE status SET edges_revision = edges_revision + 1;
        END""",
    "edge_removed": """
        AFTER DELETE ON edges BEGIN
            UPDATE channels SET collects = collects - 1 WHERE id = old.collector;
            UPDATE channels SET collectors = collectors - 1 WHERE id = old.owner;
        END""",
}
