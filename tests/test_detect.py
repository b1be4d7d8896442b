import networkx as nx
import numpy as np
import pytest
from graphs import assert_valid, karate, labelled, reweighted

import coterie as ct
from coterie.generators import block_model, erdos_renyi, ring_of_cliques, sbm
from coterie.metrics import ami, nmi


@pytest.mark.parametrize(
    ("number", "graphs", "least"),
    [
        (1, 200, 0.96),
        (2, 3, 0.985),
        (3, 1, 0.985),
        *((n, 30, 0.985) for n in (4, 5, 6)),
        (7, 1, 0.985),
    ],
)
def test_the_dissertation_s_block_models(number, graphs, least):
    samples = (sbm(f"SBM{number}", seed=seed) for seed in range(graphs))
    assert np.mean([nmi(ct.detect(graph), labels) for graph, labels in samples]) >= least


def test_no_resolution_limit():
    graph, cliques = ring_of_cliques(1000, 5)
    assert nmi(ct.detect(graph), cliques) == pytest.approx(1)


@pytest.mark.parametrize(("n", "degree"), [(300, 30), (2000, 10), (2000, 100), (10_000, 40)])
def test_a_clique_planted_in_noise(n, degree):
    network = nx.fast_gnp_random_graph(n, degree / n, seed=0)
    clique = set(range(0, 200, 10))
    network.add_edges_from((u, v) for u in clique for v in clique if u < v)
    result = ct.detect(network)
    assert result.communities()[1] == clique
    assert result.background == 0
    assert "background" in result.summary()


def test_noise_stays_whole_and_says_how_to_see_the_best_split():
    result = ct.detect(erdos_renyi(400, 0.04, seed=0))
    assert (result.has_structure, result.n_communities) == (False, 1)
    assert (result.evidence, result.p_value, result.background) == (0, 1, None)
    best = result.describe()["best_split"]
    assert best["evidence"] < 0
    assert f"--cut {best['n_communities']}" in " ".join(result.summary().split())
    assert result.hierarchy.cut(2).n_communities == 2


def test_the_karate_club_splits_into_its_factions():
    result = ct.detect(karate())
    assert sorted(result.sizes) == [16, 18]
    assert result.evidence > 10
    assert result.p_value == pytest.approx(10**result.log10_p)
    assert "Strong evidence" in result.summary()


def test_small_trees_and_self_loops_neither_cost_nor_earn():
    extras = [nx.empty_graph(50), *[nx.star_graph(4)] * 30, *[nx.path_graph(2)] * 40]
    for network in (nx.Graph(nx.karate_club_graph().edges), nx.gnp_random_graph(60, 0.3, 0)):
        plain = ct.detect(network)
        crowded = nx.disjoint_union_all([network, *extras])
        crowded.add_edges_from((node, node) for node in range(10))
        result = ct.detect(crowded)
        assert result.evidence == plain.evidence
        assert result.n_communities == plain.n_communities + 120


def test_large_components_are_evidence():
    result = ct.detect(nx.disjoint_union_all([nx.gnp_random_graph(40, 0.4, s) for s in range(3)]))
    assert result.has_structure
    assert result.sizes.tolist() == [40, 40, 40]
    assert result.community_frame()["evidence"].min() > 100


@pytest.mark.parametrize(("k", "size", "shift"), [(2, 30, 1.0), (4, 25, 1.0), (12, 15, 2.0)])
def test_groups_that_show_only_in_noisy_weights(k, size, shift):
    groups, noise = np.repeat(np.arange(k), size), np.random.default_rng(0).normal
    graph = reweighted(
        ct.Graph(nx.complete_graph(k * size)),
        lambda u, v: np.exp(noise(size=u.size) + shift * (groups[u] == groups[v])),
    )
    assert nmi(ct.detect(graph), groups) > 0.95


@pytest.mark.parametrize("kind", ["lognormal", "outlier"])
def test_noisy_weights_do_not_hide_clear_groups(kind):
    graph, groups = block_model([50] * 8, np.eye(8) * 0.2 + 0.01, seed=0)

    def weigh(u, v):
        if kind == "lognormal":
            return np.random.default_rng(0).lognormal(0, 3, u.size)
        return np.where(np.arange(u.size) == np.argmax(groups[u] != groups[v]), 1e12, 1)

    plain, weighted = ct.detect(graph), ct.detect(reweighted(graph, weigh))
    assert nmi(weighted, groups) >= nmi(plain, groups) - 0.02
    assert weighted.evidence == pytest.approx(plain.evidence, abs=3)


def test_the_null_follows_the_degrees():
    assert ct.detect(sbm("SBM1", seed=0).graph).null == "uniform"
    assert ct.detect(karate()).null == "degree"
    assert ct.detect(karate(), null="uniform").null == "uniform"
    with pytest.raises(ct.CoterieError, match="null must be one of"):
        ct.detect(karate(), null="flat")


def test_the_table_of_communities_against_networkx():
    network = nx.les_miserables_graph()
    result = ct.detect(network)
    for row, members in zip(
        result.community_frame().itertuples(), result.communities(), strict=True
    ):
        assert row.size == len(members)
        assert row.density == pytest.approx(nx.density(network.subgraph(members)))
        assert row.conductance == pytest.approx(nx.conductance(network, members, weight="weight"))
        strengths = dict(network.subgraph(members).degree(weight="weight"))
        assert strengths[result.key_members(row.community)[0]] == max(strengths.values())


def test_the_hierarchy_is_nested_and_connected():
    graph, _ = ring_of_cliques(24, 6)
    result = finer = ct.detect(graph)
    for k in range(24, 0, -1):
        level = result.hierarchy.cut(k)
        assert level.n_communities == k
        assert len(set(zip(finer.labels, level.labels, strict=True))) == finer.n_communities
        assert_valid(level, graph)
        finer = level
    with pytest.raises(ct.CoterieError, match="finest level has 24"):
        result.hierarchy.cut(25)
    with pytest.raises(ct.CoterieError, match="components"):
        ct.detect([(0, 1), (2, 3)]).hierarchy.cut(1)


@pytest.mark.parametrize(
    ("name", "least"), [("football", 0.88), ("polblogs-lcc", 0.63), ("high-school", 0.97)]
)
def test_real_graphs_with_published_labels(shared, name, least):
    graph, labels = labelled(shared, name)
    assert ami(ct.detect(graph), labels) > least


def test_coarse_levels_are_as_good_as_modularity_s_answer(shared):
    graph, fields = labelled(shared, "coauthor-physics")
    hierarchy, peer = ct.detect(graph).hierarchy, ct.maximize_modularity(graph)
    assert ami(hierarchy.cut(peer.n_communities), fields) > ami(peer, fields) - 0.02
    near = hierarchy.most_modular + np.array([0, -1, 1])
    assert np.argmax([hierarchy.cut(k).modularity for k in near]) == 0


@pytest.mark.parametrize("kind", ["product", "sum", "counts"])
def test_busy_nodes_are_no_community(kind):
    random = np.random.default_rng(0)
    activity = random.lognormal(size=1000)
    weigh = {
        "product": lambda u, v: activity[u] * activity[v],
        "sum": lambda u, v: activity[u] + activity[v],
        "counts": lambda u, v: 1.0 + random.poisson(activity[u] * activity[v]),
    }
    assert not ct.detect(reweighted(erdos_renyi(1000, 0.02), weigh[kind])).has_structure


@pytest.mark.parametrize("n", [100, 600])
def test_the_busier_half_is_no_community(n):
    random, activity = np.random.default_rng(0), 1 + np.arange(n) % 5
    for seed in range(5):
        graph = reweighted(
            erdos_renyi(n, degree=30, seed=seed),
            lambda u, v: activity[u] * activity[v] * random.lognormal(0, 0.5, u.size),
        )
        assert not ct.detect(graph).has_structure


def test_busy_nodes_do_not_hide_groups_in_the_weights():
    activity, groups = np.random.default_rng(0).lognormal(size=200), np.arange(200) % 4
    graph = reweighted(
        erdos_renyi(200, 1.0),
        lambda u, v: activity[u] * activity[v] * np.where(groups[u] == groups[v], 5, 1),
    )
    assert nmi(ct.detect(graph), groups) > 0.95


@pytest.mark.parametrize(("count", "size", "noise"), [(100, 7, 0), (10, 50, 6000), (40, 3, 0)])
def test_separate_cliques_are_evidence(count, size, noise):
    parts = [nx.fast_gnp_random_graph(noise, 0.003, 0), *[nx.complete_graph(size)] * count]
    result = ct.detect(nx.disjoint_union_all(parts))
    assert result.p_value < 1e-10
    assert result.sizes.tolist() == [noise] * (noise > 0) + [size] * count


@pytest.mark.parametrize("degree", [0.5, 1, 1.3, 2])
def test_the_components_of_sparse_noise_are_no_evidence(degree):
    assert not any(
        ct.detect(erdos_renyi(1500, degree=degree, seed=s)).has_structure for s in range(5)
    )


def test_each_community_s_evidence_is_its_own():
    """A large group beside a tiny one is as real as it is without it."""
    graph, _ = block_model([200, 200, 6], np.diag([0.1, 0.1, 0.98]) + 0.01, seed=0)
    evidence = ct.detect(graph).community_frame()["evidence"]
    assert evidence[:2].min() > 200 > evidence[2] > 0


def test_no_id_joins_nodes_that_are_not_connected():
    network = nx.gnm_random_graph(600, 700, seed=0)
    network.add_edges_from(nx.complete_graph(range(0, 120, 10)).edges)
    result = ct.detect(network)
    assert_valid(result, ct.Graph(network))
    assert result.in_background[result.labels == result.background].all()
    assert len(set(result.labels[result.in_background])) > 1
    assert not result.in_background[::10][:12].any()


def test_a_core_with_few_outside_links_is_a_community(shared):
    result = ct.detect(shared / "cases" / "entities.csv")
    assert not result.in_background[result.nodes.tolist().index("SCROOGE")]


def test_a_hierarchy_of_thousands_of_communities_around_one_hub():
    assert ct.detect(nx.windmill_graph(3000, 6)).hierarchy.cut(3).n_communities == 3


@pytest.mark.parametrize("sizes", [(140, 60), (100, 50, 30, 20)])
@pytest.mark.parametrize("last_is_background", [False, True])
def test_unequal_groups_in_the_weights_are_not_taken_for_busy_nodes(sizes, last_is_background):
    groups, noise = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(0).random
    heavy = (groups < len(sizes) - 1) | (not last_is_background)
    graph = reweighted(
        erdos_renyi(200, 1.0),
        lambda u, v: noise(u.size) + 0.5 * heavy[u] * (groups[u] == groups[v]),
    )
    assert nmi(ct.detect(graph), groups) > 0.95


def test_the_summary_shows_display_names(tmp_path):
    (tmp_path / "nodes.csv").write_text("id,name\n0,north\n1,south\n")
    result = ct.detect(ct.Graph(nx.ring_of_cliques(6, 5), nodes=tmp_path / "nodes.csv"))
    assert "north, south" in result.summary()
    assert result.key_members(0)[:2] == [0, 1]


@pytest.mark.parametrize("null", ["auto", "degree", "uniform"])
def test_a_clique_is_never_the_background(null):
    network = nx.disjoint_union_all([nx.complete_graph(size) for size in (20, 10, 10)])
    network.add_edges_from([(0, 20), (20, 30)])
    result = ct.detect(network, null=null)
    assert (result.sizes.tolist(), result.background) == ([20, 10, 10], None)


def test_nodes_of_low_degree_are_not_swept_into_a_background():
    result = ct.detect(nx.les_miserables_graph())
    assert (result.null, result.background) == ("degree", None)


def test_the_noise_around_cliques_is_background():
    for seed in range(4):
        network = nx.ring_of_cliques(4, 15)
        network.add_edges_from(np.random.default_rng(seed).integers(360, size=(900, 2)).tolist())
        result = ct.detect(network)
        assert result.in_background[result.nodes >= 60].mean() > 0.98
        assert not result.in_background[result.nodes < 60].any()
