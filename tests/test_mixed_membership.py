import pickle

import networkx as nx
import numpy as np
import pytest

import coterie as ct
from coterie.bayes.cosine import CosineChain
from coterie.bayes.scaled import ScaledChain
from coterie.errors import CoterieError
from coterie.generators import ring_of_cliques
from coterie.kernels.random import stream

TINY = ct.Graph([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)])
N = TINY.n_nodes
PAIRS = np.triu_indices(N, 1)
LINKED = TINY.adjacency.toarray()[PAIRS] > 0
PRIORS = [(2, 1.0), (2, 0.3), (3, 0.5), (3, 2.5)]
SAMPLES = 400_000


def unit(z):
    return z / np.linalg.norm(z, axis=-1, keepdims=True)


def products(z):
    """The dot product of each pair of nodes, which no relabelling changes."""
    return (z @ z.swapaxes(1, 2)).reshape(len(z), -1)


@pytest.mark.parametrize(("k", "alpha"), PRIORS)
def test_the_cosine_chain_agrees_with_importance_sampling(k, alpha):
    z = np.random.default_rng(0).dirichlet(np.full(k, alpha), (SAMPLES, N))
    cosines = products(unit(z)).reshape(-1, N, N)[:, *PAIRS]
    weights = np.where(LINKED, cosines, 1 - cosines).prod(axis=1)
    draws = CosineChain(TINY, k, None, alpha, stream(0)).sample(20_000).memberships[100:]
    expected = np.average(products(z), axis=0, weights=weights)
    assert products(draws).mean(axis=0) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(("k", "alpha"), [*PRIORS, (3, 0.1)])
def test_the_scaled_chain_agrees_with_importance_sampling(k, alpha):
    random, density = np.random.default_rng(0), LINKED.mean()
    units = unit(random.dirichlet(np.full(k, alpha), (SAMPLES, N)))
    activity = random.exponential(size=(SAMPLES, N, 1))
    rho, background = random.exponential([k * density, density / 10], (SAMPLES, 2)).T[..., None]
    stray = background * products(activity).reshape(-1, N, N)[:, *PAIRS]
    rates = rho * products(activity * units).reshape(-1, N, N)[:, *PAIRS] + stray
    weights = rates[:, LINKED].prod(axis=1) * np.exp(-rates.sum(axis=1))
    shares = units * np.einsum("ij,djc->dic", 1 - np.eye(N), activity * units, optimize=True)
    shares /= shares.sum(axis=2, keepdims=True)

    draws = ScaledChain(TINY, k, np.full((N, k), 1 / k), alpha, stream(0)).sample(60_000)
    expected = np.average(products(shares), axis=0, weights=weights)
    assert products(draws.memberships).mean(axis=0) == pytest.approx(expected, abs=0.01)
    expected = np.average(stray.sum(axis=1) / rates.sum(axis=1), weights=weights)
    assert draws.parameters["background"].mean() == pytest.approx(expected, abs=0.005)


def test_the_cosine_link_finds_the_factions_of_the_karate_club():
    fit = ct.mixed_membership(ct.Graph(nx.karate_club_graph(), weight=None), 2, link="cosine")
    with_instructor = set(np.flatnonzero(fit.labels == fit.labels[0]) + 1)
    assert with_instructor - {10} == {1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13, 14, 17, 18, 20, 22}
    assert fit.r_hat < 1.05
    near, far = fit.link_probability([(0, 1), (0, 33)])
    assert near > 0.8 > 0.4 > far


@pytest.mark.parametrize("inference", ["mcmc", "variational"])
def test_a_node_in_two_unequal_cliques_is_shared_as_its_edges_are(inference):
    graph = nx.compose(nx.complete_graph(21), nx.complete_graph(range(20, 31)))
    fit = ct.mixed_membership(graph, 2, inference=inference)
    assert fit.mean[20] == pytest.approx([2 / 3, 1 / 3], abs=0.06)
    assert fit.communities() == [set(range(21)), set(range(20, 31))]
    near, far = pickle.loads(pickle.dumps(fit)).link_probability([(0, 1), (0, 30)])
    assert near > 0.5 > 0.05 > far


def test_auto_chooses_by_size_and_says_which():
    small = ct.mixed_membership(ring_of_cliques(3, 8).graph)
    large = ct.mixed_membership(ring_of_cliques(30, 20).graph)
    assert (small.k, small.inference, large.k, large.inference) == (3, "mcmc", 30, "variational")
    assert "MCMC" in small.summary() and "detect" in small.summary()
    assert "variational fit was chosen" in large.summary()


@pytest.mark.parametrize("link", ["scaled", "cosine"])
def test_threads_do_not_change_the_draws(link):
    graph = ring_of_cliques(3, 4).graph
    one, two = (ct.mixed_membership(graph, 3, link=link, draws=20, threads=t) for t in (1, 2))
    assert np.array_equal(one.mean, two.mean)


@pytest.mark.parametrize("options", [{}, {"link": "cosine"}, {"inference": "variational"}])
def test_every_form_of_start(options):
    graph, labels = ring_of_cliques(2, 6).graph, np.repeat([0, 1], 6)
    backwards = nx.Graph()
    backwards.add_nodes_from(range(11, -1, -1))
    backwards.add_edges_from(nx.from_scipy_sparse_array(graph.adjacency).edges)
    earlier = ct.mixed_membership(backwards, 2, draws=50)
    table, groups = np.eye(2)[labels], [list(range(6)), list(range(6, 12))]
    for initial in (labels, dict(enumerate(labels)), groups, table, table.tolist(), earlier):
        fit = ct.mixed_membership(graph, initial=initial, draws=50, **options)
        assert ct.metrics.nmi(fit.labels, labels) == pytest.approx(1)


@pytest.mark.parametrize("inference", ["mcmc", "variational"])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_lone_nodes_and_extreme_k(k, inference):
    graph = ct.Graph.from_edges([0], [1], nodes=5)
    fit = ct.mixed_membership(graph, k, inference=inference, draws=20)
    assert fit.mean.sum(axis=1) == pytest.approx(np.ones(5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"link": "cosine", "inference": "variational"}, "no variational fit"),
        ({"link": "cosine", "k": 1}, "at least 2"),
        ({"link": "dot"}, "link must be"),
        ({"alpha": 0}, "alpha must be"),
        ({"k": 3, "initial": [0, 0, 1, 1, 1]}, "in initial is 2"),
        ({"initial": np.ones((3, 2))}, "3 rows"),
        ({"initial": np.zeros((N, 2))}, "row 0"),
        ({"initial": np.full((N, 2), np.nan)}, "row 0"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(CoterieError, match=message):
        ct.mixed_membership(TINY, **options)


def test_what_cannot_fit_is_refused_with_an_alternative():
    graph = ct.Graph.from_edges([0], [1], nodes=1_000_000)
    with pytest.raises(CoterieError, match='link="scaled"'):
        ct.mixed_membership(graph, link="cosine")
    with pytest.raises(CoterieError, match="smaller k"):
        ct.mixed_membership(graph, 1_000_000)


@pytest.mark.parametrize("k", [None, 4])
def test_weights_change_neither_k_nor_the_start(k):
    network = nx.les_miserables_graph()
    bare, full = (
        ct.mixed_membership(ct.Graph(network, weight=weight), k, inference="variational")
        for weight in (None, "weight")
    )
    assert np.array_equal(bare.mean, full.mean)
