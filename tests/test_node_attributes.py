import networkx as nx
import numpy as np
import pandas as pd
import pytest

import coterie as ct


def listed(graph):
    return {name: values.tolist() for name, values in graph.attributes.items()}


def test_networkx_attributes_reach_the_graph_and_its_files(tmp_path):
    network = nx.karate_club_graph()
    clubs = [club for _, club in network.nodes(data="club")]
    assert listed(ct.Graph(network)) == {"club": clubs}
    ct.save(ct.detect(network), tmp_path / "out.graphml")
    assert listed(ct.read(tmp_path / "out.graphml"))["club"] == clubs


@pytest.mark.parametrize("form", ["csv", "json", "parquet", "xlsx", "graphml", "gexf"])
def test_gaps_mixtures_and_objects(tmp_path, form):
    network = nx.path_graph(3)
    network.add_node(0, name="Al", age=30, member=True, code=7, pos=np.zeros(2), id=2**60)
    network.add_node(1, name=np.nan, age=np.float32(1.5), member=False, code="x", rank=np.nan)
    found = listed(ct.Graph(network))
    assert found.pop("age") == pytest.approx([30, 1.5, np.nan], nan_ok=True)
    assert found == {
        "name": ["Al", "1", "2"],
        "member": [True, False, None],
        "code": ["7", "x", None],
        "id": [str(2**60), None, None],
    }
    ct.save(ct.detect(network), tmp_path / f"out.{form}")
    assert ct.load(tmp_path / f"out.{form}").to_dict() == {0: 0, 1: 0, 2: 0}


def test_igraph_attributes():
    igraph = pytest.importorskip("igraph")
    network = igraph.Graph([(0, 1), (1, 2)], vertex_attrs={"name": list("abc"), "age": [3, 4, 5]})
    assert listed(ct.Graph(network)) == {"age": [3, 4, 5]}
    network.vs["name"] = list("aab")
    assert listed(ct.Graph(network))["name"] == list("aab")


def test_a_bag_of_words_is_cut_short():
    network = nx.path_graph(300)
    nx.set_node_attributes(network, {n: {f"word {n}": 1, "topic": n % 2} for n in network})
    graph = ct.Graph(network)
    assert len(graph.attributes) == 100
    assert "topic" in graph.attributes
    assert "301 attributes" in graph.notes[0]


@pytest.mark.parametrize(("labels", "key"), [("xxxyyy", "label"), ("uvwxyy", "name")])
def test_labels_are_classes_if_they_repeat(tmp_path, labels, key):
    network = nx.path_graph(6)
    table = pd.DataFrame({"id": range(6), "label": list(labels)})
    assert listed(ct.Graph(network, nodes=table)) == {key: list(labels)}
    nx.set_node_attributes(network, dict(enumerate(labels)), "label")
    nx.write_graphml(network, tmp_path / "in.graphml")
    for source in network, tmp_path / "in.graphml":
        assert listed(ct.Graph(source)) == {key: list(labels)}


def test_numbered_classes_are_neither_nodes_nor_names():
    table = pd.DataFrame({"paper": range(4), "label": [0, 0, 1, 1], "title": list("abcd")})
    graph = ct.Graph(nx.path_graph(4), nodes=table)
    assert listed(graph) == {"label": [0, 0, 1, 1], "name": list("abcd")}
