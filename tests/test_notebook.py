from xml.etree import ElementTree

import networkx as nx
import pytest

import coterie as ct
from coterie.results.notebook import html

NAMES = {node: f"<b>{node}</b> & 'co'" for node in range(24)}
GRAPH = nx.relabel_nodes(nx.ring_of_cliques(3, 8), NAMES)
nx.set_edge_attributes(GRAPH, 1, "<i>kind</i>")


def parsed(page):
    root = ElementTree.fromstring(page.replace("<br>", "<br/>"))
    assert not root.findall(".//b") and not root.findall(".//i") and "color" not in page
    assert "<i>kind</i>" in "".join(root.itertext())
    return root, [[cell.text for cell in row] for row in root.findall(".//tbody/tr")]


@pytest.mark.parametrize("method", [ct.detect, ct.maximize_modularity, ct.spectral])
def test_partition_shows_names_as_text(method):
    result = method(GRAPH)
    root, rows = parsed(html(result.describe()))
    assert root.find("p").text.startswith("3 communities among 24 nodes")
    assert [row[:3] for row in rows] == [[str(label), "8", "1.000"] for label in range(3)]
    assert rows[0][-1] == ", ".join(result.key_members(0))


def test_empty_graph_has_no_table():
    assert "<table" not in html(ct.detect(nx.Graph()).describe())


def test_scan():
    result = ct.scan(GRAPH)
    assert len(parsed(result._repr_html_())[1]) == len(result.values)


def test_posterior():
    root, rows = parsed(ct.block_model(GRAPH, 3)._repr_html_())
    assert "R-hat" in "".join(root.itertext()) and len(rows) == 3
