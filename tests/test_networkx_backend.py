import random
import subprocess
import sys
from functools import partial
from inspect import signature
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import coterie as ct
from coterie.interop import networkx as backend
from coterie.kernels.moves import Agenda, Links, Rules
from coterie.kernels.random import stream
from coterie.kernels.refinement import merge_at_random
from coterie.multilevel.moves import new_groups

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")

HAS_METRIC = "metric" in signature(nx.community.leiden_communities).parameters
MODULARITY = {"metric": "modularity"} if HAS_METRIC else {}
each_method = pytest.mark.parametrize(
    "find",
    [partial(nx.community.leiden_communities, **MODULARITY), nx.community.louvain_communities],
    ids=["leiden", "louvain"],
)


def leiden(graph, seed=0, **options):
    """The back end's own function, which takes every option on any NetworkX."""
    converted = backend.convert_from_nx(graph, {"weight": 1})
    return backend.leiden_communities(converted, seed=random.Random(seed), **options)


def potts(graph, communities, resolution):
    """The constant Potts model's score."""
    return sum(
        graph.subgraph(nodes).size("weight") - resolution * len(nodes) * (len(nodes) - 1) / 2
        for nodes in communities
    )


def partitions(nodes):
    if not nodes:
        yield []
        return
    for rest in partitions(nodes[1:]):
        yield [{nodes[0]}, *rest]
        for place, group in enumerate(rest):
            yield [*rest[:place], group | {nodes[0]}, *rest[place + 1 :]]


@pytest.fixture
def conversions(monkeypatch):
    calls, convert = [], backend.convert_from_nx
    monkeypatch.setattr(
        backend, "convert_from_nx", lambda *a, **k: calls.append(a) or convert(*a, **k)
    )
    return calls


@each_method
def test_the_cache_serves_each_weight_its_own_graph(find, conversions):
    graph = nx.cycle_graph(12)
    for u, v, data in graph.edges(data=True):
        data.update(weight=100 if u // 2 == v // 2 else 1, count=100 if u // 6 == v // 6 else 1)
    weights = ["weight", None, "count", "weight", "absent"]
    fresh = [find(graph.copy(), weight=w, seed=1, backend="coterie") for w in weights]
    conversions.clear()
    assert [find(graph, weight=w, seed=1, backend="coterie") for w in weights] == fresh
    assert len(conversions) == 3
    assert fresh[0] == [{u, u + 1} for u in range(0, 12, 2)] != fresh[1] == fresh[4]
    graph.add_node("new")
    assert {"new"} in find(graph, backend="coterie")


@each_method
@pytest.mark.parametrize("weight", ["weight", None])
def test_parallel_edges_and_loops_count(find, weight):
    graph = nx.MultiGraph(nx.complete_graph(4))
    graph.add_edges_from([(0, 2), (1, 3)] * 9)
    assert find(graph, weight=weight, backend="coterie") == [{0, 2}, {1, 3}]
    graph.add_edges_from([(node, node) for node in graph] * 50)
    assert find(graph, weight=weight, backend="coterie") == [{0}, {1}, {2}, {3}]


@each_method
def test_graphs_without_links(find):
    assert find(nx.Graph(), backend="coterie") == []
    assert find(nx.Graph([("a", "a")]), max_level=1, backend="coterie") == [{"a"}]


@each_method
@pytest.mark.parametrize("make", [int, np.random.RandomState, np.random.default_rng, random.Random])
def test_seeds(find, make):
    graph = nx.gnm_random_graph(200, 800, seed=0)
    first, again, other = (find(graph, seed=make(s), backend="coterie") for s in (1, 1, 2))
    assert first == again != other


@each_method
def test_declines(find):
    graph = nx.path_graph(4)
    graph[0][1]["weight"] = -1
    for options in ({}, {"weight": lambda *_: 1}, {"weight": None, "resolution": -1}):
        with pytest.raises(NotImplementedError):
            find(graph, backend="coterie", **options)
    assert find(graph.copy(), weight=None, backend="coterie") == [{0, 1}, {2, 3}]


@pytest.mark.parametrize("name", ["leiden", "louvain"])
def test_levels_gain_and_match_networkx(name):
    graph = nx.powerlaw_cluster_graph(1000, 3, 0.5, seed=0)
    options = {"seed": 0, "backend": "coterie", **(MODULARITY if name == "leiden" else {})}
    found = list(getattr(nx.community, f"{name}_partitions")(graph, **options))
    scores = [nx.community.modularity(graph, level) for level in found]
    assert len(scores) > 2 and all(low < high for low, high in pairwise(scores))
    theirs = nx.community.louvain_communities(graph, seed=0)
    assert scores[-1] > nx.community.modularity(graph, theirs) - 0.01
    assert all(nx.is_connected(graph.subgraph(nodes)) for level in found for nodes in level)
    if name == "louvain":
        for fine, coarse in pairwise(found):
            assert all(any(part <= whole for whole in coarse) for part in fine)
        gain = scores[1] - scores[0]
        for threshold, level in ((gain * 1.01, 1), (gain * 0.99, 2)):
            last = nx.community.louvain_communities(graph, threshold=threshold, **options)
            assert last == found[level]


@pytest.mark.parametrize("seed", range(6))
def test_the_potts_model_reaches_the_best_of_all_partitions(seed):
    graph, draw = nx.gnm_random_graph(7, 12, seed=seed), random.Random(seed)
    nx.set_edge_attributes(graph, {edge: draw.uniform(1, 50) for edge in graph.edges}, "weight")
    graph.add_edge(0, 0, weight=500)
    resolution = draw.uniform(2, 25)
    best = max(potts(graph, each, resolution) for each in partitions(list(graph)))
    found = leiden(graph, metric="cpm", resolution=resolution, theta=0.01)
    assert potts(graph, found, resolution) == pytest.approx(best)


@pytest.mark.skipif(not HAS_METRIC, reason="NetworkX has a Leiden of its own from 3.7 on")
def test_the_default_metric_is_networkx_own():
    graph = nx.powerlaw_cluster_graph(400, 4, 0.6, seed=0)
    ours, theirs = (
        potts(graph, nx.community.leiden_communities(graph, resolution=0.1, seed=0, backend=b), 0.1)
        for b in ("coterie", "networkx")
    )
    assert ours >= 0.99 * theirs
    assert len(nx.community.leiden_communities(graph, backend="coterie")) == len(graph)


@pytest.mark.parametrize("theta", [0.01, 2.0, 50.0])
def test_theta_sets_the_odds_of_each_piece(theta):
    # Node 0 comes first, and gains 3 - 1 with node 1, 5 - 1 with node 2, and nothing with node 3.
    graph = ct.Graph([(0, 1, 3), (0, 2, 5), (0, 3, 0.5)])
    links = Links(graph.indptr, graph.indices, graph.weights.astype(np.float32))
    rules = Rules(np.ones(4), (1.0,), 0, True)
    state, chosen = stream(0), []
    for _ in range(4000):
        groups, alone = new_groups(rules, np.arange(4)), np.ones(4, np.bool_)
        agenda = Agenda(np.int32([0]), alone, alone, np.empty(5, np.int32))
        merge_at_random(links, rules, groups, agenda, theta, state)
        chosen.append(groups.labels[0])
    second = 1 / (1 + np.exp(-2 / theta))
    shares = np.bincount(chosen, minlength=4) / 4000
    assert shares == pytest.approx([0, 1 - second, second, 0], abs=0.025)


def test_theta_reaches_the_search_in_the_unit_of_the_weights():
    graph = nx.gnm_random_graph(300, 1500, seed=0)
    nx.set_edge_attributes(graph, {(u, v): 1 + (u + v) % 4 for u, v in graph.edges}, "weight")
    heavier = nx.Graph((u, v, {"weight": 64 * w}) for u, v, w in graph.edges(data="weight"))
    heavier = nx.compose(nx.empty_graph(300), heavier)
    found = leiden(graph, theta=1)
    assert found == leiden(heavier, theta=64) != leiden(heavier, theta=1)
    assert all(nx.is_connected(graph.subgraph(nodes)) for nodes in found)


@pytest.mark.parametrize("options", [{"metric": "surprise"}, {"theta": -1}, {"theta": None}])
def test_declines_options_that_it_does_not_know(options):
    with pytest.raises(NotImplementedError, match=next(iter(options))):
        leiden(nx.path_graph(4), **options)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("rename", [int, str])
def test_a_filtered_view_is_the_graph_that_it_shows(kind, rename):
    graph = kind(nx.relabel_nodes(nx.karate_club_graph(), rename))
    graph.add_edges_from([(rename(0), rename(1)), (rename(5), rename(5))] * 2, weight=7)
    edges = list(graph.edges)
    for view in (
        graph.edge_subgraph(edges[::2]),
        nx.restricted_view(graph, [rename(3)], edges[:9]),
        nx.subgraph_view(graph, filter_edge=lambda *edge: sum(map(int, edge)) % 3),
    ):
        assert (ct.Graph(view).adjacency != ct.Graph(view.copy()).adjacency).nnz == 0
        find = partial(nx.community.louvain_communities, seed=0, backend="coterie")
        assert find(view) == find(view.copy())


@pytest.mark.parametrize("rename", [int, str, np.int32, lambda n: 40 - n, lambda n: (n, -n)])
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_conversion_matches_networkx(rename, kind):
    graph = kind(nx.relabel_nodes(nx.karate_club_graph(), rename))
    graph.add_edges_from([(rename(0), rename(0)), (rename(0), rename(1))], weight=7)
    for view in (graph, graph.subgraph(map(rename, range(0, 34, 3)))):
        converted = ct.Graph(view)
        assert converted.nodes.tolist() == list(view)
        assert np.array_equal(converted.adjacency.toarray(), nx.to_numpy_array(view))


def test_importing_networkx_loads_nothing_heavy():
    code = (
        "import sys, networkx as nx\n"
        "assert 'coterie' in nx.community.leiden_communities.backends\n"
        "assert not {'numpy', 'numba', 'coterie.graph'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)
