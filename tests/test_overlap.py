"""The overlapping scores against their definitions, and the overlapping generator."""

from itertools import combinations
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coterie as ct
from coterie.errors import CoterieError
from coterie.generators import overlapping_block_model
from coterie.metrics import ari, omega, overlap, overlapping_nmi

covers = st.lists(st.sets(st.integers(1, 9)), max_size=4).map(lambda sets: [*sets, {0, 1}])


def omega_by_pairs(one, other):
    pairs = list(combinations(set().union(*one, *other), 2))
    a, b = (np.array([sum({*p} <= s for s in c) for p in pairs]) for c in (one, other))
    chance = sum(np.mean(a == j) * np.mean(b == j) for j in range(7))
    return 1 if chance == 1 else (np.mean(a == b) - chance) / (1 - chance)


def nmi_by_definition(one, other):
    nodes = set().union(*one, *other)

    def h(*sets):
        return sum(-len(s) / len(nodes) * log(len(s) / len(nodes)) for s in sets if s)

    def left(x, y):
        same, unlike = h(x & y, nodes - x - y), h(x - y, y - x)
        return same + unlike - h(y, nodes - y) if same >= unlike else h(x, nodes - x)

    entropies = [sum(h(x, nodes - x) for x in cover) for cover in (one, other)]
    unknown = sum(min(left(x, y) for y in b) for a, b in [(one, other), (other, one)] for x in a)
    return (sum(entropies) - unknown) / 2 / max(entropies) if max(entropies) else 1


@settings(derandomize=True, deadline=None, max_examples=150)
@given(covers, covers)
def test_scores_follow_their_definitions(one, other):
    assert omega(one, other) == pytest.approx(omega_by_pairs(one, other))
    assert overlapping_nmi(one, other) == pytest.approx(nmi_by_definition(one, other), abs=1e-9)


def test_a_large_community_can_match_one_that_it_does_not_touch():
    one, other = [set(range(60))], [{99}, set(range(40, 99))]
    assert overlapping_nmi(one, other) == pytest.approx(nmi_by_definition(one, other))
    assert overlapping_nmi(other, one) == pytest.approx(nmi_by_definition(one, other))


def test_omega_of_partitions_is_the_adjusted_rand_index(monkeypatch):
    monkeypatch.setattr(overlap, "_CELLS_AT_ONCE", 50)
    one = np.random.default_rng(0).integers(9, size=100_000)
    other = np.where(np.arange(one.size) % 3, one, one[::-1])
    assert omega(one, other) == pytest.approx(ari(one, other))


@pytest.mark.parametrize("score", [omega, overlapping_nmi])
def test_covers_are_matched_by_name(score):
    found = ct.detect([*combinations("abcdefgh", 2), *combinations("stuvwxyz", 2)])
    assert score(found, [set("stuvwxyz"), list("hgfedcbaa")]) == 1
    assert score(found.labels, found) == 1
    with pytest.raises(CoterieError, match="share no node"):
        score([{1, 2}], [{"1", "2"}])


def test_generator_plants_what_was_asked():
    planted = overlapping_block_model([3000, 2000, 1000], degree=12, overlap=0.3, stray=0.2)
    shares, edges = planted.memberships, planted.graph.adjacency.tocoo()
    assert np.bincount((shares > 0).sum(axis=1)).tolist() == [0, 4200, 1800]
    assert edges.nnz / 6000 == pytest.approx(12, rel=0.03)
    pure = shares.max(axis=1) == 1
    apart = (shares[edges.row] * shares[edges.col]).sum(axis=1) == 0
    counts = shares[pure].sum(axis=0)
    expected = 0.2 * 12 / 6000 * (counts.sum() ** 2 - counts @ counts)
    assert np.sum(apart & pure[edges.row] & pure[edges.col]) == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize("options", [{"overlap": 2}, {"stray": -1}, {"degree": 500}])
def test_generator_refuses_bad_options(options):
    with pytest.raises(CoterieError, match=next(iter(options))):
        overlapping_block_model([50, 50], **options)
