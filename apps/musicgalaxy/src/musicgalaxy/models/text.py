"""Titles as arrays of characters and tokens, for the compiled models to read."""

import sys
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from musicgalaxy.names import fold

# A SILENT character, such as a combining accent, is part of a word but not of its spelling.
UNSEEN, SPACE, LETTER, SILENT, SYMBOL = range(5)
# YouTube allows 100 characters. The models read no further than this.
LONGEST = 300
APOSTROPHE = ord("'")

_SAME_SYMBOL = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys("`\u00b4\u2018\u2019", "'"),
    **dict.fromkeys("“”„«»「」『』《》", '"'),
    **dict.fromkeys("[{【\uff08\uff3b", "("),
    **dict.fromkeys("]}】\uff09\uff3d", ")"),
    **dict.fromkeys("•·│\u2503\u3163", "|"),
}
# Filled in as characters are met: all of Unicode would take seconds.
_kinds = np.zeros(sys.maxunicode + 1, np.uint8)
_folded = np.zeros(sys.maxunicode + 1, np.int32)


class Text(NamedTuple):
    """Strings laid end to end, with one folded character for each of the original's."""

    chars: np.ndarray
    kinds: np.ndarray
    offsets: np.ndarray


class Tokens(NamedTuple):
    """The words and symbols of a `Text`. String i has ``offsets[i]`` to ``offsets[i + 1]``."""

    starts: np.ndarray
    ends: np.ndarray
    hashes: np.ndarray
    offsets: np.ndarray


def encode(strings: Sequence[str]) -> Text:
    """Fold strings into one `Text`."""
    strings = [string[:LONGEST] for string in strings]
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "replace"), np.uint32)
    for code in np.unique(codes[_kinds[codes] == UNSEEN]).tolist():
        _folded[code], _kinds[code] = _describe(chr(code))
    return Text(_folded[codes], _kinds[codes], np.cumsum([0, *map(len, strings)]))


def _describe(char: str) -> tuple[int, int]:
    if char in _SAME_SYMBOL or char == "'":
        return ord(_SAME_SYMBOL.get(char, char)), SYMBOL
    if char.isspace():
        return ord(" "), SPACE
    folded = fold(char)
    if not folded:
        return 0, SILENT
    # A Hangul syllable folds to several letters, which compose into one again.
    first = unicodedata.normalize("NFC", folded)[0]
    return ord(first), LETTER if unicodedata.category(first)[0] in "LNM" else SYMBOL


@njit(cache=True)
def mix(state: int, value: int) -> int:
    """Add a value to a 31-bit hash. Fitted models depend on these constants."""
    state = ((state ^ value) & 0x7FFFFFFF) * 0x9E3779B1 + 0x7F4A7C15
    return (state ^ (state >> 29)) & 0x7FFFFFFF


@njit(cache=True)
def hash_letters(text: Text, start: int, end: int, state: int) -> int:
    """Add a span's letters to a hash, so that spacing and punctuation do not matter."""
    for at in range(start, end):
        if text.kinds[at] == LETTER:
            state = mix(state, text.chars[at])
    return state


@njit(cache=True)
def tokenize(text: Text) -> Tokens:
    """Split each string into words and single symbols. An apostrophe may lie inside a word."""
    chars, kinds = text.chars, text.kinds
    starts, ends = np.empty(len(chars), np.int64), np.empty(len(chars), np.int64)
    hashes = np.empty(len(chars), np.int64)
    offsets = np.zeros(len(text.offsets), np.int64)
    count = 0
    for string in range(len(offsets) - 1):
        at, stop = text.offsets[string], text.offsets[string + 1]
        while at < stop:
            end = at + 1
            if kinds[at] == LETTER:
                while end < stop and (
                    kinds[end] == LETTER
                    or kinds[end] == SILENT
                    or (chars[end] == APOSTROPHE and end + 1 < stop and kinds[end + 1] == LETTER)
                ):
                    end += 1
                hashes[count] = hash_letters(text, at, end, 0)
            else:
                hashes[count] = chars[at]
            if kinds[at] == LETTER or kinds[at] == SYMBOL:
                starts[count], ends[count] = at, end
                count += 1
            at = end
        offsets[string + 1] = count
    return Tokens(starts[:count].copy(), ends[:count].copy(), hashes[:count].copy(), offsets)
