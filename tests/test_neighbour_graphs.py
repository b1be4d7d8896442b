"""The geometric null, and which graphs get it."""

import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

import coterie as ct
from coterie.geometry.profiles import Profiler
from coterie.geometry.recognition import recognise
from coterie.multilevel.leiden import form_level


def gaussian(n, dimensions, seed=0):
    return np.random.default_rng(seed).normal(size=(n, dimensions))


def touching(n=400, dimensions=10, seed=0):
    """Three clouds that links join."""
    truth = np.arange(3 * n) % 3
    return gaussian(3 * n, dimensions, seed) + 4.5 * np.eye(dimensions)[truth], truth


def shared_neighbours(points, jaccard=True):
    chosen = kneighbors_graph(points, 20, include_self=True)
    shared = chosen @ chosen.T
    if jaccard:
        shared.data /= 40 - shared.data
        shared.data[shared.data < 1 / 15] = 0
    return shared


def chosen(points):
    return kneighbors_graph(points, 15)


FORMS = {
    "directed": chosen,
    "either": lambda points: chosen(points).maximum(chosen(points).T),
    "mean": lambda points: (chosen(points) + chosen(points).T) / 2,
    "mutual": lambda points: chosen(points).minimum(chosen(points).T),
    "with self": lambda points: kneighbors_graph(points, 15, include_self=True),
    "distances": lambda points: kneighbors_graph(points, 15, mode="distance"),
    "all distances": lambda points: cdist(points, points),
    "jaccard": shared_neighbours,
    "shared": lambda points: shared_neighbours(points, jaccard=False),
    "arcs": lambda points: ct.Graph.from_edges(
        *chosen(points).nonzero(), nodes=len(points), directed=True
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_recognised_and_judged(form):
    one = ct.detect(FORMS[form](gaussian(1000, 6)))
    assert (one.null, one.has_structure, one.evidence) == ("geometric", False, 0)
    assert one.sizes[0] > 950
    points, truth = touching(dimensions=6)
    three = ct.detect(FORMS[form](points))
    assert three.null == "geometric" and three.has_structure
    assert ct.metrics.ami(three, truth) > 0.9


def test_a_small_table_of_distances():
    points, truth = make_blobs(24, centers=[[0, 0], [30, 0]], random_state=0)
    result = ct.detect(cdist(points, points))
    assert result.null == "geometric" and "distances" in result.summary()
    assert ct.metrics.ami(ct.detect(cdist(points, points), k=2), truth) == 1


def test_a_few_lost_links_do_not_hide_a_neighbour_graph():
    graph = chosen(gaussian(1000, 10))
    assert ct.detect(graph[:998][:, :998]).null == "geometric"


def test_update_keeps_the_null_when_the_signs_fade(tmp_path):
    graph = chosen(touching()[0])
    ct.save(before := ct.detect(graph), tmp_path / "before.json")
    part = ct.Graph(graph[:700][:, :700])
    assert recognise(part) is None
    for previous in before, tmp_path / "before.json":
        after = ct.update(previous, part)
        assert (after.null, after.n_communities) == ("geometric", 3)


def test_distances_within_a_radius_are_not_closeness():
    graph = radius_neighbors_graph(
        np.random.default_rng(0).random((1500, 2)), 0.06, mode="distance"
    )
    result = ct.detect(graph)
    assert (result.null, result.n_communities) == ("geometric", 1)
    assert "distances" in result.summary()


@pytest.mark.parametrize("dimensions", [2, 3, 10, 50])
def test_one_cloud_of_any_shape_has_no_structure(dimensions):
    random, normal = np.random.default_rng(1), gaussian(1500, dimensions, 2)
    for points in (
        normal,
        normal * np.geomspace(8, 1, dimensions),
        random.random(normal.shape),
        normal / np.sqrt(random.chisquare(3, (1500, 1)) / 3),
    ):
        result = ct.detect(chosen(points))
        assert (result.null, result.n_communities) == ("geometric", 1)


@pytest.mark.parametrize("form", ["mutual", "jaccard"])
def test_hubs_and_strays_in_many_dimensions_are_no_structure(form):
    scales = np.sqrt(np.random.default_rng(3).chisquare(3, (600, 1)) / 3)
    result = ct.detect(FORMS[form](gaussian(600, 20) / scales))
    assert (result.null, result.has_structure) == ("geometric", False)


def test_a_large_cloud_is_judged_on_its_pieces():
    points = gaussian(40_000, 2)
    assert ct.detect(chosen(points)).n_communities == 1
    points[::2, 0] += 6
    assert ct.metrics.ami(ct.detect(chosen(points)), np.arange(40_000) % 2) > 0.95


@pytest.mark.parametrize("dimensions", [2, 10])
@pytest.mark.parametrize("k", [10, 30])
def test_clouds_of_very_different_sizes(dimensions, k):
    centres = 12 * np.pad(np.indices((2, 3)).reshape(2, -1).T, ((0, 0), (0, dimensions - 2)))
    points, truth = make_blobs([30, 60, 150, 400, 900, 2000], centers=centres, random_state=0)
    result = ct.detect(kneighbors_graph(points, k))
    assert ct.metrics.ami(result, truth) > 0.99
    assert (result.community_frame()["evidence"] > 0).all()


def test_a_faint_gap_takes_nothing_from_a_clear_one():
    points, _ = touching()
    pair = ct.detect(chosen(np.vstack([points[::3], points[::3] + 100])))
    assert ct.detect(chosen(np.vstack([points, points + 100]))).evidence > pair.evidence > 20


def test_digits():
    points, truth = load_digits(return_X_y=True)
    assert ct.metrics.ami(ct.detect(chosen(points)), truth) > 0.87


OTHERS = {
    "lfr": lambda: nx.LFR_benchmark_graph(
        600, 3, 1.5, 0.1, min_degree=10, max_degree=40, min_community=30, max_community=90, seed=1
    ),
    "blocks": lambda: nx.planted_partition_graph(8, 60, 0.5, 0.02, seed=0),
    "cliques": lambda: nx.ring_of_cliques(20, 8),
    "caves": lambda: nx.relaxed_caveman_graph(20, 12, 0.1, seed=0),
    "growth": lambda: nx.barabasi_albert_graph(1000, 8, seed=0),
    "growth with triangles": lambda: nx.powerlaw_cluster_graph(1000, 8, 0.5, seed=0),
    "small world": lambda: nx.watts_strogatz_graph(500, 10, 0.1, seed=0),
    "regular": lambda: nx.random_regular_graph(10, 500, seed=0),
    "grid": lambda: nx.grid_graph([8, 8, 8]),
    "complete": lambda: nx.complete_graph(60),
    "les miserables": nx.les_miserables_graph,
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_networks_are_not_recognised(name):
    graph = ct.Graph(OTHERS[name]())
    assert recognise(graph) is None
    upper = sparse.triu(graph.adjacency, 1)
    upper.data = np.random.default_rng(0).random(upper.nnz)
    assert recognise(ct.Graph(upper + upper.T)) is None


def test_real_networks_are_not_recognised(shared):
    for name in "high-school", "primary-school", "football", "ego-facebook", "road-minnesota":
        assert recognise(ct.read(shared / "data" / "graphs" / f"{name}.edges.csv.gz")) is None


def test_the_profile_counts_the_links_cut():
    """Two cliques of 10 that 3 links join: 3 are cut between them, and 5 * 5 + 3 at most inside."""
    network = nx.disjoint_union(nx.complete_graph(10), nx.complete_graph(10))
    network.add_edges_from([(0, 10), (1, 11), (2, 12)])
    graph = ct.Graph(network)
    level, _ = form_level(graph.indptr, graph.indices, None)
    halves, names = np.arange(20, dtype=np.int32) // 10, np.arange(2, dtype=np.int32)
    assert Profiler(level, halves, 2).valley(names, [0], 1) == (3, 25)
    assert Profiler(level, halves, 2).width(names, [0]) == 25


def test_the_null_can_be_chosen_and_the_summary_names_it():
    graph = chosen(gaussian(600, 5))
    summary = " ".join(ct.detect(graph).summary().split())
    assert "15 nearest neighbours" in summary and "one cloud" in summary
    assert ct.detect(graph, null="degree").has_structure
    grid = nx.triangular_lattice_graph(40, 40)
    assert ct.detect(grid, null="geometric").n_communities == 1


def test_any_labels_can_be_weighed():
    points, truth = touching()
    graph = ct.Graph(chosen(points))
    result = ct.detect(graph)
    assert ct.metrics.evidence(graph, result) == pytest.approx(result.evidence)
    assert ct.metrics.evidence(graph, truth) > 0.5 * result.evidence
    assert ct.metrics.evidence(graph, np.zeros_like(truth)) == 0
    halved = 2 * truth + (points[:, -1] > 0)
    assert ct.metrics.evidence(graph, halved) < ct.metrics.evidence(graph, truth)
    cloud = gaussian(1000, 5)
    assert ct.metrics.evidence(chosen(cloud), cloud[:, 0] > 0) < 0


def test_levels_nest_and_slices_are_named():
    points, truth = touching()
    result = ct.detect(chosen(np.vstack([points, points + 100])))
    counts = [level.n_communities for level in result.levels]
    assert counts[0] > 6 and counts[1] == 6 and result.levels[1] is result
    for finer, coarser in zip(result.levels, result.levels[1:], strict=False):
        assert len(set(zip(finer.labels, coarser.labels, strict=True))) == finer.n_communities
    assert "slices" in result.summary() and "slices of a cloud" in result.levels[0].summary()
    wrong = result.labels[:1200] != [
        np.bincount(result.labels[:1200][truth == t]).argmax() for t in truth
    ]
    assert result.confidence[:1200][wrong].mean() < 0.8 < result.confidence.mean()


@pytest.mark.parametrize("k", [2, 5, 60])
def test_k_slices_a_continuum(k):
    result = ct.detect(chosen(gaussian(1000, 2)), k=k)
    assert (result.n_communities, result.has_structure, result.null) == (k, False, "geometric")
    assert "slices" in result.summary()


@pytest.mark.parametrize("k", [2, 3, 4, 7])
def test_k_keeps_to_the_gaps(k):
    graph = chosen(touching()[0])
    result, free = ct.detect(graph, k=k), ct.detect(graph)
    assert result.n_communities == k and result.has_structure
    assert len(set(zip(result.labels, free.labels, strict=True))) == max(k, 3)


def test_size_limits_and_fixed_nodes():
    points, truth = touching()
    graph = chosen(points)
    capped = ct.detect(graph, max_size=100, min_size=20)
    assert 20 <= capped.sizes.min() <= capped.sizes.max() <= 100 and capped.null == "geometric"
    assert sum(np.bincount(truth[capped.labels == c]).max() for c in capped.ids) > 0.97 * truth.size
    pinned = ct.detect(graph, fixed={0: 7, 1: 9})
    assert pinned.labels[:2].tolist() == [7, 9] and ct.metrics.ami(pinned, truth) > 0.9


def test_update_and_saving(tmp_path):
    points, _ = touching()
    before = ct.detect(chosen(points[:900]))
    ct.save(before, tmp_path / "before.json")
    grown = chosen(np.vstack([points, gaussian(300, 10, 5) - 5]))
    for previous in before, tmp_path / "before.json":
        after = ct.update(previous, grown)
        assert (after.null, after.ids.tolist()) == ("geometric", [0, 1, 2, 3])
        assert np.mean(after.labels[:900] == before.labels) > 0.97
    assert pickle.loads(pickle.dumps(before)).summary() == before.summary()


def test_threads_change_nothing():
    graph = ct.Graph(chosen(touching(8000, 3)[0]))
    one, four = (ct.detect(graph, threads=threads) for threads in (1, 4))
    assert np.array_equal(one.labels, four.labels) and one.evidence == four.evidence


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 25)), max_size=90), st.integers(1, 26))
def test_any_graph_can_take_the_geometric_null(pairs, n):
    ends = np.array(pairs, int).reshape(-1, 2) % n
    graph = ct.Graph.from_edges(*ends.T, nodes=n)
    result = ct.detect(graph, null="geometric")
    assert result.evidence >= 0 and result.summary()
    for label in result.ids:
        members = result.labels == label
        assert connected_components(graph.adjacency[members][:, members])[0] == 1


@pytest.mark.parametrize("dimensions", [2, 60])
@pytest.mark.parametrize("form", ["distances", "with self", "marks with self", "either", "file"])
def test_few_neighbours_are_recognised(form, dimensions, tmp_path):
    mode = "connectivity" if form == "marks with self" else "distance"
    data = kneighbors_graph(gaussian(400, dimensions), 5, mode=mode, include_self="self" in form)
    if form == "either":
        data = data.maximum(data.T)
    if form == "file":
        arcs = data.tocoo()
        rows = np.c_[arcs.row, arcs.col, arcs.data]
        np.savetxt(tmp_path / "arcs.csv", rows, "%d,%d,%.4f", header="from,to,weight", comments="")
        data = ct.read(tmp_path / "arcs.csv").largest_component()
    assert ct.detect(data).null == "geometric"


@pytest.mark.parametrize("dimensions", [2, 20])
def test_a_radius_that_leaves_the_outskirts_bare_is_recognised(dimensions):
    points = gaussian(600, dimensions)
    radius = np.quantile(cdist(points, points), 0.015)
    assert ct.detect(radius_neighbors_graph(points, radius, mode="distance")).null == "geometric"


@pytest.mark.parametrize("weights", ["equal", "own", "shared"])
@pytest.mark.parametrize("is_symmetric", [False, True])
def test_a_survey_of_five_friends_each_is_no_neighbour_graph(weights, is_symmetric):
    random, n = np.random.default_rng(0), 400
    friends = [(one + 8 * (1 + random.choice(49, 5, replace=False))) % n for one in range(n)]
    ends = np.arange(n).repeat(5), np.ravel(friends)
    table = random.uniform(1, 2, (n, n))
    values = {"equal": np.full_like(table, 2), "own": table, "shared": table + table.T}[weights]
    matrix = sparse.csr_array((values[ends], ends), (n, n))
    assert recognise(ct.Graph(matrix.maximum(matrix.T) if is_symmetric else matrix)) is None


@pytest.mark.parametrize(
    ("n", "edges", "size"), [(600, 700, 12), (300, 200, 8), (200, 300, 10), (500, 2500, 14)]
)
def test_a_clique_in_sparse_noise_is_no_graph_of_neighbours(n, edges, size):
    for seed in range(40):
        network = nx.gnm_random_graph(n, edges, seed=seed)
        network.add_edges_from(nx.complete_graph(size).edges)
        assert recognise(ct.Graph(network)) is None


def test_mutual_neighbours_that_leave_most_points_alone_are_recognised():
    random = np.random.default_rng(0)
    points = random.normal(size=(3000, 50)) / np.sqrt(random.chisquare(3, (3000, 1)))
    links = kneighbors_graph(points, 10)
    graph = ct.Graph(links.minimum(links.T))
    assert np.mean(np.diff(graph.indptr) == 0) > 0.8
    assert recognise(graph) is not None
