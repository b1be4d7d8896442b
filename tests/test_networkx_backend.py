import random
import subprocess
import sys
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms.community.tests import test_leiden as leiden_tests
from networkx.algorithms.community.tests import test_louvain as louvain_tests

import coterie as ct
from coterie.interop import networkx as backend

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")

# These expect the very partition that NetworkX's own order of visits gives for one seed.
PINNED = {"test_karate_club_partition", "test_undirected_selfloops", "test_none_weight_param"}
DECLINED = {
    "test_directed_selfloops",
    "test_directed_partition",
    "test_directed_not_implemented",
    "test_leiden_with_nx_backend",
}
THEIRS = [
    pytest.param(test, id=f"{module.__name__.rpartition('_')[2]}-{name}")
    for module in (leiden_tests, louvain_tests)
    for name, test in vars(module).items()
    if name.startswith("test_") and not (module is louvain_tests and name in PINNED)
]
each_method = pytest.mark.parametrize(
    "find", [nx.community.leiden_communities, nx.community.louvain_communities]
)


@pytest.fixture
def conversions(monkeypatch):
    calls, convert = [], backend.convert_from_nx
    monkeypatch.setattr(
        backend, "convert_from_nx", lambda *a, **k: calls.append(a) or convert(*a, **k)
    )
    return calls


@pytest.mark.parametrize("test", THEIRS)
def test_networkx_own_tests(test, conversions):
    random.seed(0)
    with nx.config.backend_priority(algos=["coterie"]):
        test()
    assert bool(conversions) == (test.__name__ not in DECLINED)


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
    with pytest.raises((NotImplementedError, nx.NetworkXNotImplemented)):
        find(nx.DiGraph([(0, 1)]), backend="coterie")


@pytest.mark.parametrize("name", ["leiden", "louvain"])
def test_levels_gain_and_match_networkx(name):
    graph = nx.powerlaw_cluster_graph(1000, 3, 0.5, seed=0)
    found = list(getattr(nx.community, f"{name}_partitions")(graph, seed=0, backend="coterie"))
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
            options = {"threshold": threshold, "seed": 0, "backend": "coterie"}
            assert nx.community.louvain_communities(graph, **options) == found[level]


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
