import pickle

import networkx as nx
import numpy as np
import pytest
from graphs import karate, small_graphs
from hypothesis import given, settings

import coterie as ct

OVER = {"p": ct.p_clique, "resolution": ct.maximize_modularity}


@pytest.mark.parametrize("over", OVER)
def test_each_row_is_the_methods_own_result(over):
    graph = ct.Graph(nx.les_miserables_graph())
    scan = ct.scan(graph, over=over, steps=6, seed=3)
    frame = scan.to_frame()
    assert len(frame) == 6
    for row, found in zip(frame.itertuples(), scan.partitions, strict=True):
        alone = OVER[over](graph, **{over: getattr(row, over)}, seed=3)
        assert np.array_equal(found.labels, alone.labels)
        assert row.communities == alone.n_communities
        assert row.evidence == ct.metrics.evidence(graph, alone.labels)


@pytest.mark.parametrize("over", OVER)
def test_both_levels_of_a_nested_graph_are_stable(over):
    density = 0.002 + 0.1 * np.kron(np.eye(4), np.ones((4, 4))) + 0.6 * np.eye(16)
    graph, truth = ct.generators.block_model([30] * 16, density)
    scan = ct.scan(graph, over=over)
    stable = {found.partition.n_communities: found for found in scan.ranges}
    assert ct.metrics.nmi(stable[4].partition, truth // 4) == pytest.approx(1)
    assert ct.metrics.nmi(stable[16].partition, truth) == pytest.approx(1)
    assert stable[4].low < stable[4].high < stable[16].low <= stable[16].value <= stable[16].high
    assert scan.best is stable[16].partition
    rows = scan.to_frame().query("stable_range >= 0").groupby("stable_range")[over]
    assert list(zip(rows.min(), rows.max(), strict=True)) == [found[:2] for found in scan.ranges]


@pytest.mark.parametrize("over", OVER)
def test_the_default_grid_passes_the_resolution_limit(over):
    assert ct.scan(ct.generators.ring_of_cliques(1000, 5).graph, over=over).best.sizes.size == 1000


@pytest.mark.parametrize("over", OVER)
def test_noise_has_no_evidence_at_any_value(over):
    scan = ct.scan(ct.generators.erdos_renyi(300, degree=10), over=over)
    assert max(scan.evidence) <= 0
    assert scan.summary().startswith(f"No {over} tried")


def test_the_grid_follows_the_weights_and_holds_resolution_one():
    matrix = ct.Graph(nx.les_miserables_graph()).adjacency
    assert ct.scan(matrix * 1e9).values == pytest.approx(np.array(ct.scan(matrix).values) * 1e9)
    assert 1 in ct.scan(matrix, over="resolution").values


@pytest.mark.parametrize("over", OVER)
@settings(max_examples=15)
@given(graph=small_graphs())
def test_any_small_graph_can_be_scanned(over, graph):
    scan = ct.scan(graph, over=over, steps=4)
    assert np.isfinite(scan.evidence).all()
    assert pickle.loads(pickle.dumps(scan)).summary() == scan.summary()


def test_no_nodes_and_one_value():
    assert ct.scan(nx.Graph()).to_frame()["communities"].max() == 0
    scan = ct.scan(karate(), values=np.array([0.05, 0.05]))
    assert (scan.values, scan.ranges) == ((0.05,), ())
    assert "No stable range" in scan.summary()


def test_values_are_sorted_and_progress_rises():
    shares = []
    scan = ct.scan(karate(), values=[0.5, 0.1], progress=lambda _, share: shares.append(share))
    assert (scan.values, shares) == ((0.1, 0.5), [0, 0.5, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"over": "alpha"}, "over"),
        ({"values": []}, "from 1 to"),
        ({"values": 0.1}, "list of numbers"),
        ({"values": [0.1, 2]}, "p must be"),
        ({"values": [-1], "over": "resolution"}, "resolution must be"),
        ({"values": [0.1], "steps": 3}, "not both"),
        ({"steps": 1}, "steps"),
        ({"steps": 10**12}, "from 1 to"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ct.CoterieError, match=message):
        ct.scan(karate(), **options)
