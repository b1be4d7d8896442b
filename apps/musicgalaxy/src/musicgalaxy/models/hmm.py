"""The dissertation's tagger: a second-order hidden Markov model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from musicgalaxy.models.labels import N_LABELS, Example, Span, labels_of, spans_of
from musicgalaxy.models.text import encode, tokenize

# The state before a title's first token and after its last.
BOUNDARY = N_LABELS
_PSEUDOCOUNT = 0.1
_RARE = 3


@dataclass(frozen=True)
class HiddenMarkovModel:
    """A label depends on the two before it, and a word on its label.

    ``transitions[a, b, c]`` is log P(c | a, b), and ``emissions[i, c]`` is log P(``words[i]`` | c).
    The last row of ``emissions`` stands for every rare or unseen word.

    References
    ----------
    Ouyang, *Social Network Community Detection* (2015), section 5.2.
    """

    transitions: np.ndarray
    words: np.ndarray
    emissions: np.ndarray

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> Self:
        """Estimate the probabilities from smoothed counts in labelled titles."""
        text = encode([example.title for example in examples])
        tokens = tokenize(text)
        labels = labels_of(examples, text, tokens)

        padded = np.insert(labels, np.repeat(tokens.offsets, 2), BOUNDARY)
        triples = np.column_stack([padded[:-2], padded[1:-1], padded[2:]])
        # A triple with a boundary in the middle and at its end would join two titles.
        triples = triples[(triples[:, 1:] != BOUNDARY).any(axis=1)]
        transitions = np.full((N_LABELS + 1,) * 3, _PSEUDOCOUNT)
        np.add.at(transitions, tuple(triples.T), 1)

        words, counts = np.unique(tokens.hashes, return_counts=True)
        words = words[counts > _RARE].astype(np.int32)
        emissions = np.full((len(words) + 1, N_LABELS), _PSEUDOCOUNT)
        np.add.at(emissions, (_rows(words, tokens.hashes), labels), 1)
        return cls(
            np.log(transitions / transitions.sum(axis=2, keepdims=True)),
            words,
            np.log(emissions / emissions.sum(axis=0)).astype(np.float16),
        )

    def spans(self, titles: Sequence[str], channels: Sequence[str]) -> list[list[Span]]:
        """Find the artists and songs in each title. This model does not read the channels."""
        text = encode(titles)
        tokens = tokenize(text)
        emissions = self.emissions[_rows(self.words, tokens.hashes)].astype(np.float64)
        return spans_of(viterbi(emissions, self.transitions, tokens.offsets), text, tokens)


def _rows(words: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    rows = np.searchsorted(words, hashes)
    return np.where(np.append(words, -1)[rows] == hashes, rows, len(words))


@njit(cache=True)
def viterbi(emissions: np.ndarray, transitions: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Give each title's likeliest labels, by dynamic programming over pairs of labels."""
    labels = np.empty(len(emissions), np.int64)
    states = N_LABELS + 1
    for title in range(len(offsets) - 1):
        start, length = offsets[title], offsets[title + 1] - offsets[title]
        best = np.full((length + 1, states, states), -np.inf)
        best[0, BOUNDARY, BOUNDARY] = 0.0
        back = np.zeros((length, states, states), np.int64)
        for step in range(length):
            for a in range(states):
                for b in range(states):
                    for c in range(N_LABELS):
                        score = best[step, a, b] + transitions[a, b, c] + emissions[start + step, c]
                        if score > best[step + 1, b, c]:
                            best[step + 1, b, c], back[step, b, c] = score, a
        b, c = divmod(int(np.argmax(best[length] + transitions[:, :, BOUNDARY])), states)
        for step in range(length - 1, -1, -1):
            labels[start + step] = c
            b, c = back[step, b, c], b
    return labels
