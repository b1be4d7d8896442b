"""From a title and its channel to the artists and the song."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Protocol

from musicgalaxy.models.labels import ARTIST, SONG, Span
from musicgalaxy.models.storage import load
from musicgalaxy.names import TOPIC, channel_artist, name_key

_TITLES_AT_ONCE = 10_000
# What follows the song in a Topic channel's title: "(feat. X)", "[Live]", " - Remastered".
_VERSION = re.compile(r"(?<=\S)(\s*[(\[\uff08]|\s+-\s|\s+(?i:feat|ft)\.?\s)")
_ENDS_IN_COVER = re.compile(r"(?i)(\s+\w+)?\s+cover\s*[)\]\uff09]")
_BRACKET = re.compile(r"[(\[\uff08]\s*$")
_ORIGINALLY = re.compile(r"(?i)\b(orig(inal(ly)?)?\.?( performed)?( by|:)|cover of)\s*$")
_COVERED_BY = re.compile(r"(?i)\bcover(ed)?\)?\s+by[\s:]*$")


class SpanModel(Protocol):
    """A model that finds artists and songs in titles."""

    def spans(self, titles: Sequence[str], channels: Sequence[str]) -> list[list[Span]]: ...


class Tags(NamedTuple):
    """Who performs which song. ``originals`` are the artists whom a cover names as its source."""

    artists: list[str]
    song: str
    originals: list[str]


@cache
def load_model(name: str = "crf") -> SpanModel:
    """Load the tagger called "crf" or "hmm", once."""
    from musicgalaxy.models.crf import ConditionalRandomField
    from musicgalaxy.models.hmm import HiddenMarkovModel

    return load({"crf": ConditionalRandomField, "hmm": HiddenMarkovModel}[name], name)


def tag(
    titles: Sequence[str], channels: Sequence[str], model: SpanModel | None = None
) -> list[Tags]:
    """Read the artists and the song from each title.

    Parameters
    ----------
    titles, channels
        Each video's title, and its channel's name or "".
    model
        By default, the conditional random field.

    Returns
    -------
    list of Tags
        Where a title names no performer, the channel's artist stands in.

    Examples
    --------
    >>> tag(["Sia - Chandelier (Official Video)"], ["SiaVEVO"])
    [Tags(artists=['Sia'], song='Chandelier', originals=[])]
    """
    model = model or load_model()
    tags: list[Tags] = []
    for start in range(0, len(titles), _TITLES_AT_ONCE):
        some = slice(start, start + _TITLES_AT_ONCE)
        tags += map(_read, titles[some], channels[some], model.spans(titles[some], channels[some]))
    return tags


def topic_song(title: str) -> str:
    """Give the song in the title of a Topic channel's video."""
    return _VERSION.split(title.strip(), maxsplit=1)[0]


def _read(title: str, channel: str, spans: list[Span]) -> Tags:
    artists = [span for span in spans if span.kind == ARTIST]
    if channel.rstrip().endswith(TOPIC):
        song = topic_song(title)
        guests = [title[start:end] for start, end, _ in artists if start > len(song)]
        return Tags(_distinct([channel_artist(channel), *guests]), song, [])
    originals = _originals(title, artists)
    performers = [title[span.start : span.end] for span in artists if span not in originals]
    return Tags(
        _distinct(performers or [channel_artist(channel)]),
        next((title[start:end] for start, end, kind in spans if kind == SONG), ""),
        _distinct([title[start:end] for start, end, _ in originals]),
    )


def _originals(title: str, artists: list[Span]) -> list[Span]:
    """Pick the artists whom the title says are covered."""
    lowered = title.lower()
    if "cover" not in lowered and "orig" not in lowered:
        return []
    for place, artist in enumerate(artists):
        if _COVERED_BY.search(title, 0, artist.start):
            return artists[:place]
    return [
        artist
        for artist in artists
        if _ORIGINALLY.search(title, 0, artist.start)
        or (_BRACKET.search(title, 0, artist.start) and _ENDS_IN_COVER.match(title, artist.end))
    ]


def _distinct(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(name_key(name), name)
    return list(first.values())
