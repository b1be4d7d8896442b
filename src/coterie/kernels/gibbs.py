"""Gibbs sweeps over the labels, at fitted rates. See docs/evidence.md.

The chain's target is the product of each node's group's share, and for each group and term,
``exp(coupling * inner - field * U * V)``, where U and V sum the term's pair factors.
"""

import math
from typing import NamedTuple

import numpy as np

from coterie.kernels.jit import helper, kernel
from coterie.kernels.random import uniform
from coterie.kernels.regroup import gather
from coterie.kernels.statistics import RANKS, UNIFORM, Rows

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


class Scratch(NamedTuple):
    links: np.ndarray  # zeros, with a row for each channel
    touched: np.ndarray
    logs: np.ndarray
    weights: np.ndarray


@helper
def _exp(value: float) -> float:
    """For a value of 0 or less, to five digits and several times faster than the library's."""
    steps = min(-value * _STEPS_A_NAT, _EXPONENTIALS.size - 1.0)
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
        chain.log_shares[group] = math.log(max(sizes[group] / n, 1e-300)) * power
    for place in range(terms.size):
        m, inner, expected = terms[place].n_edges, 0.0, 0.0
        for group in range(1, sizes.size):
            inner += groups[group, place].inner
            expected += groups[group, place].u * groups[group, place].v
        if terms[place].kind == RANKS:
            edges = chain.edges[1:].sum()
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
            chance = max(one.u * one.v, 1e-9)
            usual = between + mixing * (math.sqrt(m / chance) - 1)
            if terms[place].sign < 0:
                usual = (inner + 1) / (expected + 1)
            within = (one.inner + prior_links) / (chance + prior_links / max(usual, 1e-9))
            if terms[place].sign * (within - between) <= 0:
                within = between
            # Where links are common, the lack of one tells something too.
            density = 2 * chance / max(sizes[group], 1.0) ** 2
            if terms[place].kind == UNIFORM:
                lack = math.log(max(1 - between * density, 0.01) / max(1 - within * density, 0.01))
                one.coupling, one.field = math.log(within / between) + lack, lack / density
            else:
                scale = 1 / max(1 - density * math.sqrt(within * between), 0.1)
                one.coupling = scale * math.log(within / between)
                one.field = scale * (within - between)


@helper
def _log_odds(
    chain: Chain, terms: np.ndarray, factors: np.ndarray, group: int, links: np.ndarray
) -> float:
    """What a node that is in no group would add to the target in this one, but for its share."""
    total = 0.0
    for place in range(terms.size):
        one = chain.groups[group, place]
        total += one.coupling * links[terms[place].channel, group]
        if terms[place].kind == RANKS:
            total -= one.field * links[0, group]
        else:
            u, v = factors[place, 0], factors[place, 1]
            total -= one.field * (u * one.v + v * (one.u + u))
    return total


@helper
def _place(
    chain: Chain, terms: np.ndarray, factors: np.ndarray, group: int, sign: float, links: np.ndarray
) -> None:
    chain.sizes[group] += sign
    chain.edges[group] += sign * links[0, group]
    for place in range(terms.size):
        one = chain.groups[group, place]
        one.inner += sign * links[terms[place].channel, group]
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


@kernel
def sweep(
    rows: Rows,
    factors: np.ndarray,
    terms: np.ndarray,
    chain: Chain,
    nodes: np.ndarray,
    scratch: Scratch,
    recorded: float,
    heat: float,
) -> float:
    """Draw each node's group in turn, and add its odds, times ``recorded``, to its slots.

    With ``heat`` the target is mixed, geometrically, with that share of the slots' own product.
    Returns the change in the log of the target.

    A node weighs its neighbours' groups, and one drawn by share that stands for all the others.
    That is exact (Neal 2000, algorithm 8), and takes no time or memory for each group.
    """
    labels, links, touched = chain.labels, scratch.links, scratch.touched
    logs, weights, total = scratch.logs, scratch.weights, 0.0
    for node in nodes:
        own, slots, own_factors = labels[node], chain.slots[node], factors[node]
        linked = count = gather(rows, labels, node, links, touched)
        _place(chain, terms, own_factors, own, -1.0, links)
        spare = 1.0
        for slot in range(slots.size if heat else 0):
            spare -= slots[slot].mass
            if slots[slot].mass and not links[0, slots[slot].group]:
                touched[count] = slots[slot].group
                count += 1
        listed = count
        other = own
        if _is_listed(own, links, touched[linked:listed]):
            other = chain.draws[np.uint32(uniform(chain.random) * labels.size)]
        if not _is_listed(other, links, touched[linked:listed]):
            touched[count] = other
            count += 1

        most, before = -np.inf, 0.0
        for place in range(count):
            group = touched[place]
            log_share = chain.log_shares[group]
            logs[place] = weight = log_share + _log_odds(chain, terms, own_factors, group, links)
            before = weight if group == own else before
            if heat:
                reference = log_share + math.log(spare)
                for slot in range(slots.size):
                    if slots[slot].group == group and slots[slot].mass:
                        reference = math.log(slots[slot].mass + spare * _exp(log_share))
                weight += heat * (reference - weight)
            weights[place] = weight = weight - log_share * (place == listed)
            most = max(most, weight)
        whole = 0.0
        for place in range(count):
            weights[place] = _exp(weights[place] - most)
            whole += weights[place]
        chosen, left = 0, uniform(chain.random) * whole - weights[0]
        while left > 0 and chosen < count - 1:
            chosen += 1
            left -= weights[chosen]
        for place in range(count if recorded else 0):
            if weights[place] > 0.02 * whole:
                _record(slots, touched[place], recorded * weights[place] / whole)
        total += logs[chosen] - before
        labels[node] = touched[chosen]
        _place(chain, terms, own_factors, touched[chosen], 1.0, links)
        for channel in range(links.shape[0]):
            for place in range(linked):
                links[channel, touched[place]] = 0
    return total


@helper
def _is_listed(group: int, links: np.ndarray, others: np.ndarray) -> bool:
    found = links[0, group] > 0
    for other in others:
        found |= other == group
    return found


@kernel
def log_reference(chain: Chain, nodes: np.ndarray, draw: bool) -> float:
    """The log probability of the labels under the slots' product; with ``draw``, of fresh ones.

    What a node's slots leave over goes to all groups, by share.
    """
    total = 0.0
    for node in nodes:
        slots, spare, mass = chain.slots[node], 1.0, 0.0
        if draw:
            left = uniform(chain.random)
            chain.labels[node] = chain.draws[np.uint32(uniform(chain.random) * chain.labels.size)]
            for slot in slots:
                if 0 <= left < slot.mass:
                    chain.labels[node] = slot.group
                left -= slot.mass
        for slot in slots:
            spare -= slot.mass
            mass += slot.mass * (slot.group == chain.labels[node])
        total += math.log(mass + spare * _exp(chain.log_shares[chain.labels[node]]))
    return total
