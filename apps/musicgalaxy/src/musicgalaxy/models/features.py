"""What the conditional random field sees of each token.

A token first gets attributes: its own, and those of its segment, the run of words between two
separators. A feature is the hash of up to three attributes of the token or its neighbours.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numba import njit

from musicgalaxy.models.lexicon import (
    ARTIST_FIRST,
    ARTIST_LAST,
    ARTIST_NAME,
    ARTIST_WORD,
    OTHER_WORD,
    SONG_FIRST,
    SONG_LAST,
    SONG_NAME,
    SONG_WORD,
    Lexicon,
    find,
    hash_pairs,
)
from musicgalaxy.models.text import (
    APOSTROPHE,
    LETTER,
    Text,
    Tokens,
    encode,
    hash_letters,
    mix,
    tokenize,
)
from musicgalaxy.names import channel_artist

N_FEATURES = 1 << 18


class Attribute(IntEnum):
    """The columns that describe a token."""

    WORD = 0  # the token if it is common, or else its script
    PREFIX = 1  # its first three letters
    SUFFIX = 2  # its last three letters
    SHAPE = 3  # the symbol, or whether it is a number or a word, with the spaces around it
    LEANING = 4  # the log-odds of the word in an artist against a song
    NOISE = 5  # the log-odds of the word outside names against inside
    FREQUENCY = 6  # the logarithm of its count
    ARTIST = 7  # its place in a known artist's name
    SONG = 8  # its place in a known song's name
    CHANNEL = 9  # its place in a stretch that the channel's name has too
    BEFORE = 10  # how many tokens of its segment come before it
    AFTER = 11  # how many come after it
    SEGMENT = 12  # its segment's number, and whether it is in brackets or quotes
    SEGMENTS = 13  # how many segments the title has outside brackets
    OPENER = 14  # the separator before its segment
    CLOSER = 15  # the separator after its segment
    FIRST = 16  # its segment's first word
    LAST = 17  # its segment's last word
    SEGMENT_LEANING = 18  # the sum of the leanings in its segment
    SEGMENT_NOISE = 19  # the mean noise in its segment
    SEGMENT_MATCH = 20  # whether its whole segment is a known artist, a known song or the channel
    RIVAL_MATCH = 21  # the same, for the first other segment outside brackets
    CONTRAST = 22  # its segment's leaning less that segment's
    RIVAL_NOISE = 23  # that segment's noise
    CHANNEL_USE = 24  # whether the channel is missing, absent from the title, or in it
    LEFT_LEANING = 25  # the sum of the leanings before it in its segment
    RIGHT_LEANING = 26  # the sum of the leanings from it to the end of its segment
    ARTIST_EDGE = 27  # how often the word begins an artist's name, and how often it ends one
    SONG_EDGE = 28  # the same for songs
    PAIR = 29  # in which kinds of text it has followed the word before it
    FIRST_EDGE = 30  # the artist_edge of its segment's first word
    LAST_EDGE = 31  # the song_edge of its segment's last word
    LOWEST = 32  # the lowest leaning in its segment
    HIGHEST = 33  # the highest
    LENGTH = 34  # how many tokens its segment has


_N_ATTRIBUTES = len(Attribute)

# "word@-1" is the previous token's word.
_TEMPLATES = """
    word; word@-1; word@1; word@-2; word@2; word word@-1; word word@1; prefix; suffix
    shape shape@-1 shape@1; shape@-1 shape@-2; shape@1 shape@2; word segment; word before after
    leaning frequency; noise frequency; leaning leaning@-1 before; leaning leaning@1 after
    noise noise@1 after; noise noise@-1 before; noise segment; leaning segments before
    artist frequency; song frequency; artist song; artist artist@-1; song song@-1
    artist artist@1 shape; artist before after; song before after; artist segments segment
    song segments segment; artist word@-1; artist@-1 song; song@-1 artist
    channel; channel channel@-1; channel channel@1; channel before after
    channel_use channel segment
    segment segments channel_use; segment opener closer; segment before after; segments before after
    first segment; last segment; first before; last after; opener first; closer last
    segment_leaning segment; segment_noise segment; segment_match segment segments
    segment_match rival_match segment; contrast segment; contrast segment channel_use
    rival_noise segment segments; segment_leaning opener closer; segment_noise opener closer
    left_leaning right_leaning segments; shape left_leaning right_leaning; word segment_match
    word segment_leaning; artist_edge leaning; song_edge leaning; artist_edge@-1 leaning@-1 before
    song_edge@-1 before; song_edge after; artist_edge artist_edge@1; pair; pair@1; pair pair@1
    first_edge length; last_edge length; lowest highest length; lowest segment
    length segment segments
    leaning@-2 leaning@-1 leaning; frequency frequency@-1 before; channel_use opener closer
"""

# A word seen fewer times than this is known only by its script and its affixes.
_COMMON = 12
# In tokens.
_LONGEST_NAME = 10
_SEPARATORS = tuple(map(ord, '-|/:~_"();'))
_OPEN, _CLOSE, _QUOTE = map(ord, '()"')


def _compile_templates() -> np.ndarray:
    """Give three pairs of attribute and offset for each template, repeating the first to fill."""
    table = []
    for template in _TEMPLATES.strip().replace("\n", ";").split(";"):
        parts = [part.partition("@") for part in template.split()]
        pairs = [(Attribute[name.upper()], int(offset or 0)) for name, _, offset in parts]
        table.append((pairs * 3)[:3])
    return np.array(table)


_TEMPLATE_TABLE = _compile_templates()


def featurize(
    titles: Sequence[str], channels: Sequence[str], lexicon: Lexicon
) -> tuple[np.ndarray, Text, Tokens]:
    """Give a row of feature numbers for each token, with the titles' text and tokens."""
    text = encode(titles)
    tokens = tokenize(text)
    names = encode([channel_artist(channel) for channel in channels])
    return _features(text, tokens, names, lexicon, _TEMPLATE_TABLE), text, tokens


@njit(cache=True)
def _features(
    text: Text, tokens: Tokens, channels: Text, lexicon: Lexicon, templates: np.ndarray
) -> np.ndarray:
    features = np.empty((len(tokens.starts), len(templates)), np.int32)
    for title in range(len(tokens.offsets) - 1):
        first, stop = tokens.offsets[title], tokens.offsets[title + 1]
        own = Tokens(
            tokens.starts[first:stop], tokens.ends[first:stop], tokens.hashes[first:stop],
            tokens.offsets,
        )  # fmt: skip
        length = stop - first
        attributes = np.zeros((length, _N_ATTRIBUTES), np.int64)
        odds = _describe_words(text, own, lexicon, attributes)
        _mark_names(text, own, lexicon, attributes)
        _mark_channel(text, own, channels, title, attributes)
        _describe_segments(text, own, odds, attributes)
        for token in range(length):
            for template in range(len(templates)):
                state = mix(1, template)
                for part in range(3):
                    at = token + templates[template, part, 1]
                    inside = 0 <= at < length
                    state = mix(
                        state, attributes[at, templates[template, part, 0]] if inside else -99
                    )
                features[first + token, template] = state % N_FEATURES
    return features


@njit(cache=True)
def _bucket(value: float, most: int) -> int:
    return max(-most, min(most, int(np.rint(value))))


@njit(cache=True)
def _edge(firsts: int, lasts: int, total: float) -> int:
    return 5 * _bucket(4 * firsts / (total + 1), 4) + _bucket(4 * lasts / (total + 1), 4)


@njit(cache=True)
def _describe_words(
    text: Text, tokens: Tokens, lexicon: Lexicon, attributes: np.ndarray
) -> np.ndarray:
    """Fill in each token's own attributes, and return its leaning and noise unrounded."""
    length = len(attributes)
    odds = np.zeros((length, 2))
    for token, pair in enumerate(hash_pairs(tokens.hashes)):
        start, end, row = tokens.starts[token], tokens.ends[token], attributes[token]
        for count in lexicon.counts[find(lexicon.hashes, pair), : OTHER_WORD + 1]:
            row[Attribute.PAIR] = 3 * row[Attribute.PAIR] + (count > 0) + (count > 9)
        row[Attribute.WORD] = tokens.hashes[token]
        if text.kinds[start] != LETTER:
            joins_left = token > 0 and tokens.ends[token - 1] == start
            joins_right = token + 1 < length and tokens.starts[token + 1] == end
            row[Attribute.SHAPE] = 4 * text.chars[start] + 2 * joins_left + joins_right
            continue
        counts = lexicon.counts[find(lexicon.hashes, tokens.hashes[token])]
        artist, song = float(counts[ARTIST_WORD]), float(counts[SONG_WORD])
        other = float(counts[OTHER_WORD])
        # Rare words are mostly names of people, so the smoothing leans to artists.
        # The factor on songs evens out their greater number of words.
        odds[token, 0] = np.log((artist + 0.6) / (0.4 * song + 0.4))
        odds[token, 1] = np.log((other + 0.5) / (artist + song + 1.5))
        if artist + song + other < _COMMON:
            row[Attribute.WORD] = -1 - (text.chars[start] >> 8)
        is_number = ord("0") <= text.chars[start] <= ord("9")
        row[Attribute.SHAPE] = min(end - start, 5) if is_number else 6 + (end - start == 1)
        row[Attribute.PREFIX] = hash_letters(text, start, min(start + 3, end), 0)
        row[Attribute.SUFFIX] = hash_letters(text, max(end - 3, start), end, 0)
        row[Attribute.LEANING], row[Attribute.NOISE] = (
            _bucket(odds[token, 0], 4),
            _bucket(odds[token, 1], 4),
        )
        row[Attribute.FREQUENCY] = 1 + _bucket(np.log1p(artist + song + other) / 1.3, 5)
        row[Attribute.ARTIST_EDGE] = _edge(counts[ARTIST_FIRST], counts[ARTIST_LAST], artist)
        row[Attribute.SONG_EDGE] = _edge(counts[SONG_FIRST], counts[SONG_LAST], song)
    return odds


@njit(cache=True)
def _mark(column: np.ndarray, first: int, last: int, strength: int) -> None:
    """Record a match, unless a stronger one is there. The low bits mark its first and last."""
    for token in range(first, last + 1):
        if column[token] >> 2 >= strength:
            return
    for token in range(first, last + 1):
        column[token] = 4 * strength + 2 * (token == first) + (token == last)


@njit(cache=True)
def _mark_names(text: Text, tokens: Tokens, lexicon: Lexicon, attributes: np.ndarray) -> None:
    for first in range(len(attributes)):
        if text.kinds[tokens.starts[first]] != LETTER:
            continue
        state = 0
        last_artist = last_song = -1
        for last in range(first, min(first + _LONGEST_NAME, len(attributes))):
            if text.kinds[tokens.starts[last]] == LETTER:
                state = hash_letters(text, tokens.starts[last], tokens.ends[last], state)
                row = find(lexicon.hashes, state)
                last_artist = last if lexicon.counts[row, ARTIST_NAME] else last_artist
                last_song = last if lexicon.counts[row, SONG_NAME] else last_song
        if last_artist >= 0:
            _mark(
                attributes[:, Attribute.ARTIST], first, last_artist, min(last_artist - first + 1, 4)
            )
        if last_song >= 0:
            _mark(attributes[:, Attribute.SONG], first, last_song, min(last_song - first + 1, 4))


@njit(cache=True)
def _mark_channel(
    text: Text, tokens: Tokens, channels: Text, title: int, attributes: np.ndarray
) -> None:
    """Mark the words that spell the channel's name, or its start or end, without its spaces."""
    start, stop = channels.offsets[title], channels.offsets[title + 1]
    name = [channels.chars[at] for at in range(start, stop) if channels.kinds[at] == LETTER]
    use = min(len(name), 1)
    for first in range(len(attributes)):
        if text.kinds[tokens.starts[first]] != LETTER:
            continue
        for origin in range(len(name)):
            at = origin
            for last in range(first, len(attributes)):
                if text.kinds[tokens.starts[last]] != LETTER:
                    continue
                for char in range(tokens.starts[last], tokens.ends[last]):
                    if text.kinds[char] == LETTER and at >= 0:
                        at = at + 1 if at < len(name) and name[at] == text.chars[char] else -1
                if at < 0:
                    break
                whole = at - origin == len(name)
                if whole or (at - origin >= 4 and (origin == 0 or at == len(name))):
                    strength = 3 if whole else 1 + (2 * (at - origin) > len(name))
                    # A longer match of the same strength replaces a shorter one.
                    attributes[first : last + 1, Attribute.CHANNEL] *= (
                        attributes[first : last + 1, Attribute.CHANNEL] >> 2 > strength
                    )
                    _mark(attributes[:, Attribute.CHANNEL], first, last, strength)
                    use = max(use, 1 + (strength > 1))
    attributes[:, Attribute.CHANNEL_USE] = use


@njit(cache=True)
def _separates(shape: int) -> bool:
    """Tell a separator from a symbol inside a name, as in "Jay-Z" and "AC/DC"."""
    symbol, inside_word = shape >> 2, shape & 3 == 3
    if symbol == APOSTROPHE:
        return not inside_word
    return symbol in _SEPARATORS and not (inside_word and symbol in (ord("-"), ord("/")))


@njit(cache=True)
def _describe_segments(
    text: Text, tokens: Tokens, odds: np.ndarray, attributes: np.ndarray
) -> None:
    length = len(attributes)
    # The first and last token of each segment, and whether it lies outside brackets.
    segments = [(0, 0, False) for _ in range(0)]
    depth = outside = token = 0
    quoted = False
    while token < length:
        if _separates(attributes[token, Attribute.SHAPE]):
            symbol = tokens.hashes[token]
            depth = max(0, depth + (symbol == _OPEN) - (symbol == _CLOSE))
            if symbol == APOSTROPHE:  # It opens a quotation before a word, and otherwise ends one.
                quoted = attributes[token, Attribute.SHAPE] & 3 == 1
            quoted ^= symbol == _QUOTE
            attributes[token, Attribute.SEGMENT] = -1 - min(outside, 3)
            token += 1
            continue
        first = token
        while token < length and not _separates(attributes[token, Attribute.SHAPE]):
            token += 1
        segments.append((first, token - 1, depth == 0))
        outside += depth == 0
        number = 4 * min(outside, 4) + 2 * (depth > 0) + quoted
        _describe_segment(tokens, odds, attributes, first, token - 1, number)
    for token in range(length):
        attributes[token, Attribute.SEGMENTS] = min(outside, 4)
    for first, last, _ in segments:
        for rival, _, is_outside in segments:
            if is_outside and rival != first:
                contrast = (
                    attributes[first, Attribute.SEGMENT_LEANING]
                    - attributes[rival, Attribute.SEGMENT_LEANING]
                )
                for token in range(first, last + 1):
                    attributes[token, Attribute.RIVAL_MATCH] = (
                        1 + attributes[rival, Attribute.SEGMENT_MATCH]
                    )
                    attributes[token, Attribute.RIVAL_NOISE] = (
                        9 + attributes[rival, Attribute.SEGMENT_NOISE]
                    )
                    attributes[token, Attribute.CONTRAST] = 9 + _bucket(contrast, 7)
                break


@njit(cache=True)
def _describe_segment(
    tokens: Tokens, odds: np.ndarray, attributes: np.ndarray, first: int, last: int, number: int
) -> None:
    leaning = noise = left = 0.0
    for token in range(first, last + 1):
        leaning += odds[token, 0]
        noise += odds[token, 1] / (last - first + 1)
    leanings = attributes[first : last + 1, Attribute.LEANING]
    lowest, highest = leanings.min(), leanings.max()
    match = 0
    for column in (Attribute.ARTIST, Attribute.SONG, Attribute.CHANNEL):
        whole = attributes[first, column] & 2 > 0 and attributes[last, column] & 1 > 0
        for token in range(first, last):
            whole &= attributes[token, column] > 0 and attributes[token, column] & 1 == 0
        match = 2 * match + whole
    for token in range(first, last + 1):
        row = attributes[token]
        row[Attribute.SEGMENT], row[Attribute.SEGMENT_MATCH] = number, match
        row[Attribute.BEFORE], row[Attribute.AFTER] = min(token - first, 4), min(last - token, 4)
        row[Attribute.FIRST], row[Attribute.LAST] = (
            attributes[first, Attribute.WORD],
            attributes[last, Attribute.WORD],
        )
        row[Attribute.OPENER] = tokens.hashes[first - 1] if first else 0
        row[Attribute.CLOSER] = tokens.hashes[last + 1] if last + 1 < len(attributes) else 0
        row[Attribute.SEGMENT_LEANING], row[Attribute.SEGMENT_NOISE] = (
            _bucket(leaning / 1.2, 6),
            _bucket(noise, 4),
        )
        row[Attribute.LEFT_LEANING] = _bucket(left / 2, 3)
        row[Attribute.RIGHT_LEANING] = _bucket((leaning - left) / 2, 3)
        row[Attribute.FIRST_EDGE] = attributes[first, Attribute.ARTIST_EDGE]
        row[Attribute.LAST_EDGE] = attributes[last, Attribute.SONG_EDGE]
        row[Attribute.LOWEST], row[Attribute.HIGHEST], row[Attribute.LENGTH] = (
            lowest,
            highest,
            min(last - first + 1, 6),
        )
        left += odds[token, 0]
