"""Gibbs sweeps of the full block model.

``edges`` is k by k, with the edges inside a group counted twice. ``totals`` is 3 by k: each
group's nodes, and its sums of x and of x squared. x is all ones in the plain model.
"""

import math

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.random import gamma, uniform

# A group this many nats behind the best has a chance that a uniform number cannot resolve.
_OUT_OF_REACH = -37.0


@kernel
def count_blocks(
    indptr: np.ndarray,
    indices: np.ndarray,
    x: np.ndarray,
    labels: np.ndarray,
    edges: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fill ``edges`` and ``totals``, which start at zero."""
    for node in range(labels.size):
        _enrol(totals, labels[node], x[node], 1.0)
        for place in range(indptr[node], indptr[node + 1]):
            edges[labels[node], labels[indices[place]]] += 1.0


@kernel
def gibbs_sweeps(
    indptr: np.ndarray,
    indices: np.ndarray,
    x: np.ndarray,
    corrected: bool,
    alpha: float,
    sharpness: float,
    labels: np.ndarray,
    edges: np.ndarray,
    totals: np.ndarray,
    state: np.ndarray,
    terms: np.ndarray,
    scratch: np.ndarray,
    touched: np.ndarray,
    sweeps: int,
    drawn_labels: np.ndarray,
    proportions: np.ndarray,
    rates: np.ndarray,
) -> None:
    """Draw the proportions and B, then each node's group; and again, ``sweeps`` times.

    Sweeps fill the last three arrays in a cycle. A ``sharpness`` of 1 samples the posterior, and
    more climbs it. ``terms`` is 2 by k by k, ``scratch`` 4 by k zeros, and ``touched`` k + 1 long.
    """
    k = len(edges)
    links, score, field, prior = scratch[0], scratch[1], scratch[2], scratch[3]
    per_link, per_pair = terms[0], terms[1]
    for sweep in range(sweeps):
        row = sweep % len(rates)
        _draw_proportions(totals, alpha, state, proportions[row])
        _draw_rates(edges, totals, corrected, state, rates[row], per_link, per_pair)
        for r in range(k):
            prior[r] = math.log(proportions[row, r])
            field[r] = 0.0  # What a node of group r pays for its pairs with all the nodes.
            for s in range(k):
                field[r] += totals[1, s] * per_pair[r, s]

        for node in range(labels.size):
            old, own, count = labels[node], x[node], 0
            for place in range(indptr[node], indptr[node + 1]):
                group = labels[indices[place]]
                touched[count] = group
                count += links[group] == 0.0
                links[group] += 1.0
            for r in range(k):
                score[r] = prior[r] + own * (field[r] - own * per_pair[old, r])
            for place in range(count):
                group = touched[place]
                for r in range(k):
                    score[r] += links[group] * per_link[group, r]

            new = _choose(score, sharpness, state)
            if new != old:
                labels[node] = new
                _enrol(totals, old, own, -1.0)
                _enrol(totals, new, own, 1.0)
                for r in range(k):
                    field[r] += own * (per_pair[new, r] - per_pair[old, r])
                    edges[old, r] -= links[r]
                    edges[r, old] -= links[r]
                    edges[new, r] += links[r]
                    edges[r, new] += links[r]
            for place in range(count):
                links[touched[place]] = 0.0
            drawn_labels[row, node] = new


@helper
def _enrol(totals: np.ndarray, group: int, x: float, sign: float) -> None:
    totals[0, group] += sign
    totals[1, group] += sign * x
    totals[2, group] += sign * x * x


@helper
def _draw_proportions(
    totals: np.ndarray, alpha: float, state: np.ndarray, proportions: np.ndarray
) -> None:
    whole = 0.0
    for r in range(proportions.size):
        proportions[r] = gamma(state, alpha + totals[0, r])
        whole += proportions[r]
    for r in range(proportions.size):
        proportions[r] /= whole


@helper
def _draw_rates(
    edges: np.ndarray,
    totals: np.ndarray,
    corrected: bool,
    state: np.ndarray,
    rates: np.ndarray,
    per_link: np.ndarray,
    per_pair: np.ndarray,
) -> None:
    """Draw B, and note what a link and a pair of each block add to the log-likelihood."""
    for r in range(len(edges)):
        for s in range(r + 1):
            links, pairs = edges[r, s], totals[1, r] * totals[1, s]
            if r == s:
                links, pairs = links / 2, (pairs - totals[2, r]) / 2
            present = gamma(state, 1.0 + links)
            if corrected:
                rate = present / (1.0 + pairs)
                link, pair = math.log(rate), -rate
            else:
                absent = gamma(state, 1.0 + pairs - links)
                rate = present / (present + absent)
                link, pair = math.log(present / absent), -math.log1p(present / absent)
            rates[r, s] = rates[s, r] = rate
            per_link[r, s] = per_link[s, r] = link
            per_pair[r, s] = per_pair[s, r] = pair


@helper
def _choose(score: np.ndarray, sharpness: float, state: np.ndarray) -> int:
    """Draw a group by its log-probability, which is overwritten."""
    best = score[0]
    for r in range(score.size):
        best = max(best, score[r])
    whole = 0.0
    for r in range(score.size):
        behind = sharpness * (score[r] - best)
        if behind > _OUT_OF_REACH:
            whole += math.exp(behind) if behind < 0.0 else 1.0
        score[r] = whole
    dart, chosen = uniform(state) * whole, 0
    for r in range(score.size - 1):
        chosen += score[r] < dart
    return chosen
