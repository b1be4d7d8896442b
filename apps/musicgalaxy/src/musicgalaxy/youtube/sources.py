"""The channels, playlists and regions that `sync` follows."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.errors import MusicGalaxyError

# How each kind is written, alone or in an address, and an example.
_FORMS = {
    "channel": (
        r"(?:.*youtube\.com/(?:channel/)?)?(UC[\w-]+|@[^/?\s]+)(?:[/?].*)?",
        "UC… or @name",
    ),
    "playlist": (r"(?:.*[?&]list=)?([\w-]+)(?:&.*)?", "its id or its address"),
    "region": (r"([A-Za-z]{2})", "two letters, such as US"),
}


class Source(NamedTuple):
    """Something to fetch: a "region", a "channel", a channel's "playlists", or a "playlist"."""

    kind: str
    target: str


def parse(kind: str, text: str) -> Source:
    """Read a source as it is typed or pasted.

    >>> parse("playlist", "https://www.youtube.com/playlist?list=PL123&si=x").target
    'PL123'
    """
    pattern, example = _FORMS[kind]
    match = re.fullmatch(pattern, text.strip())
    if match is None:
        raise MusicGalaxyError(f"{text!r} is not a {kind}; give {example}")
    return Source(kind, match[1].upper() if kind == "region" else match[1])


def follow(catalogue: Catalogue, sources: Iterable[Source], forget: Iterable[str] = ()) -> None:
    """Remember sources for this run and later ones, and forget others by their target."""
    with catalogue.writing() as connection:
        for source in sources:
            sql = "INSERT OR IGNORE INTO sources VALUES (:kind, :target)"
            run(connection, sql, **source._asdict())
        for target in forget:
            sql = "DELETE FROM sources WHERE target = :target COLLATE NOCASE"
            if not run(connection, sql, target=target).rowcount:
                raise MusicGalaxyError(f"{target} is not followed")
            # Tasks do not record which source they came from, so the round starts again.
            run(connection, "DELETE FROM tasks")


def is_blank(catalogue: Catalogue) -> bool:
    """Tell whether there is neither a source to follow nor a video to refresh."""
    with catalogue.reading() as connection:
        return not run(connection, "SELECT 1 FROM sources UNION ALL SELECT 1 FROM videos").first()
