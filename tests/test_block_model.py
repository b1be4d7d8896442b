import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy.special import betaln, gammaln

import coterie as ct
from coterie.bayes import chains
from coterie.bayes.block_chain import BlockChain, BlockModel
from coterie.kernels.random import stream

TINY = nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (4, 5), (3, 5), (0, 6)])
PAIRS = list(itertools.combinations(range(7), 2))


def enumerated(k, corrected, alpha):
    """Over all labellings: the chance that each pair shares a group, and its mean entry of B."""
    weights, together, rates = [], [], []
    x = [TINY.degree[node] / 4 if corrected else 1 for node in range(7)]
    for labels in itertools.product(range(k), repeat=7):
        links, pairs = np.zeros((2, k, k))
        blocks = [tuple(sorted((labels[u], labels[v]))) for u, v in PAIRS]
        for (u, v), block in zip(PAIRS, blocks, strict=True):
            links[block] += TINY.has_edge(u, v)
            pairs[block] += x[u] * x[v]
        if corrected:
            fit = gammaln(links + 1) - (links + 1) * np.log(pairs + 1)
        else:
            fit = betaln(links + 1, pairs - links + 1)
        weights.append(np.exp(fit.sum() + gammaln(np.bincount(labels, minlength=k) + alpha).sum()))
        together.append([r == s for r, s in blocks])
        rates.append([(links[b] + 1) / (pairs[b] + (1 if corrected else 2)) for b in blocks])
    return np.average(together, 0, weights), np.average(rates, 0, weights)


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize(("k", "alpha"), [(2, 1), (2, 0.3), (3, 4)])
def test_the_sampler_agrees_with_enumeration(k, alpha, corrected):
    together, rates = enumerated(k, corrected, alpha)
    result = ct.block_model(TINY, k, degree_corrected=corrected, alpha=alpha, draws=25_000)
    labels = result.estimates.kept.reshape(-1, 7)
    drawn = result.traces["B"].reshape(-1, k, k)
    rows = np.arange(len(labels))
    assert [np.mean(labels[:, u] == labels[:, v]) for u, v in PAIRS] == pytest.approx(
        together, abs=0.015
    )
    assert [drawn[rows, labels[:, u], labels[:, v]].mean() for u, v in PAIRS] == pytest.approx(
        rates, abs=0.015
    )
    if not corrected:
        assert result.link_probability(PAIRS) == pytest.approx(rates, abs=0.01)


@pytest.mark.parametrize("name", ["SBM4", "SBM5", "SBM6"])
def test_the_dissertations_models_are_recovered(name):
    planted = [ct.generators.sbm(name, seed=seed) for seed in range(8)]
    found = [ct.block_model(one.graph, 3, draws=200).labels for one in planted]
    assert (
        np.mean([ct.metrics.nmi(a, b.labels) for a, b in zip(found, planted, strict=True)]) > 0.97
    )


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize(
    ("sizes", "density"),
    [([150, 100], [[0, 0.08], [0.08, 0]]), ([40, 200], [[0.5, 0.15], [0.15, 0.02]])],
    ids=["two sides", "core"],
)
def test_groups_need_not_be_communities(sizes, density, k):
    planted = ct.generators.block_model(sizes, density, seed=1)
    result = ct.block_model(planted.graph, k, draws=200)
    assert ct.metrics.nmi(result.labels, planted.labels) > 0.97
    order = np.argsort(sizes)[::-1]
    assert result.parameters["B"] == pytest.approx(np.array(density)[order][:, order], abs=0.04)
    assert result.parameters["proportions"] == pytest.approx(
        np.array(sizes)[order] / sum(sizes), abs=0.02
    )
    assert "Not every group is a community" in result.summary()
    assert ("detect" in result.summary()) == (k is None)


def test_lone_nodes_do_not_take_the_place_of_a_community():
    graph = nx.disjoint_union_all([nx.complete_graph(8), nx.complete_graph(7), nx.empty_graph(30)])
    labels = ct.block_model(graph, draws=100).labels
    assert len({*labels[:8]}) == len({*labels[8:15]}) == 1
    assert labels[0] != labels[8]


def test_noise_is_one_group():
    assert ct.block_model(nx.gnp_random_graph(300, 0.03, seed=1), draws=20).k == 1


def test_uneven_degrees_call_for_the_correction():
    planted = ct.generators.degree_corrected_block_model([300, 300], seed=1)
    result = ct.block_model(planted.graph, 2, draws=100)
    assert "is degree-corrected" in result.summary()
    # Some nodes have most of their links astray: match a vote of the true neighbours.
    vote = planted.graph.adjacency @ (2 * planted.labels - 1.0)
    assert ct.metrics.nmi(result.labels[vote != 0], (vote > 0)[vote != 0] * 1) > 0.95


@pytest.mark.parametrize("kept", [0, chains.KEPT_VALUES])
def test_threads_weights_and_loops_change_nothing(monkeypatch, kept):
    monkeypatch.setattr(chains, "KEPT_VALUES", kept)
    graph = nx.les_miserables_graph()
    bare = ct.block_model(ct.Graph(graph, weight=None), 4, draws=100, threads=1)
    graph.add_edge("Valjean", "Valjean", weight=3)
    full = pickle.loads(pickle.dumps(ct.block_model(graph, 4, draws=100, threads=3)))
    assert full.to_frame().equals(bare.to_frame())
    assert "ignores weights" in full.summary()
    near, far = full.link_probability([("Enjolras", "Courfeyrac"), ("Napoleon", "Jondrette")])
    assert near > 0.5 > far > 0


def test_running_sums_match_the_kept_draws(monkeypatch):
    graph = ct.generators.block_model([60, 40], [[0.15, 0.03], [0.03, 0.2]], seed=1).graph
    kept = ct.block_model(graph, 2, draws=2000)
    monkeypatch.setattr(chains, "KEPT_VALUES", 0)
    summed = ct.block_model(graph, 2, draws=2000)
    assert summed.estimates.kept is None
    assert kept.estimates.sd.max() > 0.3
    assert summed.mean == pytest.approx(kept.mean, abs=0.002)
    assert summed.estimates.r_hat == pytest.approx(kept.estimates.r_hat, abs=0.002)
    assert summed.ess == pytest.approx(kept.ess, rel=0.5)


@pytest.mark.parametrize("corrected", [False, True])
def test_sweeps_keep_their_counts(corrected):
    model = BlockModel.of(ct.Graph(nx.karate_club_graph()), corrected, 1.0)
    chain = BlockChain(model, np.arange(34) % 5, 5, stream(0))
    chain.sweep(50)
    recounted = BlockChain(model, chain.labels, 5, stream(0))
    assert np.array_equal(chain.edges, recounted.edges)
    assert chain.totals == pytest.approx(recounted.totals, abs=1e-9)


@pytest.mark.parametrize("k", [None, 1, 2, 4])
def test_the_smallest_graphs(k):
    graph = nx.empty_graph(4)
    graph.add_edge(0, 1)
    assert ct.block_model(graph, k, draws=4).mean.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"k": 8}, {"alpha": 0}, {"draws": 3}, {"chains": 0}, {"degree_corrected": "yes"}],
)
def test_bad_options_are_named(options):
    with pytest.raises(ct.CoterieError, match=next(iter(options))):
        ct.block_model(TINY, **options)


def test_a_fit_past_memory_is_refused():
    path = ct.Graph.from_edges(np.arange(199_999), np.arange(1, 200_000), nodes=200_000)
    with pytest.raises(ct.CoterieError, match="use detect"):
        ct.block_model(path, 150_000)
