"""Labels of tokens, and the spans of a title that they stand for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musicgalaxy.models.text import Text, Tokens

OTHER, ARTIST, IN_ARTIST, SONG, IN_SONG = range(5)
N_LABELS = 5


class Span(NamedTuple):
    """The characters of a title that name an `ARTIST` or a `SONG`."""

    start: int
    end: int
    kind: int


class Example(NamedTuple):
    """A title with its spans. Titles of one ``source`` are held out of a lexicon together."""

    title: str
    channel: str
    spans: list[Span]
    source: str


def labels_of(examples: Sequence[Example], text: Text, tokens: Tokens) -> np.ndarray:
    """Label the tokens that start in each span."""
    labels = np.full(len(tokens.starts), OTHER, np.int64)
    spans = [
        (offset + start, min(offset + end, stop), kind)
        for example, (offset, stop) in zip(examples, pairwise(text.offsets.tolist()), strict=True)
        for start, end, kind in example.spans
    ]
    bounds = np.searchsorted(tokens.starts, [span[:2] for span in spans]).tolist()
    for (first, stop), (_, _, kind) in zip(bounds, spans, strict=True):
        if first < stop:
            labels[first:stop] = kind + 1
            labels[first] = kind
    return labels


def spans_of(labels: np.ndarray, text: Text, tokens: Tokens) -> list[list[Span]]:
    """Give the spans of each title."""
    titles = np.repeat(np.arange(len(tokens.offsets) - 1), np.diff(tokens.offsets))
    kinds = np.array([OTHER, ARTIST, ARTIST, SONG, SONG])[labels]
    continues = np.zeros(len(labels) + 1, bool)
    continues[1:-1] = (labels[1:] == kinds[:-1] + 1) & (labels[1:] != kinds[1:])
    continues[tokens.offsets] = False
    first = np.flatnonzero((kinds != OTHER) & ~continues[:-1])
    last = np.flatnonzero((kinds != OTHER) & ~continues[1:])
    offsets = text.offsets[titles[first]]
    columns = (tokens.starts[first] - offsets, tokens.ends[last] - offsets, kinds[first])
    found = map(Span, *(column.tolist() for column in columns))
    spans: list[list[Span]] = [[] for _ in text.offsets[1:]]
    for title, span in zip(titles[first].tolist(), found, strict=True):
        spans[title].append(span)
    return spans
