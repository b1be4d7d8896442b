"""The score of a partition: its prior and the model's terms, on whose kind it dispatches."""

import math

import numpy as np

from coterie.kernels.degree_terms import add_degree, degree_fit
from coterie.kernels.directed_terms import add_directed, directed_fit
from coterie.kernels.jit import helper, kernel, subroutine
from coterie.kernels.rank_terms import add_ranks, rank_fit
from coterie.kernels.statistics import (
    BACKGROUND,
    DEGREE,
    DIRECTED,
    EDGES,
    RANKS,
    SIZE,
    UNIFORM,
    Objective,
    log,
    log_add,
    log_choose,
    log_factorial,
)
from coterie.kernels.uniform_terms import add_uniform, uniform_fit

_BACKGROUND_PRIOR = 0.1


@helper
def add_size(totals: np.ndarray, sign: float, size: float) -> None:
    """Add a group to the prior alone, as the background is."""
    totals[0].groups += sign * (size > 0)
    totals[0].sizes += sign * log_factorial(size)


@subroutine
def add_group(
    totals: np.ndarray, sign: float, terms: np.ndarray, group: int, stats: np.ndarray
) -> bool:
    """Add a group to the totals, or with a sign of -1 take it away. Say if it is a community."""
    add_size(totals, sign, stats[SIZE])
    if group == BACKGROUND or stats[SIZE] == 0:
        return False
    is_community = False
    for place in range(terms.size):
        term, sums, column = terms[place], totals[place], terms[place].column
        inner = stats[column]
        if term.kind == DEGREE:
            counts = add_degree(sums, sign, term, inner, stats[column + 1], stats[column + 2])
        elif term.kind == UNIFORM:
            counts = add_uniform(sums, sign, term, stats[SIZE], inner, stats[column + 1])
        elif term.kind == DIRECTED:
            counts = add_directed(sums, sign, term, inner, stats[column + 1], stats[column + 2])
        else:
            counts = add_ranks(sums, sign, stats[EDGES], inner)
        sums.members += sign * counts
        sums.inner += sign * counts * inner
        is_community |= counts
    totals[0].communities += sign * is_community
    return is_community


@kernel
def term_fit(totals: np.ndarray, terms: np.ndarray, place: int) -> float:
    """The log odds of one term's data, given the partition and its counts, against the null."""
    term, sums = terms[place], totals[place]
    if term.kind == DEGREE:
        return degree_fit(sums, term)
    if term.kind == UNIFORM:
        return uniform_fit(sums, term)
    return directed_fit(sums, term) if term.kind == DIRECTED else rank_fit(sums, term)


@helper
def _log_partition_prior(totals: np.ndarray, n: float) -> float:
    k = totals[0].groups
    any_sizes = totals[0].sizes - log_factorial(n) - log_choose(n - 1, k - 1)
    equal_sizes = -n * log(k)
    flag = _BACKGROUND_PRIOR / k if totals[0].communities < k else 1 - _BACKGROUND_PRIOR
    return log_add(any_sizes, equal_sizes) + log_factorial(k) + log(flag / (2 * k * (k - 1)))


@kernel
def score_of(totals: np.ndarray, objective: Objective) -> float:
    """In nats. Fewer than two groups are no communities at all, and score 0."""
    terms, k = objective.terms, totals[0].groups
    if k < 2:
        return 0.0
    score = _log_partition_prior(totals, terms[0].n_nodes) if objective.charges_labels else 0.0
    for place in range(terms.size):
        term, cost = terms[place], totals[place].count_cost
        if term.kind == DEGREE and k == 2 and totals[place].members == 2:
            cost /= 2  # Either count fixes the other.
        gain = term.scale * term_fit(totals, terms, place) + term.offset - cost
        if terms.size > 1:
            # One of several terms may say nothing: of some groups, or at even odds, of all.
            silent = totals[0].communities - totals[place].members
            if term.kind != RANKS:
                gain -= min(silent * log(2 * k), k * math.log(2)) + math.log(3)
            gain = log_add(gain, 0.0) - math.log(2)
        score += gain
    return score


@helper
def copy_totals(source: np.ndarray, target: np.ndarray) -> None:
    for place in range(source.size):
        target[place] = source[place]


@kernel
def add_up(
    groups: np.ndarray, objective: Objective, empty: np.ndarray, totals: np.ndarray
) -> float:
    """Fill ``totals`` for these groups, from those of no groups, and return the score."""
    copy_totals(empty, totals)
    for group in range(groups.shape[0]):
        add_group(totals, 1.0, objective.terms, group, groups[group])
    return score_of(totals, objective)


@kernel
def is_core(stats: np.ndarray, terms: np.ndarray) -> bool:
    """Whether in some layer a group is knit together, at over twice its rate to the rest.

    Such a group is never the background, which has one rate throughout.
    """
    size, found = stats[SIZE], False
    for term in terms:
        if term.kind != RANKS and term.sign > 0:
            edges = stats[term.column]
            outer = stats[term.column + 1] - 2 * edges
            found |= edges >= size - 1 and edges * (term.n_nodes - size) > outer * (size - 1)
    return found
