"""The contract that every model keeps with the optimiser and with `p_value`."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from graphs import set_partitions

import coterie as ct
from coterie.kernels.statistics import SIZE
from coterie.models.network import Network
from coterie.models.pairings import log_outer, log_whole
from coterie.multilevel.level import aggregate, group_stats, sort_by_group
from coterie.optimize import sweeps
from coterie.optimize.state import BlockState
from coterie.runtime.context import Context
from coterie.runtime.threads import ONE_THREAD

KINDS = "uniform", "degree", "weighted", "two-mode", "directed", "signed", "layered", "all"


def model_of(graph, null="degree"):
    everyone = np.ones(graph.n_nodes, np.bool_)
    return Network(graph, null, ONE_THREAD, everyone).selection().models[0]


def drawn(kind, seed, n=40):
    """A model of a graph with four loose groups, and labels that are partly those groups."""
    random = np.random.default_rng(seed)
    groups = random.integers(4, size=n)
    pairs = np.array(list(combinations(range(n), 2)))
    same = groups[pairs[:, 0]] == groups[pairs[:, 1]]
    pairs = pairs[random.random(same.size) < np.where(same, 0.5, 0.1)]
    options, weights = {}, np.ones(len(pairs))
    if kind == "two-mode":
        options["sides"] = np.arange(n) % 2 > 0
        pairs = pairs[pairs.sum(axis=1) % 2 > 0]
        pairs = np.where(pairs[:, :1] % 2 > 0, pairs[:, ::-1], pairs)
    if kind in ("directed", "all"):
        options["directed"] = True
        pairs = random.permuted(np.concatenate([pairs, pairs[::2]]), axis=1)
    weights = random.random(len(pairs)) if kind in ("weighted", "all") else np.ones(len(pairs))
    if kind in ("signed", "all"):
        weights *= np.where(groups[pairs[:, 0]] == groups[pairs[:, 1]], 1, -1)
    if kind in ("layered", "all"):
        options["layer"] = random.integers(2, size=len(pairs))
    graph = ct.Graph.from_edges(*pairs.T, weights, nodes=n, **options)
    labels = np.where(random.random(n) < 0.6, groups + 1, random.integers(5, size=n))
    return model_of(graph, "uniform" if kind == "uniform" else "degree"), labels.astype(np.int32)


@pytest.mark.parametrize("kind", KINDS)
def test_a_move_gains_what_it_predicts(kind):
    """After each move, the running totals give the score that a fresh count does."""
    moves = 0
    for seed in range(5):
        model, labels = drawn(kind, seed)
        state = BlockState.of_labels(model, labels, ONE_THREAD)
        for node in range(labels.size):
            before, free = state.score, np.arange(labels.size) == node
            moved = sweeps.improve(Context(ONE_THREAD, 0), state, model.base, free=free)
            fresh = model.score(group_stats(model.base, state.labels, state.n_labels))
            assert state.score == pytest.approx(fresh, abs=1e-4)
            assert (state.score > before) == (moved > 0)
            moves += moved
    assert moves > 20


@pytest.mark.parametrize("kind", KINDS)
def test_aggregation_keeps_the_score(kind):
    for seed in range(5):
        model, labels = drawn(kind, seed)
        pieces = 3 * labels + np.arange(labels.size, dtype=np.int32) % 3
        level = aggregate(model.base, pieces, 15, ONE_THREAD)
        top = aggregate(level, np.arange(15, dtype=np.int32) // 3, 5, ONE_THREAD)
        expected = model.score(group_stats(model.base, labels, 5))
        assert model.score(top.stats) == pytest.approx(expected, abs=1e-4)


def total_odds(model):
    """Summed over every partition, and every choice of background that a result could show."""
    total = 0.0
    for partition in set_partitions(model.base.n_nodes)[1:]:
        k = partition.max() + 1
        for background in range(-1, k):
            labels = np.where(partition == background, 0, partition + 1).astype(np.int32)
            groups = group_stats(model.base, labels, k + 1)
            filled = groups[1:, SIZE] > 0
            if np.isfinite(model.scores_alone(groups)[1:][filled]).all():
                total += math.exp(model.calibrated(labels, groups, ONE_THREAD).score(groups))
    return total


def every_graph(kind):
    """Each small graph of a kind up to symmetry, what its null keeps, and its labelled copies."""
    if kind in ("uniform", "degree"):
        for network in nx.graph_atlas_g():
            degrees = tuple(sorted(degree for _, degree in network.degree))
            if len(network) == 6 and 0 < sum(degrees) < 30 and (kind == "uniform" or min(degrees)):
                symmetries = sum(1 for _ in nx.vf2pp_all_isomorphisms(network, network))
                kept = sum(degrees) if kind == "uniform" else degrees
                yield ct.Graph(network), kept, 720 // symmetries
        return
    # Every way to give one of two marks, or none, to each pair of four nodes.
    pairs = np.array(list(combinations(range(4), 2)))
    if kind == "two-mode":
        pairs = np.array(list(product(range(3), range(3, 6))))
    for marks in map(np.array, product(range(2 if kind == "two-mode" else 3), repeat=len(pairs))):
        ends, second = pairs[marks > 0], marks[marks > 0] == 2
        n, options = pairs.max() + 1, {}
        if kind == "directed":
            ends, options = np.where(second[:, None], ends[:, ::-1], ends), {"directed": True}
            stubs = ends.T
        else:
            stubs = ends[~second].ravel(), ends[second].ravel()
        kept = np.array([np.bincount(part, minlength=n) for part in stubs]).T.tolist()
        # Relabelling the nodes changes nothing, so one order of the degrees is enough.
        sides = (kept[:3], kept[3:]) if kind == "two-mode" else (kept,)
        if not all(map(any, kept)) or any(side != sorted(side) for side in sides):
            continue
        if kind == "signed" and second.all():
            continue
        options |= {"sides": np.arange(n) > 2} if kind == "two-mode" else {}
        options |= {"layer": second} if kind == "layered" else {}
        weights = np.where(second, -1, 1) if kind == "signed" else None
        yield ct.Graph.from_edges(*ends.T, weights, nodes=n, **options), str(kept), 1


@pytest.mark.parametrize("kind", ["uniform", "degree", "two-mode", "directed", "signed", "layered"])
def test_the_bound_by_enumeration(kind):
    sums = defaultdict(lambda: np.zeros(2))
    for graph, kept, copies in every_graph(kind):
        odds = total_odds(model_of(graph, "uniform" if kind == "uniform" else "degree"))
        sums[kept] += odds * copies, copies
    assert 0.05 < max(odds / copies for odds, copies in sums.values()) <= 1


@cache
def count_graphs(degrees):
    """The simple graphs with these falling degrees: the first node picks among equal ones."""
    if not degrees:
        return 1
    classes, total = list(Counter(degrees[1:]).items()), 0
    for picks in product(*(range(min(count, degrees[0]) + 1) for _, count in classes)):
        if sum(picks) == degrees[0]:
            left, ways = [], 1
            for (degree, count), picked in zip(classes, picks, strict=True):
                left += [degree - 1] * picked + [degree] * (count - picked)
                ways *= math.comb(count, picked)
            total += ways * count_graphs(tuple(sorted(filter(None, left), reverse=True)))
    return total


@pytest.mark.parametrize(
    "network",
    [
        nx.complete_graph(5),
        nx.star_graph(100),
        nx.cycle_graph(30),
        nx.random_regular_graph(3, 20, 0),
        nx.windmill_graph(5, 4),
        nx.Graph([(0, 1), *((node % 2, node) for node in range(2, 402))]),
        nx.barabasi_albert_graph(30, 1, 0),
        nx.gnp_random_graph(12, 0.5, 0),
    ],
)
def test_the_count_of_simple_graphs_against_an_exact_one(network):
    degrees = sorted((degree for _, degree in network.degree), reverse=True)
    exact = math.log(count_graphs(tuple(degrees))) + sum(math.lgamma(d + 1) for d in degrees)
    assert log_whole(np.array([degrees], float), True) == pytest.approx(exact, abs=0.7)


@pytest.mark.parametrize("outer", [(4, 4), (4, 4, 4), (6, 3, 3), (2, 2, 2, 2), (5, 3, 3, 1)])
def test_the_count_of_outer_pairings_against_all_of_them(outer):
    def pairings(stubs):
        if not stubs:
            return 1
        partners = (i for i in range(1, len(stubs)) if stubs[i] != stubs[0])
        return sum(pairings(stubs[1:i] + stubs[i + 1 :]) for i in partners)

    labels = np.repeat(np.arange(1, len(outer) + 1, dtype=np.int32), outer)
    counted = log_outer(np.ones((1, labels.size)), *sort_by_group(labels, len(outer) + 1), True)
    assert counted == pytest.approx(math.log(pairings(labels.tolist())), abs=1)
