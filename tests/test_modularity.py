import random

import igraph
import networkx as nx
import numpy as np
import pytest
from graphs import karate, labelled, set_partitions, small_graphs
from hypothesis import given

import coterie as ct


def test_karate_reaches_its_optimum():
    assert ct.maximize_modularity(karate()).modularity == pytest.approx(0.41979, abs=1e-5)
    assert min(ct.maximize_modularity(karate(), seed=s).modularity for s in range(30)) > 0.4187


def test_weights_count_in_the_score():
    triangles = [(a + o, b + o, 2) for o in (0, 3) for a, b in ((0, 1), (1, 2), (0, 2))]
    assert ct.maximize_modularity([*triangles, (2, 3, 1)]).modularity == pytest.approx(11 / 26)


@given(small_graphs(most_nodes=7))
def test_tiny_graphs_come_close_to_the_best_of_all_partitions(graph):
    matrix = graph.adjacency.toarray() + np.diag(graph.loops)
    total = max(matrix.sum(), 1e-300)
    gains = (matrix - np.outer(graph.strengths, graph.strengths) / total) / total
    best = max(gains[p[:, None] == p].sum() for p in set_partitions(graph.n_nodes))
    assert best - 0.01 <= ct.maximize_modularity(graph).modularity <= best + 1e-9


def test_resolution_sets_the_scale():
    graph, cliques = ct.generators.ring_of_cliques(60, 5)
    assert ct.maximize_modularity(graph, resolution=0).n_communities == 1
    assert ct.maximize_modularity(graph).n_communities < 60
    assert ct.metrics.nmi(ct.maximize_modularity(graph, resolution=8), cliques) == pytest.approx(1)
    assert ct.maximize_modularity(graph, resolution=1e4).n_communities == 300


def test_the_score_is_networkx_s_with_self_loops():
    network = nx.les_miserables_graph()
    network.add_edge("Valjean", "Valjean", weight=40)
    result = ct.maximize_modularity(network, refine=False)
    expected = nx.community.modularity(network, result.communities())
    assert result.modularity == pytest.approx(expected)


@pytest.mark.parametrize("name", ["cora", "email-eu-core", "coauthor-physics"])
def test_as_good_as_igraph_s_leiden(shared, name):
    graph, _ = labelled(shared, name)
    random.seed(0)
    peer = igraph.Graph(np.transpose(graph.adjacency.nonzero())).simplify()
    best = peer.community_leiden("modularity").modularity
    assert ct.maximize_modularity(graph).modularity > best - 0.004


@pytest.mark.parametrize("resolution", [-1, float("nan"), "1"])
def test_a_bad_resolution_is_refused(resolution):
    with pytest.raises(ct.CoterieError, match="resolution"):
        ct.maximize_modularity(karate(), resolution=resolution)


def test_karate_by_leading_eigenvector():
    plain = ct.maximize_modularity(karate(), search="spectral", refine=False)
    assert plain.modularity == pytest.approx(0.3934, abs=1e-4)
    for seed in range(20):
        assert ct.maximize_modularity(karate(), search="spectral", seed=seed).modularity > 0.4187


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_eigenvector_search_agrees_with_igraph(seed):
    graph = ct.generators.block_model([150, 100, 60], 0.25, 0.02, seed=seed).graph
    theirs = igraph.Graph.Adjacency(graph.adjacency.toarray().tolist(), mode="undirected")
    ours = ct.maximize_modularity(graph, search="spectral", refine=False)
    labels = theirs.community_leading_eigenvector().membership
    assert ct.metrics.nmi(ours, labels) == pytest.approx(1)


@pytest.mark.parametrize("refine", [False, True])
def test_the_resolution_of_the_eigenvector_search(refine):
    counts = [
        ct.maximize_modularity(
            karate(), search="spectral", refine=refine, resolution=resolution
        ).n_communities
        for resolution in (0, 0.5, 1, 100)
    ]
    assert counts == [1, 2, 4, 34]
