"""When two spellings are one name, and what a channel's name says of its artist."""

import re
import unicodedata
from functools import lru_cache

import regex

TOPIC = " - Topic"
# YouTube files a track under one of these when it has no channel for the artist.
_NOBODY = {"Release", "Various Artists"}

# Latin, Greek and Cyrillic accents and Arabic vowel signs are optional in writing. The marks of
# Thai, kana and the Indic scripts tell words apart, and stay.
_SPECIAL = re.compile(
    "[$øłđ\u0131ð\u0300-\u036f\u0640\u064b-\u0652\u200b-\u200f\ufe0f'`\u2018\u2019]"
)
_PLAIN = dict(zip("$øłđ\u0131ð", "soldid", strict=True))
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_CHANNEL_SUFFIX = re.compile(
    r"(?i)(?<=\S)(\s*vevo|[\s_-]*\(?(official|oficial|officiel)( (youtube )?channel)?\)?)$"
)
_WORD_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")


def fold(text: str) -> str:
    """Drop case, accents and apostrophes.

    >>> fold("Beyoncé's")
    'beyonces'
    """
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "").replace("$", "s")
    return _SPECIAL.sub(_plain, unicodedata.normalize("NFKD", text).casefold())


def _plain(match: re.Match[str]) -> str:
    return _PLAIN.get(match[0], "")


def words(text: str) -> list[str]:
    """Split text into folded words."""
    folded = fold(text)
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """Give the form that all spellings of an artist or a song share.

    >>> name_key("The Mamas & the Papas") == name_key("MAMAS AND THE PAPAS")
    True
    """
    parts = words(name.replace("&", " and "))
    if len(parts) > 1 and parts[0] == "the":
        del parts[0]
    return "".join(parts) or name.strip()


@lru_cache(maxsize=1 << 16)
def channel_artist(channel: str) -> str:
    """Give the artist that a channel is named after, or "" if it stands for no one.

    >>> channel_artist("TaylorSwiftVEVO"), channel_artist("Sault - Topic")
    ('Taylor Swift', 'Sault')
    """
    channel = channel.strip()
    if channel.endswith(TOPIC):
        artist = channel.removesuffix(TOPIC)
        return "" if artist in _NOBODY else artist
    artist = _CHANNEL_SUFFIX.sub("", channel)
    return _WORD_BOUNDARY.sub(" ", artist) if channel.endswith("VEVO") else artist
