"""How often each word and name was seen in artists, in songs, and in the rest of titles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from musicgalaxy.models.labels import ARTIST, SONG, Example
from musicgalaxy.models.text import Text, Tokens, encode, hash_letters, mix, tokenize

# The columns of counts. A word, or a pair of words, is counted in each kind of text.
ARTIST_WORD, SONG_WORD, OTHER_WORD = range(3)
ARTIST_NAME, ARTIST_FIRST, ARTIST_LAST, SONG_NAME, SONG_FIRST, SONG_LAST = range(3, 9)


class Lexicon(NamedTuple):
    """Counts for each of the sorted ``hashes``. A last row of zeros stands for all others."""

    hashes: np.ndarray
    counts: np.ndarray


def build_lexicon(examples: Sequence[Example]) -> Lexicon:
    """Count words in distinct names, so that a prolific artist counts once."""
    artists, songs, others = set(), set(), set()
    for title, _, spans, source in examples:
        title, at = title.lower(), 0
        for start, end, kind in spans:
            others.add((title[at:start], source))
            if kind == ARTIST:
                artists.add(title[start:end])
            elif kind == SONG:
                songs.add(title[start:end])
            at = end
        others.add((title[at:], source))
    texts = [encode(list(strings)) for strings in (artists, songs, [text for text, _ in others])]
    tokens = [tokenize(text) for text in texts]
    columns = [np.append(some.hashes, _repeated_pairs(some)) for some in tokens]
    for text, some in zip(texts[:2], tokens[:2], strict=True):
        several = np.diff(some.offsets) > 1
        firsts, lasts = some.offsets[:-1][several], some.offsets[1:][several] - 1
        columns += [_hash_names(text), some.hashes[firsts], some.hashes[lasts]]
    hashes, rows = np.unique(np.concatenate(columns), return_inverse=True)
    counts = np.zeros((len(hashes) + 1, len(columns)), np.int64)
    np.add.at(counts, (rows, np.repeat(np.arange(len(columns)), list(map(len, columns)))), 1)
    return Lexicon(hashes.astype(np.int32), counts.clip(max=65_535).astype(np.uint16))


def _repeated_pairs(tokens: Tokens) -> np.ndarray:
    pairs = np.delete(
        hash_pairs(tokens.hashes), tokens.offsets[tokens.offsets < len(tokens.hashes)]
    )
    pairs, counts = np.unique(pairs, return_counts=True)
    return np.repeat(pairs, np.where(counts > 1, counts, 0))


@njit(cache=True)
def hash_pairs(hashes: np.ndarray) -> np.ndarray:
    """Hash each token together with the one before it."""
    pairs = np.zeros(len(hashes), np.int64)
    for token in range(1, len(hashes)):
        pairs[token] = mix(mix(1, hashes[token - 1]), hashes[token])
    return pairs


@njit(cache=True)
def find(hashes: np.ndarray, hashed: int) -> int:
    """Give a hash's row of a lexicon."""
    # Hashes are spread evenly, so a few guesses by proportion land beside the row.
    row, last = 0, len(hashes) - 1
    for _ in range(3):
        row = max(0, min(last, row + ((hashed - hashes[row]) * last >> 31)))
    while row < last and hashes[row] < hashed:
        row += 1
    while row > 0 and hashes[row] > hashed:
        row -= 1
    return row if hashes[row] == hashed else len(hashes)


@njit(cache=True)
def _hash_names(text: Text) -> np.ndarray:
    hashes = np.empty(len(text.offsets) - 1, np.int64)
    for name in range(len(hashes)):
        hashes[name] = hash_letters(text, text.offsets[name], text.offsets[name + 1], 0)
    return hashes
