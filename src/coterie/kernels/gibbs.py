"""Gibbs sweeps over the labels, at fitted rates. See docs/evidence.md.

The chain's target is the product of each node's group's share, and for each group and term,
``exp(coupling * inner - field * U * V)``, where U and V sum the term's pair factors.
"""

import math
from typing import NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.machine import either
from coterie.kernels.random import uniform
from coterie.kernels.regroup import gather
from coterie.kernels.statistics import RANKS, UNIFORM, Rows, log

# For each group and term.
GROUP = np.dtype([(name, np.float64) for name in ("inner", "u", "v", "coupling", "field")])
# One of the few groups that a node has been likeliest to be in, and how likely.
SLOT = np.dtype([("group", np.int32), ("mass", np.float32)])

_STEPS_A_NAT = 64
_EXPONENTIALS = np.exp(-np.arange(32 * _STEPS_A_NAT) / _STEPS_A_NAT)


class Chain(NamedTuple):
    """``draws`` is the labels at the last fit, whose groups' shares the target uses."""

    labels: np.ndarray
    groups: np.ndarray
    sizes: np.ndarray
    edges: np.ndarray
    log_shares: np.ndarray
    draws: np.ndarray
    slots: np.ndarray
    random: np.ndarray


class Pace(NamedTuple):
    """How a sweep fits the rates, and the weight with which it records each node's odds."""

    power: float
    prior_links: float
    recorded: float


class Scratch(NamedTuple):
    links: np.ndarray  # zeros, with a row for each channel
    touched: np.ndarray
    weights: np.ndarray
    lifts: np.ndarray  # zeros, for each group


@helper
def _exp(value: float) -> float:
    """For a value of 0 or less, to five digits and several times faster than the library's."""
    steps, last = -value * _STEPS_A_NAT, _EXPONENTIALS.size - 1.0
    steps = either(steps < last, steps, last)  # Unlike `min`, this keeps NaN inside the table.
    whole = np.uint32(steps)
    rest = (steps - whole) / _STEPS_A_NAT
    return _EXPONENTIALS[whole] * (1 - rest * (1 - rest / 2))


@kernel
def fit_rates(chain: Chain, terms: np.ndarray, power: float, prior_links: float) -> None:
    """Set the shares, to that ``power``, and the couplings and fields that the labels now show.

    A group's rate is drawn, as by ``prior_links`` links, to that at which it would keep the same
    share of its links as all groups do.
    """
    groups, sizes, n = chain.groups, chain.sizes, chain.labels.size
    for node in range(n):
        chain.draws[node] = chain.labels[node]
    for group in range(sizes.size):
        chain.log_shares[group] = log(max(sizes[group] / n, 1e-300)) * power
    for place in range(terms.size):
        m, inner, expected, edges = terms[place].n_edges, 0.0, 0.0, 0.0
        for group in range(1, sizes.size):
            one = groups[group, place]
            one.u, one.v = max(one.u, 0.0), max(one.v, 0.0)  # An emptied sum can round below 0.
            edges += chain.edges[group]
            inner += one.inner
            expected += one.u * one.v
        if terms[place].kind == RANKS:
            slope = 12 * max(inner - edges / 2, 0.0) / (1 + edges * (1 - edges / m))
            for group in range(1, sizes.size):
                groups[group, place].coupling = slope
                groups[group, place].field = slope / 2 + slope * slope / 24 * (1 - 2 * edges / m)
            continue
        between = (m - inner + 1) / (max(m - expected, 0.0) + 1)
        room = 0.0
        for group in range(1, sizes.size):
            one = groups[group, place]
            room += math.sqrt(one.u * one.v * m) - one.u * one.v
        mixing = max(inner - between * expected, 0.0) / max(room, 1e-9)
        for group in range(1, sizes.size):
            one = groups[group, place]
            chance = max(one.u * one.v, m / n / n)  # No less than one usual node has.
            usual = between + mixing * (math.sqrt(m / chance) - 1)
            if terms[place].sign < 0:
                usual = (inner + 1) / (expected + 1)
            within = (one.inner + prior_links) / (chance + prior_links / max(usual, 1e-9))
            if terms[place].sign * (within - between) <= 0:
                within = between
            # Where links are common, the lack of one tells something too.
            density = 2 * chance / max(sizes[group], 1.0) ** 2
            if terms[place].kind == UNIFORM:
                lack = log(max(1 - between * density, 0.01) / max(1 - within * density, 0.01))
                one.coupling, one.field = log(within / between) + lack, lack / density
            else:
                scale = 1 / max(1 - density * math.sqrt(within * between), 0.1)
                one.coupling = scale * log(within / between)
                one.field = scale * (within - between)


@helper
def _log_odds(
    chain: Chain, terms: np.ndarray, factors: np.ndarray, group: int, links: np.ndarray
) -> float:
    """What a node that is in no group would add to the target in this one, but for its share."""
    total = _term_odds(chain, terms, factors, group, links, np.uint64(0))
    for place in range(1, terms.size):  # Most models have one term, and skip the loop's cost.
        total += _term_odds(chain, terms, factors, group, links, np.uint64(place))
    return total


@helper
def _term_odds(
    chain: Chain, terms: np.ndarray, factors: np.ndarray, group: int, links: np.ndarray, place: int
) -> float:
    one, u, v = chain.groups[group, place], factors[place, 0], factors[place, 1]
    pairs = either(terms[place].kind == RANKS, links[0, group], u * one.v + v * (one.u + u))
    return one.coupling * links[np.uint64(terms[place].channel), group] - one.field * pairs


@helper
def _place(
    chain: Chain, terms: np.ndarray, factors: np.ndarray, group: int, sign: float, links: np.ndarray
) -> None:
    chain.sizes[group] += sign
    chain.edges[group] += sign * links[0, group]
    for place in range(terms.size):
        one = chain.groups[group, place]
        one.inner += sign * links[np.uint64(terms[place].channel), group]
        one.u += sign * factors[place, 0]
        one.v += sign * factors[place, 1]


@helper
def _record(slots: np.ndarray, group: int, mass: float) -> None:
    """Add to a group's slot. A group without one takes the least, if that holds less."""
    least = 0
    for place in range(slots.size):
        if slots[place].group == group:
            slots[place].mass += mass
            return
        least = place if slots[place].mass < slots[least].mass else least
    if slots[least].mass < mass:
        slots[least].group, slots[least].mass = group, mass


@helper
def _sweep(
    rows: Rows,
    factors: np.ndarray,
    terms: np.ndarray,
    chain: Chain,
    nodes: np.ndarray,
    scratch: Scratch,
    recorded: float,
    heat: float,
) -> tuple[float, float]:
    """Draw each node's group in turn. Returns the changes in the log target and log reference.

    A node weighs its neighbours' groups, and one drawn by share that stands for all the others.
    That is exact (Neal 2000, algorithm 8), and takes no time or memory for each group.
    """
    labels, (links, touched, weights, lifts) = chain.labels, scratch
    target = reference = 0.0
    for position in range(nodes.size):
        node = np.uint32(nodes[position])
        own, slots, own_factors = np.uint32(labels[node]), chain.slots[node], factors[node]
        linked = count = gather(rows, labels, node, links, touched)
        _place(chain, terms, own_factors, own, -1.0, links)
        for slot in range(slots.size if heat else 0):
            group, lift = np.uint32(slots[slot].group), slots[slot].mass
            touched[count] = group
            count += (lift > 0) & (links[0, group] == 0)
            lifts[group] += lift
        other = np.uint32(chain.draws[np.uint32(uniform(chain.random) * labels.size)])
        other = either(links[0, own] + lifts[own] > 0, other, own)
        listed, touched[count] = count, other
        count += links[0, other] + lifts[other] == 0

        most = -np.inf
        for place in range(count):
            group = np.uint32(touched[place])
            weight = (1 - heat) * _log_odds(chain, terms, own_factors, group, links)
            weight += heat * lifts[group] + chain.log_shares[group] * (place < listed)
            weights[place], most = weight, max(most, weight)
        whole = 0.0
        for place in range(count):
            whole += _exp(weights[place] - most)
            weights[place] = whole
        drawn, chosen = uniform(chain.random) * whole, 0
        for place in range(count - 1):
            chosen += weights[place] < drawn
        before = 0.0
        for place in range(count if recorded else 0):
            mass, before = weights[place] - before, weights[place]
            if mass > 0.02 * whole:
                _record(slots, touched[place], recorded * mass / whole)
        labels[node] = group = np.uint32(touched[chosen])
        if heat:
            shares = chain.log_shares[group] - chain.log_shares[own]
            target += shares + _log_odds(chain, terms, own_factors, group, links)
            target -= _log_odds(chain, terms, own_factors, own, links)
            reference += shares + lifts[group] - lifts[own]
            for slot in range(slots.size):
                lifts[np.uint32(slots[slot].group)] = 0
        _place(chain, terms, own_factors, group, 1.0, links)
        for channel in range(links.shape[0]):
            for place in range(linked):
                links[channel, np.uint32(touched[place])] = 0
    return target, reference


@kernel
def run_sweeps(
    rows: Rows,
    factors: np.ndarray,
    terms: np.ndarray,
    chain: Chain,
    nodes: np.ndarray,
    scratch: Scratch,
    pace: Pace,
    heats: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Sweep once for each heat, and write that sweep's two `changes`.

    With no heat the rates are fitted first. With some, they stay, and the target is mixed,
    geometrically, with that share of the reference, whose slots `draw_from_slots` has made.
    """
    for sweep in range(heats.size):
        if not heats[sweep]:
            fit_rates(chain, terms, pace.power, pace.prior_links)
        changes[sweep, 0], changes[sweep, 1] = _sweep(
            rows, factors, terms, chain, nodes, scratch, pace.recorded, heats[sweep]
        )


@kernel
def draw_from_slots(chain: Chain, nodes: np.ndarray, kept: float) -> float:
    """Draw each label from the share ``kept`` of its slots, or else from all groups by share.

    That is the *reference*, and the labels' log probability under it is returned. Each slot is
    left with its *lift*: the log of the factor by which it raises its group's probability.
    """
    total = 0.0
    for node in nodes:
        slots, spare, left = chain.slots[node], 1.0, uniform(chain.random)
        label = chain.draws[np.uint32(uniform(chain.random) * chain.labels.size)]
        for slot in slots:
            slot.mass *= kept * (chain.sizes[slot.group] > 0)
            label = slot.group if 0 <= left < slot.mass else label
            left, spare = left - slot.mass, spare - slot.mass
        chain.labels[node] = label
        total += log(spare) + chain.log_shares[label]
        for slot in slots:
            if slot.mass:
                slot.mass = log(1 + slot.mass / (spare * _exp(chain.log_shares[slot.group])))
                total += slot.mass * (slot.group == label)
    return total
