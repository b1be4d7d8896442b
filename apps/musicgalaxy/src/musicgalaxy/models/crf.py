"""The default tagger: a linear-chain conditional random field."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from musicgalaxy.models.features import N_FEATURES, featurize
from musicgalaxy.models.labels import (
    ARTIST,
    IN_ARTIST,
    IN_SONG,
    N_LABELS,
    SONG,
    Example,
    Span,
    labels_of,
    spans_of,
)
from musicgalaxy.models.lexicon import Lexicon, build_lexicon
from musicgalaxy.models.storage import quantize

_FOLDS = 5
_EPOCHS = 3
_STEP, _TRANSITION_STEP = 0.02, 0.3
# Each step sees this share of the features, so that the model leans on no single one.
_KEPT = 0.4

# A state is the last label, and whether an artist and a song have been named so far. The model
# can then learn that a title names one song, and someone who performs it.
N_STATES = 4 * N_LABELS
# A title starts in state 0. The last column of the transitions scores its end.
END = N_LABELS


def _next_states() -> np.ndarray:
    """Give the state that each label leads to, or -1 where it would continue no span."""
    table = np.empty((N_STATES, N_LABELS), np.int64)
    for state, label in np.ndindex(table.shape):
        named, last = divmod(state, N_LABELS)
        named |= (label == ARTIST) + 2 * (label == SONG)
        stray = label in (IN_ARTIST, IN_SONG) and last not in (label - 1, label)
        table[state, label] = -1 if stray else named * N_LABELS + label
    return table


NEXT_STATE = _next_states()


@dataclass(frozen=True)
class ConditionalRandomField:
    """A weight for each feature and label in units of ``scale``, and for each state and label.

    ``hashes`` and ``counts`` are the `Lexicon`.

    References
    ----------
    Lafferty, McCallum and Pereira, Conditional random fields, ICML (2001).
    """

    weights: np.ndarray
    scale: np.ndarray
    transitions: np.ndarray
    hashes: np.ndarray
    counts: np.ndarray

    @classmethod
    def fit(cls, examples: Sequence[Example], known: Sequence[Example]) -> Self:
        """Maximise the likelihood of labelled titles, by AdaGrad.

        Parameters
        ----------
        examples
            The titles to learn from.
        known
            The titles whose words and names fill the lexicon.

        Returns
        -------
        ConditionalRandomField
        """
        features, labels, lengths = [], [], []
        # A title must not find its own names in the lexicon, or the model would expect them all.
        for fold in range(_FOLDS):
            lexicon = build_lexicon([example for example in known if _fold(example) != fold])
            held = [example for example in examples if _fold(example) == fold]
            titles, channels = [e.title for e in held], [e.channel for e in held]
            rows, text, tokens = featurize(titles, channels, lexicon)
            features.append(rows)
            labels.append(labels_of(held, text, tokens))
            lengths.append(np.diff(tokens.offsets))
        offsets = np.append(0, np.concatenate(lengths).cumsum())
        random = np.random.default_rng(0)
        order = np.concatenate([random.permutation(len(examples)) for _ in range(_EPOCHS)])
        weights, transitions = _ascend(
            np.concatenate(features), np.concatenate(labels), offsets, order, random
        )
        return cls(**quantize(weights), transitions=transitions, **build_lexicon(known)._asdict())

    def spans(self, titles: Sequence[str], channels: Sequence[str]) -> list[list[Span]]:
        """Find the artists and songs in each title."""
        features, text, tokens = featurize(titles, channels, Lexicon(self.hashes, self.counts))
        scores = _scores(features, self.weights) * float(self.scale)
        return spans_of(viterbi(scores, self.transitions, tokens.offsets), text, tokens)


def _fold(example: Example) -> int:
    return zlib.crc32(example.source.encode()) % _FOLDS


@njit(cache=True)
def _scores(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(features), N_LABELS))
    for token in range(len(features)):
        for feature in features[token]:
            for label in range(N_LABELS):
                scores[token, label] += weights[feature, label]
    return scores


@njit(cache=True)
def viterbi(scores: np.ndarray, transitions: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Give each title's labels of highest score."""
    labels = np.empty(len(scores), np.int64)
    for title in range(len(offsets) - 1):
        start, length = offsets[title], offsets[title + 1] - offsets[title]
        best = np.full((length + 1, N_STATES), -np.inf)
        best[0, 0] = 0.0
        back = np.zeros((length, N_STATES), np.int64)
        for step in range(length):
            for state in range(N_STATES):
                for label in range(N_LABELS):
                    onward = NEXT_STATE[state, label]
                    score = (
                        best[step, state] + transitions[state, label] + scores[start + step, label]
                    )
                    if onward >= 0 and score > best[step + 1, onward]:
                        best[step + 1, onward], back[step, onward] = score, state
        state = int(np.argmax(best[length] + transitions[:, END]))
        for step in range(length - 1, -1, -1):
            labels[start + step] = state % N_LABELS
            state = back[step, state]
    return labels


@njit(cache=True)
def expected_counts(scores: np.ndarray, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give one title's probability of each label at each token, and its expected transitions."""
    length = len(scores)
    factors, links = np.exp(scores), np.exp(transitions)
    forward, backward = np.zeros((length + 1, N_STATES)), np.zeros((length + 1, N_STATES))
    forward[0, 0] = 1.0
    totals = np.zeros(length)
    for step in range(length):
        for state in range(N_STATES):
            for label in range(N_LABELS):
                if NEXT_STATE[state, label] >= 0:
                    flow = forward[step, state] * links[state, label] * factors[step, label]
                    forward[step + 1, NEXT_STATE[state, label]] += flow
                    totals[step] += flow
        forward[step + 1] /= totals[step]
    marginals, uses = np.zeros(scores.shape), np.zeros(transitions.shape)
    backward[length] = links[:, END] / (forward[length] * links[:, END]).sum()
    uses[:, END] = forward[length] * backward[length]
    for step in range(length - 1, -1, -1):
        for state in range(N_STATES):
            for label in range(N_LABELS):
                if NEXT_STATE[state, label] >= 0:
                    flow = links[state, label] * factors[step, label] / totals[step]
                    flow *= backward[step + 1, NEXT_STATE[state, label]]
                    backward[step, state] += flow
                    marginals[step, label] += forward[step, state] * flow
                    uses[state, label] += forward[step, state] * flow
    return marginals, uses


@njit(cache=True)
def _ascend(
    features: np.ndarray,
    labels: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Take a step for each title in ``order``, and return the weights and the transitions."""
    weights, transitions = np.zeros((N_FEATURES, N_LABELS)), np.zeros((N_STATES, N_LABELS + 1))
    squares, transition_squares = np.ones(weights.shape), np.ones(transitions.shape)
    for title in order:
        kept = random.random(features.shape[1]) < _KEPT
        own = features[offsets[title] : offsets[title + 1]][:, kept]
        errors, transition_errors = expected_counts(_scores(own, weights) / _KEPT, transitions)
        state = 0
        for token, label in enumerate(labels[offsets[title] : offsets[title + 1]]):
            errors[token, label] -= 1
            transition_errors[state, label] -= 1
            state = NEXT_STATE[state, label]
        transition_errors[state, END] -= 1
        transition_squares += transition_errors**2
        transitions -= _TRANSITION_STEP * transition_errors / np.sqrt(transition_squares)
        for (token, label), error in np.ndenumerate(errors):
            # Most tokens are soon right, and skipping them saves most of the time.
            if abs(error) > 1e-3:
                for feature in own[token]:
                    squares[feature, label] += error * error
                    weights[feature, label] -= _STEP * error / np.sqrt(squares[feature, label])
    return weights, transitions
