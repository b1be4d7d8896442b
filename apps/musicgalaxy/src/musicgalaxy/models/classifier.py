"""Ridge logistic regression that tells music from other videos by title and channel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.special import expit

from musicgalaxy.catalogue.records import Video
from musicgalaxy.models.storage import load, quantize
from musicgalaxy.models.text import LETTER, Text, Tokens, encode, mix, tokenize
from musicgalaxy.names import TOPIC

_COLUMNS = 1 << 19
_LONGEST_GRAM = 4
_INVERSE_PENALTY = 1.0
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Classifier:
    """A weight for each hashed feature, in units of ``scale``, and an intercept."""

    weights: np.ndarray
    scale: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(cls, titles: Sequence[str], channels: Sequence[str], music: np.ndarray) -> Self:
        """Fit the model to videos of known kind.

        Parameters
        ----------
        titles, channels
            Each video's title, and its channel's name.
        music
            Whether each is music.

        Returns
        -------
        Classifier
        """
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(
            C=_INVERSE_PENALTY, solver="liblinear", dual=True, tol=0.1, random_state=0
        )
        design = _design(titles, channels)
        design.sum_duplicates()
        # Music counts double, as uploaders often file it under another category.
        model.fit(design, music, sample_weight=np.where(music, 2.0, 1.0))
        return cls(**quantize(model.coef_[0]), intercept=model.intercept_)

    def probabilities(self, titles: Sequence[str], channels: Sequence[str]) -> np.ndarray:
        """Give each video's probability of being music.

        Parameters
        ----------
        titles, channels
            Each video's title, and its channel's name or "".

        Returns
        -------
        numpy.ndarray
            Topic channels hold nothing but music, so their videos get 1.
        """
        weights = self.weights * self.scale
        scores = np.empty(len(titles))
        for start in range(0, len(titles), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores[rows] = _design(titles[rows], channels[rows]) @ weights
        topic = [channel.strip().endswith(TOPIC) for channel in channels]
        return np.where(topic, 1.0, expit(scores + self.intercept))


@cache
def default_classifier() -> Classifier:
    """Load the classifier, once."""
    return load(Classifier, "classifier")


def is_music(videos: Sequence[Video]) -> list[bool]:
    """Tell which videos are more likely music than not."""
    titles, channels = [v.title for v in videos], [v.channel_name for v in videos]
    return (default_classifier().probabilities(titles, channels) > 0.5).tolist()


def _design(titles: Sequence[str], channels: Sequence[str]) -> csr_array:
    title, channel = encode(titles), encode(channels)
    arrays = _features(title, tokenize(title), channel, tokenize(channel))
    return csr_array(arrays, shape=(len(titles), _COLUMNS))


@njit(cache=True)
def _features(
    title: Text, title_tokens: Tokens, channel: Text, channel_tokens: Tokens
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the values, columns and row offsets of four blocks, each scaled by its length."""
    rows = len(title.offsets) - 1
    room = (len(title.chars) + len(channel.chars) + 4 * rows) * (_LONGEST_GRAM + 4)
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    offsets = np.zeros(rows + 1, np.int32)
    at = 0
    for row in range(rows):
        for block in range(4):
            text, tokens = (title, title_tokens) if block < 2 else (channel, channel_tokens)
            if block % 2:
                end = _add_words(text, tokens, row, block, columns, at)
            else:
                end = _add_grams(text, row, block, columns, at)
            values[at:end] = (1.0 if block < 2 else 0.5) / np.sqrt(max(end - at, 1))
            at = end
        offsets[row + 1] = at
    return values[:at], columns[:at], offsets


@njit(cache=True)
def _add_grams(text: Text, row: int, block: int, columns: np.ndarray, at: int) -> int:
    start, stop = text.offsets[row], text.offsets[row + 1]
    for first in range(start - 1, stop):
        state = mix(0, block)
        for last in range(first, min(first + _LONGEST_GRAM, stop + 1)):
            state = mix(state, text.chars[last] if start <= last < stop else ord(" "))
            columns[at] = state % _COLUMNS
            at += 1
    return at


@njit(cache=True)
def _add_words(
    text: Text, tokens: Tokens, row: int, block: int, columns: np.ndarray, at: int
) -> int:
    """Add each token and pair of tokens, and the punctuation, as in "word - word (word)"."""
    seed = previous = layout = mix(0, block)
    in_words = False
    for token in range(tokens.offsets[row], tokens.offsets[row + 1]):
        state = mix(seed, tokens.hashes[token])
        columns[at], columns[at + 1] = state % _COLUMNS, mix(previous, state) % _COLUMNS
        at += 2
        previous = state
        is_word = text.kinds[tokens.starts[token]] == LETTER
        if not (is_word and in_words):
            layout = mix(layout, 0 if is_word else tokens.hashes[token])
        in_words = is_word
    columns[at] = mix(layout, 1) % _COLUMNS
    return at + 1
