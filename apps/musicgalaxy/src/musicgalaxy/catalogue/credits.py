"""Filing videos under their artists and songs."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection

from musicgalaxy.catalogue.database import run, staged
from musicgalaxy.catalogue.records import Video
from musicgalaxy.names import name_key


def set_credits(connection: Connection, videos: dict[int, Video | None]) -> None:
    """Tag videos afresh, by id. None stands for a video that is no longer listed."""
    among = "IN (SELECT value FROM json_each(:ids))"
    sql = f"DELETE FROM credits WHERE video {among} RETURNING artist"
    old_artists = set(run(connection, sql, ids=list(videos)).scalars())
    sql = f"SELECT id, song FROM videos WHERE id {among} AND song NOTNULL"
    old_songs = dict(run(connection, sql, ids=list(videos)).all())
    run(connection, f"UPDATE videos SET song = NULL WHERE id {among}", ids=list(old_songs))
    # Names are dropped only after the new credits, so that one that stays keeps its address.
    if listed := {id_: video for id_, video in videos.items() if video}:
        _add_credits(connection, listed)
    run(
        connection,
        f"""DELETE FROM artists WHERE id {among}
            AND NOT EXISTS (SELECT 1 FROM credits WHERE artist = artists.id)""",
        ids=old_artists,
    )
    run(
        connection,
        f"""DELETE FROM songs WHERE id {among}
            AND NOT EXISTS (SELECT 1 FROM videos WHERE song = songs.id)""",
        ids=set(old_songs.values()),
    )


def _add_credits(connection: Connection, videos: dict[int, Video]) -> None:
    from musicgalaxy.models.tagger import tag

    tags = tag([v.title for v in videos.values()], [v.channel_name for v in videos.values()])
    artists = _ids(connection, "artists", (a for t in tags for a in t.artists + t.originals))
    songs = _ids(connection, "songs", (t.song for t in tags if t.song))
    rows = [(video, songs[t.song]) for video, t in zip(videos, tags, strict=True) if t.song]
    with staged(connection, "video, song", rows):
        run(connection, "UPDATE videos SET song = staged.song FROM staged WHERE id = staged.video")
    credits = [
        (video, artists[name], position, position >= len(t.artists))
        for video, t in zip(videos, tags, strict=True)
        for position, name in enumerate(t.artists + t.originals)
    ]
    with staged(connection, "video, artist, position, original", credits):
        run(
            connection,
            """INSERT OR IGNORE INTO credits
            SELECT staged.*, views FROM staged CROSS JOIN videos ON id = staged.video""",
        )


def _ids(connection: Connection, table: str, names: Iterable[str]) -> dict[str, int]:
    """Give each spelling the id of its name. A new name is shown in its commonest spelling."""
    counts = Counter(names)
    keys = {name: name_key(name) for name in counts}
    # Titles are often in capitals, so mixed case settles a tie.
    ranked = sorted(counts, key=lambda name: (counts[name], not (name.isupper() or name.islower())))
    with staged(connection, "key, name", {keys[name]: name for name in ranked}.items()):
        run(
            connection,
            f"""INSERT INTO {table} (key, name) SELECT * FROM staged
            WHERE key NOT IN (SELECT key FROM {table})""",
        )
        rows = run(connection, f"SELECT key, id FROM staged CROSS JOIN {table} USING (key)")
        ids = dict(rows.all())
    return {name: ids[key] for name, key in keys.items()}
