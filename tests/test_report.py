"""The report as a file: its tree, its size and its refusals. test_page.py opens it."""

import networkx as nx
import numpy as np
import pytest
from graphs import nested
from hypothesis import given, settings
from hypothesis import strategies as st

import coterie as ct
from coterie.view.outline import MOST_PARTS, outline


@pytest.fixture(scope="module")
def novel():
    graph = ct.Graph(nx.les_miserables_graph())
    return graph, ct.detect(graph)


def test_outline_is_a_shallow_tree_of_ranges():
    network = nx.disjoint_union(nx.ring_of_cliques(300, 4), nx.empty_graph(5000))
    result = ct.detect(network)
    (tree, _), k = outline(result), result.n_communities
    children = sorted(child for parts in tree.children for child in parts)
    assert children == list(range(len(tree.size) - 1))
    assert max(map(len, tree.children)) <= MOST_PARTS
    assert tree.size[-1] == len(network)
    order = np.argsort(tree.start[:k])
    assert np.array_equal(np.sort(tree.start[:k]), np.r_[0, result.sizes[order].cumsum()[:-1]])


def test_same_bytes_on_every_run(novel, tmp_path):
    for threads in (1, 2):
        ct.report(*novel, tmp_path / f"{threads}.html", threads=threads)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_refusals_leave_the_file_whole(novel, tmp_path, monkeypatch):
    graph, result = novel
    path = tmp_path / "edges.csv"
    path.write_text("kept")
    rewired = nx.les_miserables_graph()
    rewired.add_edge("Napoleon", "Marius")
    for arguments, message in [
        ((nx.path_graph(3), result, path), "another graph"),
        ((rewired, result, path), "another graph"),
        ((graph, result.labels, path), "result must come from"),
        ((path, result, path), "is the input"),
        ((graph, result, tmp_path / "absent" / "a.html"), "does not exist"),
    ]:
        with pytest.raises(ct.CoterieError, match=message):
            ct.report(*arguments)
    monkeypatch.setattr("coterie.view.report.MOST_NODES", 10)
    with pytest.raises(ct.CoterieError, match="at most 10 nodes"):
        ct.report(graph, result, path)
    assert path.read_text() == "kept"
    assert list(tmp_path.iterdir()) == [path]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 1500), st.lists(st.integers(1, 12), min_size=1, max_size=4), st.data())
def test_every_level_is_a_level_of_the_outline(n_finest, shrinkages, data):
    random, graph = np.random.default_rng(n_finest), ct.Graph(nx.path_graph(1500))
    labels, levels = np.sort(random.integers(n_finest, size=1500)), {}
    for shrinkage in [1, *shrinkages]:
        labels = labels // shrinkage
        levels[np.unique(labels).size] = labels
    result = nested(graph, list(levels.values()), data.draw(st.integers(0, len(levels) - 1)))
    tree, leaves = outline(result)
    assert max(map(len, tree.children)) <= MOST_PARTS and tree.size[-1] == 1500
    order = np.argsort(np.array(tree.start)[leaves], kind="stable")
    ranges = set(zip(tree.start, tree.size, strict=True))
    for level in result.levels:
        codes = level.codes[order]
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        assert starts.size == level.n_communities
        assert set(zip(starts, level.sizes[codes[starts]], strict=True)) <= ranges
