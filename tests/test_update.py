import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import small_graphs
from hypothesis import given
from scipy.sparse import triu

import coterie as ct
from coterie.cli import run
from coterie.generators import degree_corrected_block_model
from coterie.metrics import nmi


def rewired(graph, share, seed):
    """A share of the edges moved to random pairs."""
    upper, random = triu(graph.adjacency).tocoo(), np.random.default_rng(seed)
    moved = random.random(upper.nnz) < share
    for ends in upper.coords:
        ends[moved] = random.integers(graph.n_nodes, size=moved.sum())
    return ct.Graph.from_edges(*upper.coords, nodes=graph.nodes)


@given(small_graphs(), small_graphs())
def test_any_graph_may_follow_any_other(old, new):
    result = ct.update(ct.detect(old), new)
    assert np.array_equal(result.ids[result.codes], result.labels)
    assert [len(members) for members in result.communities()] == result.sizes.tolist()
    assert result.summary()


def test_an_unchanged_graph_changes_nothing():
    graph = ct.generators.sbm("SBM2").graph
    before = ct.detect(graph)
    assert ct.update(before, graph).to_dict() == before.to_dict()
    assert ct.update(before.to_dict(), graph).to_dict() == before.to_dict()


def test_many_small_changes_keep_ids_and_evidence():
    graph = degree_corrected_block_model([30, 60, 150] * 20, degree=12, mixing=0.3).graph
    result = ct.detect(graph)
    for step in range(30):
        graph = rewired(graph, 0.003, step)
        before, result = result, ct.update(result, graph)
        assert np.mean(before.labels == result.labels) > 0.99
    assert result.evidence > 0.99 * ct.detect(graph).evidence
    assert result.evidence == pytest.approx(ct.metrics.evidence(graph, result))


def test_births_deaths_merges_and_splits():
    network = nx.ring_of_cliques(40, 10)
    first = ct.detect(network)
    network.remove_nodes_from(range(390, 400))
    second = ct.update(first, network)
    assert second.ids.tolist() == list(range(39))

    network.add_edges_from(nx.complete_graph(range(500, 510)).edges)
    network.add_edge(500, 200)
    network.add_edges_from(nx.complete_graph(20).edges)
    third = ct.update(second, network)
    ids = third.to_dict()
    assert (ids[505], ids[0], ids[15], ids[25]) == (40, 0, 0, 2)

    network.remove_edges_from((u, v) for u in range(12) for v in range(12, 20))
    network.add_edge(0, 19)
    ids = ct.update(third, network).to_dict()
    assert (ids[5], ids[15], ids[505]) == (0, 41, 40)


def test_an_upheaval_is_searched_afresh():
    old = ct.generators.block_model([50] * 4, 0.3, 0.02, seed=0).graph
    new, groups = ct.generators.block_model([20] * 10, 0.6, 0.02, seed=1)
    assert nmi(ct.update(ct.detect(old), new), groups) > 0.98


def test_limits_still_hold():
    network = nx.ring_of_cliques(12, 5)
    before = ct.detect(network, k=4)
    network.add_edge(0, 30)
    assert ct.update(before, network).n_communities == 4


@pytest.mark.parametrize("name", ["result.csv", "result.json"])
def test_a_saved_result_is_updated_from_its_path(tmp_path, name):
    ring = nx.ring_of_cliques(8, 6)
    before = ct.detect(ring)
    ct.save(before, tmp_path / name)
    assert ct.update(tmp_path / name, ring).to_dict() == before.to_dict()


@pytest.mark.parametrize("limits", [{"k": 25}, {"max_size": 20}])
def test_communities_that_limits_cut_up_keep_their_members(limits):
    network = nx.planted_partition_graph(6, 30, 0.4, 0.02, seed=1)
    before = ct.detect(network, **limits)
    network.add_edges_from([(3, 100), (3, 180)])
    after = ct.update(before, network)
    assert np.mean(after.labels[:180] == before.labels) >= 0.95
    assert after.n_communities == limits.get("k", after.n_communities)
    assert after.sizes.max() <= limits.get("max_size", 181)


def edges_of(graph):
    return np.column_stack(triu(graph.adjacency).tocoo().coords)


def test_a_chain_of_small_steps_from_noise_to_groups():
    n, steps = 1000, 60
    old = edges_of(ct.generators.erdos_renyi(n, degree=12))
    planted, groups = ct.generators.block_model([100] * 10, 0.09, 0.0035)
    random = np.random.default_rng(0)
    old, new = random.permutation(old), random.permutation(edges_of(planted))
    result = ct.detect(ct.Graph.from_edges(*old.T, nodes=n))
    for step in range(1, steps + 1):
        edges = np.concatenate([old[len(old) * step // steps :], new[: len(new) * step // steps]])
        result = ct.update(result, ct.Graph.from_edges(*np.unique(edges, axis=0).T, nodes=n))
    fresh = ct.detect(planted)
    assert result.evidence > 0.97 * fresh.evidence
    assert nmi(result, groups) > 0.97 * nmi(fresh, groups)


def test_a_growing_graph_keeps_up_with_a_fresh_search(shared):
    cora = ct.read(shared / "data" / "graphs" / "cora.edges.csv.gz")
    edges, result = np.random.default_rng(0).permutation(edges_of(cora)), None
    for count in np.linspace(0.3 * len(edges), len(edges), 40).astype(int):
        graph = ct.Graph([tuple(edge) for edge in edges[:count].tolist()])
        result = ct.update(result, graph) if result else ct.detect(graph)
    assert result.evidence > 0.97 * ct.detect(graph).evidence


def test_a_new_clique_across_groups_is_found():
    graph, _ = ct.generators.block_model([250] * 12, 0.04, 0.0005)
    network = nx.Graph(edges_of(graph).tolist())
    before, clique = ct.detect(network), set(range(0, 1000, 50))
    network.add_edges_from(nx.complete_graph(clique).edges)
    assert clique in ct.update(before, network).communities()


def test_a_new_node_joins_a_community_with_room():
    network = nx.disjoint_union_all([*[nx.complete_graph(3)] * 50, nx.complete_graph(8)])
    before = ct.detect(network, max_size=6)
    network.add_edges_from((999, node) for node in range(3))
    after = ct.update(before, network)
    assert after.to_dict()[999] == before.to_dict()[0]
    assert after.sizes.max() <= 6


def test_another_method_s_result_is_refused():
    network = nx.ring_of_cliques(6, 5)
    before = ct.maximize_modularity(network)
    with pytest.raises(ct.CoterieError, match="this one is of modularity"):
        ct.update(before, network)
    assert ct.update(before.to_dict(), network).to_dict() == before.to_dict()


def test_the_background_is_kept():
    network = nx.gnm_random_graph(150, 500, seed=0)
    network.add_edges_from(nx.complete_graph(14).edges)
    before = ct.detect(network)
    assert before.in_background.sum() > 100
    assert np.array_equal(ct.update(before, network).in_background, before.in_background)


def test_a_cut_with_strays_is_kept_on_an_unchanged_graph():
    network = nx.gnm_random_graph(600, 1200, seed=1)
    for first in (0, 20, 40):
        network.add_edges_from(nx.complete_graph(range(first, first + 20)).edges)
    result = ct.detect(network)
    cut = result.hierarchy.cut(result.n_communities)
    assert ct.update(cut, network).sizes.tolist() == cut.sizes.tolist()


KINDS = [{"directed": True}, {"layer": "tie"}, {"two_mode": True}]


def table():
    rows = [(u, v, "ab"[(u + v) % 2]) for u in range(24) for v in range(24) if u // 8 == v // 8]
    return pd.DataFrame(rows, columns=["source", "target", "tie"])


def kind_of(graph):
    return graph.is_directed, graph.layers, graph.is_two_mode


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", ["json", "parquet", "xlsx", "graphml", "gexf"])
def test_new_edges_are_read_as_the_earlier_kind(tmp_path, monkeypatch, kind, form):
    monkeypatch.chdir(tmp_path)
    table().to_csv("new.csv", index=False)
    before = ct.detect(ct.Graph(table(), **kind))
    ct.save(before, old := f"old.{form}")
    assert run(["update", old, "new.csv", "-q", "-o", "next.json"]) == 0
    for previous in before, old, ct.load(old), "next.json":
        for data in table(), "new.csv":
            after = ct.update(previous, data)
            assert kind_of(after.graph) == kind_of(before.graph)
            assert after.to_dict() == before.to_dict()


@pytest.mark.parametrize("kind", KINDS)
def test_a_graph_of_another_kind_is_refused(kind):
    graphs = ct.Graph(table(), **kind), ct.Graph(table())
    for old, new in graphs, graphs[::-1]:
        with pytest.raises(ct.CoterieError, match=r"the earlier result is of a .* run detect"):
            ct.update(ct.detect(old), new)


def test_a_missing_column_of_layers_is_named():
    before = ct.detect(ct.Graph(table(), layer="tie"))
    with pytest.raises(ct.CoterieError, match=r"no column 'tie'.* is of a multilayer graph"):
        ct.update(before, table().drop(columns="tie"))


def test_only_our_own_table_tells_of_sides(tmp_path):
    ct.save(ct.detect(ct.Graph(table(), two_mode=True)), path := tmp_path / "old.csv")
    assert ct.update(path, table()).graph.is_two_mode
    rows = [f"{node},{node // 8},{'LR'[node % 2]}\n" for node in range(24)]
    path.write_text("node,community,side\n" + "".join(rows))
    assert ct.update(path, table()).to_dict() == {node: node // 8 for node in range(24)}


def test_signs_may_come_and_go_under_the_uniform_null():
    before = ct.detect(table(), null="uniform")
    enemies = pd.DataFrame({"source": [0], "target": [9], "sign": [-1]})
    signed = ct.update(before, pd.concat([table().assign(sign=1), enemies]))
    assert signed.graph.is_signed and signed.options["null"] == "auto"
    assert ct.update(signed, table()).to_dict() == signed.to_dict() == before.to_dict()
