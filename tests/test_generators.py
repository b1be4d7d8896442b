import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coterie import CoterieError, generators


def block_densities(graph, labels):
    member = np.eye(labels.max() + 1)[labels]
    sizes = member.sum(axis=0)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    return member.T @ (graph.adjacency @ member) / pairs, pairs


@pytest.mark.parametrize("p", [0.05, 0.5, 0.8])
def test_every_pair_is_equally_likely(p):
    draws = 600
    mean = sum(generators.erdos_renyi(7, p, seed=s).adjacency.toarray() for s in range(draws))
    mean /= draws
    assert not mean.diagonal().any()
    assert np.abs(mean[np.triu_indices(7, 1)] - p).max() < 4 * np.sqrt(p * (1 - p) / draws)


def test_edges_are_independent():
    counts = [generators.erdos_renyi(30, 0.4, seed=seed).n_edges for seed in range(600)]
    assert np.var(counts) == pytest.approx(435 * 0.4 * 0.6, rel=0.2)


def test_a_sparse_graph_costs_its_edges_and_not_its_pairs():
    assert generators.erdos_renyi(300_000, degree=2).n_edges == pytest.approx(300_000, rel=0.01)
    graph, _ = generators.block_model([2] * 100_000, 1.0, 1e-6)
    assert graph.n_edges == pytest.approx(120_000, rel=0.01)


@given(st.lists(st.integers(1, 6), max_size=5), st.sampled_from([0, 1]), st.sampled_from([0, 1]))
def test_certain_edges_are_all_there(sizes, inside, between):
    graph, labels = generators.block_model(sizes, inside, between)
    expected = np.where(labels[:, None] == labels, inside, between)
    np.fill_diagonal(expected, 0)
    assert np.bincount(labels).tolist() == sizes
    assert np.array_equal(graph.adjacency.toarray(), expected)
    assert graph.notes == ()


def test_a_matrix_gives_each_block_its_density():
    wanted = np.array([[0.1, 0.7, 0.0], [0.7, 0.9, 0.02], [0.0, 0.02, 0.4]])
    found, _ = block_densities(*generators.block_model([300, 200, 150], wanted))
    assert found == pytest.approx(wanted, abs=0.015)


@pytest.mark.parametrize(
    ("name", "nodes", "groups", "entries"),
    [
        ("SBM1", 120, 3, {(0, 0): 0.2, (2, 2): 0.5, (0, 1): 0.05}),
        ("SBM2", 1270, 4, {(0, 1): 0.04, (2, 3): 0.02, (1, 2): 0.01, (3, 3): 0.6}),
        ("SBM3", 7000, 10, {(0, 0): 0.08, (9, 9): 0.7, (0, 1): 0.005}),
        ("SBM4", 140, 3, {(0, 0): 0.15, (1, 1): 0.8, (0, 2): 0.01}),
        ("SBM5", 140, 3, {(2, 2): 0.6, (1, 2): 0.12, (0, 1): 0.05}),
        ("sbm6", 120, 3, {(1, 1): 0.2, (0, 2): 0.01}),
        ("SBM7", 20000, 25, {(0, 0): 0.045, (14, 14): 0.14, (15, 15): 0.3, (24, 24): 0.8}),
    ],
)
def test_published_models(name, nodes, groups, entries):
    graph, labels = generators.sbm(name)
    assert (graph.n_nodes, labels.max() + 1) == (nodes, groups)
    found, pairs = block_densities(graph, labels)
    for entry, p in entries.items():
        assert abs(found[entry] - p) < 4 * np.sqrt(2 * p * (1 - p) / pairs[entry])


def test_degree_corrected_model_has_its_degree_mixing_and_tail():
    graph, labels = generators.degree_corrected_block_model([5000] * 4, degree=10, mixing=0.3)
    edges = graph.adjacency.tocoo()
    assert graph.strengths.mean() == pytest.approx(10, rel=0.03)
    assert np.mean(labels[edges.row] != labels[edges.col]) == pytest.approx(0.3, abs=0.015)
    # Under an exponent of 2.5, doubling a degree divides the share above it by 2 ** 1.5.
    tail = np.sum(graph.strengths >= 40) / np.sum(graph.strengths >= 80)
    assert tail == pytest.approx(2**1.5, rel=0.15)


@pytest.mark.parametrize("mixing", [0, 1])
def test_extreme_mixing_is_exact(mixing):
    graph, labels = generators.degree_corrected_block_model([50, 1, 200], degree=6, mixing=mixing)
    edges = graph.adjacency.tocoo()
    assert np.mean(labels[edges.row] != labels[edges.col]) == mixing


def test_a_cap_on_the_degrees_keeps_their_mean():
    graph, _ = generators.degree_corrected_block_model([20_000], degree=10, max_degree=15)
    assert graph.strengths.mean() == pytest.approx(10, rel=0.02)
    assert graph.strengths.max() < 40


def test_ring_of_cliques_matches_networkx():
    import networkx as nx

    graph, labels = generators.ring_of_cliques(6, 4)
    ours = nx.from_scipy_sparse_array(graph.adjacency)
    assert nx.is_isomorphic(ours, nx.ring_of_cliques(6, 4))
    assert np.diag(block_densities(graph, labels)[0]).tolist() == [1] * 6


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: generators.erdos_renyi(100, 0.1, seed=seed),
        lambda seed: generators.sbm("SBM4", seed=seed).graph,
        lambda seed: generators.degree_corrected_block_model([60, 60], seed=seed).graph,
    ],
)
def test_the_seed_fixes_the_graph(draw):
    assert np.array_equal(draw(1).indices, draw(1).indices)
    assert not np.array_equal(draw(1).indices, draw(2).indices)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: generators.erdos_renyi(10), "either p or degree"),
        (lambda: generators.erdos_renyi(10, 0.1, degree=2), "either p or degree"),
        (lambda: generators.erdos_renyi(10, float("nan")), "p must be"),
        (lambda: generators.erdos_renyi(10, degree=10), "degree must be"),
        (lambda: generators.erdos_renyi(10.5, 0.1), "n must be"),
        (lambda: generators.erdos_renyi(10, 0.1, seed=-1), "seed must be"),
        (lambda: generators.erdos_renyi(10**7, 0.5), "the limit is"),
        (lambda: generators.block_model([5, 0], 0.5, 0.1), "sizes must be"),
        (lambda: generators.block_model([5, 5], [0.5] * 3, 0.1), "each of the 2 groups"),
        (lambda: generators.block_model([5, 5], [[0.5, 0.1], [0.2, 0.5]]), "symmetric"),
        (lambda: generators.block_model([5, 5], 1.5, 0.1), "not 1.5"),
        (lambda: generators.degree_corrected_block_model([99], max_degree=3), "max_degree"),
        (lambda: generators.ring_of_cliques(2, 10**6), "the limit is"),
        (lambda: generators.sbm("SBM8"), "choose from SBM1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(CoterieError, match=message):
        call()


def test_ragged_sizes_are_refused():
    with pytest.raises(CoterieError, match="sizes must be"):
        generators.block_model([[1], [1, 2]], 0.1, 0.1)


def inside(made):
    edges = made.graph.to_edges()
    return edges, made.labels[edges.source] == made.labels[edges.target]


def test_two_mode_groups_hold_both_sides():
    made = generators.two_mode_block_model([1000, 2000], [3000, 1000], degree=8, mixing=0.3)
    graph = made.graph
    assert graph.nodes[[0, 3000]].tolist() == [("user", 0), ("item", 0)]
    assert np.bincount(made.labels[graph.sides]).tolist() == [3000, 1000]
    assert graph.strengths[~graph.sides].mean() == pytest.approx(8, rel=0.05)
    assert inside(made)[1].mean() == pytest.approx(0.7, abs=0.02)


def test_in_and_out_degrees_are_heavy_tailed_and_unrelated():
    made = generators.directed_block_model([2000, 2000], degree=6, mixing=0.25)
    edges, within = inside(made)
    sent, received = (np.bincount(end, minlength=4000) for end in (edges.source, edges.target))
    assert min(sent.max(), received.max()) > 100 and abs(np.corrcoef(sent, received)[0, 1]) < 0.05
    assert sent.mean() == pytest.approx(6, rel=0.05)
    assert within.mean() == pytest.approx(0.75, abs=0.02)


def test_factions_show_only_in_the_signs():
    edges, within = inside(generators.signed_block_model([500] * 4, degree=24, flipped=0.12))
    assert within.mean() == pytest.approx(0.25, abs=0.02)
    assert np.mean((edges.weights > 0) != within) == pytest.approx(0.12, abs=0.01)


def test_noise_layers_ignore_the_groups():
    made = generators.multilayer_block_model([500] * 4, layers=1, noise_layers=2, noise_degree=20)
    edges, within = inside(made)
    counts = np.bincount(edges.layer)
    assert counts == pytest.approx([10_000, 20_000, 20_000], rel=0.1)
    assert np.bincount(edges.layer, within) / counts == pytest.approx([0.8, 0.25, 0.25], abs=0.03)
