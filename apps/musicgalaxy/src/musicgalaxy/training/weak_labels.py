"""Labels made by rule, for the titles in which a channel or a known name shows the artist.

The rules skip every title that they are unsure of. The taggers learn to read the rest.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from musicgalaxy.models.labels import ARTIST, SONG, Example, Span
from musicgalaxy.names import channel_artist, name_key

_BRACKETS = re.compile(r"[(\[【\uff08{][^)\]】\uff09}]*[)\]】\uff09}]?")
_QUOTED = re.compile(
    r"""["“«「『《]([^"“”«»「」『』《》]+)["”»」』》]|(?<!\w)['\u2018]+(.+?)['\u2019]+(?!\w)"""
)
_SEPARATOR = re.compile(
    r"\s[-–—~/_]+\s*|[-–—]+\s|[–—]|\s*(?:[|\uff5c•·│\uff0f]+|//)\s*|\s?:\s|\s[lI]\s(?=.*\s[lI]\s)|\x00+"
)
_FEATURING = re.compile(r"(?i)\b(?:feat|ft|featuring|part)\b\.?(?!\s*\d)\s*")
_AND = re.compile(
    r"(?i)\s*[,&×❌✘+]\s*|\s(?:x|and|y|e|vs\.?|with|con|feat\.?|ft\.?|featuring)\s|\sft\."
)
_NOISE = re.compile(
    r"""(?ix) (?: \#\w | \b(?:
        official | oficial | officiel | offizielles | ufficiale | (?:music|lyrics?|dance)\ video
        | videoclip | video | vídeo | clipe? | audio | lyrics? | lyrical | letra | lirik
        | visuali[sz]er
        | m/?v | hd | hq | 4k | prod | full\ (?:song|video|album) | remix | remaster(?:ed)? | dvd
        | ao\ vivo | en\ vivo | live\ (?:at|in|from|on|session|performance) | live\s*$ | out\ now
        | with\ lyrics | (?:new|latest)\ (?:\w+\ )?songs? | 20[12]\d | song\s*$
        | cover | karaoke | teaser | trailer
    )\b ) .*"""
)
_TRIMMED = re.compile(r"[\w$¿¡](?:.*[\w$\u0900-\u0eff])?[!?.'\u2019]*")
_LONGEST_NAME = 9


def label_title(
    title: str, channel: str, source: str, artists: set[str], *, artist_first: bool = False
) -> Example | None:
    """Label a title by rule.

    Parameters
    ----------
    title, channel, source
        As in `Example`.
    artists
        The keys of known artists.
    artist_first
        Whether the title is known to begin with its artist, as Vevo's do.

    Returns
    -------
    Example or None
        None where the rules cannot tell.
    """
    own = name_key(channel_artist(channel))

    def is_artist(span: Span) -> bool:
        key = name_key(title[span.start : span.end])
        return key == own or key in artists

    def names(start: int, end: int) -> list[Span]:
        whole = _trim(title, start, end, ARTIST)
        if whole and is_artist(whole):
            return [whole]
        return [s for a, b in _pieces(_AND, title, start, end) if (s := _trim(title, a, b, ARTIST))]

    guests: list[Span] = []
    for bracket in _BRACKETS.finditer(title):
        if featuring := _FEATURING.match(title, bracket.start() + 1):
            guests += names(featuring.end(), _before_noise(title, featuring.end(), bracket.end()))
    masked = _BRACKETS.sub(_blank, title)
    quoted = _QUOTED.search(masked)
    masked = _QUOTED.sub(_blank, masked)

    segments = []
    for start, end in _pieces(_SEPARATOR, masked, 0, len(masked)):
        end = _before_noise(title, start, end)
        if featuring := _FEATURING.search(title, start, end):
            guests += names(featuring.end(), end)
            end = featuring.start()
        if segment := _trim(title, start, end, SONG):
            segments.append(segment)
    credits = [names(start, end) for start, end, _ in segments]
    # The channel's own name is surer than a known one, which may also be the name of a song.
    is_own = [any(name_key(title[a:b]) == own for a, b, _ in credit) for credit in credits]
    known = [any(map(is_artist, credit)) for credit in credits]
    if artist_first and len(segments) + bool(quoted) > 1:
        is_own[0] = known[0] = True
    anchors = is_own if any(is_own) else known
    # Many one-word songs share their name with some artist.
    if len(segments) > 1 and not any(is_own) and not known[0]:
        known = anchors = [
            any(is_artist(name) and " " in title[name.start : name.end] for name in credit)
            for credit in credits
        ]

    if quoted and any(anchors[:1]):
        song = _trim(title, *quoted.span(quoted.lastindex or 0), SONG)
        if len(segments) > 1 and not known[1] and segments[1].start < quoted.start():
            song = segments[1]
    elif len(segments) > 1 and anchors[0] != any(anchors[1:]) and not quoted:
        song = segments[1 if anchors[0] else 0]
    elif len(segments) == 1 and not known[0] and own in artists and own not in name_key(title):
        song = None if quoted else segments[0]
    else:
        return None
    if song is None:
        return None
    spans = [song, *guests]
    for segment, credit, is_known in zip(segments, credits, known, strict=True):
        if is_known and segment != song:
            spans += credit
    spans.sort()
    if any(left.end > right.start for left, right in pairwise(spans)):
        return None
    if any(len(title[start:end].split()) > _LONGEST_NAME for start, end, _ in spans):
        return None
    return Example(title, channel, spans, source)


def _blank(match: re.Match[str]) -> str:
    return "\x00" * len(match[0])


def _pieces(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text, start, end):
        yield start, match.start()
        start = match.end()
    yield start, end


def _before_noise(title: str, start: int, end: int) -> int:
    noise = _NOISE.search(title, start, end)
    return noise.start() if noise else end


def _trim(title: str, start: int, end: int, kind: int) -> Span | None:
    match = _TRIMMED.search(title, start, end)
    return Span(*match.span(), kind) if match else None
