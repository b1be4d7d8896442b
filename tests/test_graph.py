import pickle
from collections import defaultdict

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from coterie import CoterieError, Graph
from coterie.graph.graph import as_graph
from coterie.runtime import threads

KARATE = nx.karate_club_graph()
DENSE = nx.to_numpy_array(KARATE)


def dense(data, **options):
    return Graph(data, **options).adjacency.toarray().tolist()


def arrays(graph):
    weights = None if graph.weights is None else graph.weights.tobytes()
    rows = (graph.indptr, graph.indices, graph.loops, graph.strengths)
    return graph.nodes.tolist(), weights, [array.tobytes() for array in rows]


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ([(0, 1), (1, 0), (0, 1)], {}, [[0, 1], [1, 0]]),
        ([(0, 1), (1, 0)], {"weight": "count"}, [[0, 2], [2, 0]]),
        ([(0, 1, 2), (0, 1, 3)], {}, [[0, 5], [5, 0]]),
        ([(0, 1, 2), (1, 0, 2), (1, 1, 3)], {}, [[0, 2], [2, 3]]),
        ([(0, 1, 2), (1, 0, 3)], {}, [[0, 5], [5, 0]]),
        ([(0, 1, 2), (1, 0, 2), (1, 2, 1)], {}, [[0, 4, 0], [4, 0, 1], [0, 1, 0]]),
        ([(0, 1, 2), (1, 0, 2), (1, 2, 0)], {}, [[0, 2, 0], [2, 0, 0], [0, 0, 0]]),
        ([(0, 1, 0)], {}, [[0, 0], [0, 0]]),
        ([(0, 1, -1)], {"weight": None}, [[0, 1], [1, 0]]),
        ([(0, 1, 1), (0, 0, 3)], {}, [[3, 1], [1, 0]]),
        ([(0, 1, 2**24), (0, 1, 1)], {}, [[0, 2**24 + 1], [2**24 + 1, 0]]),
        ([(0, 1, {"size": 4})], {"weight": "size"}, [[0, 4], [4, 0]]),
    ],
)
def test_what_a_graph_means(rows, options, expected):
    assert dense(rows, **options) == expected


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 3))), st.booleans())
def test_against_a_dense_sum(rows, mirror):
    rows = rows + [(v, u, w) for u, v, w in rows] * mirror
    given = np.zeros((6, 6))
    for u, v, w in rows:
        given[u, v] += w
    expected = given if (given == given.T).all() else given + given.T - np.diag(given.diagonal())
    graph = Graph.from_edges(*np.array(rows, int).reshape(-1, 3).T, nodes=6)
    assert (graph.adjacency.toarray() == expected).all()
    assert graph.n_edges == np.count_nonzero(np.triu(expected))
    assert (graph.strengths == expected.sum(axis=1) + expected.diagonal()).all()
    assert graph.weighted == (expected > 1).any() == (graph.weights is not None)


def test_order_and_threads_leave_no_trace(monkeypatch):
    random = np.random.default_rng(0)
    source, target = random.zipf(1.3, (2, 300_000)) % 3000
    weights = random.lognormal(0, 5, len(source))
    monkeypatch.setattr(threads, "usable_cores", lambda: 1)
    graph = Graph.from_edges(source, target, weights, nodes=3000)
    totals = defaultdict(float)
    for u, v, w in zip(source.tolist(), target.tolist(), weights.tolist(), strict=True):
        totals[min(u, v), max(u, v)] += w
    assert graph.n_edges == len(totals)
    assert np.allclose(graph.adjacency[*np.array(list(totals)).T], list(totals.values()))
    assert sp.csr_array((graph.weights, graph.indices, graph.indptr)).has_canonical_format

    monkeypatch.setattr(threads, "usable_cores", lambda: 3)
    order, swap = random.permutation(len(source)), random.random(len(source)) < 0.5
    source, target = np.where(swap, target, source), np.where(swap, source, target)
    again = Graph.from_edges(source[order], target[order], weights[order], nodes=3000)
    assert arrays(again) == arrays(graph)


def unusual_csr():
    matrix = sp.csr_array(DENSE[:, ::-1])
    parts = [matrix.data, 33 - matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)]
    for part in parts:
        part.flags.writeable = False
    return sp.csr_array(tuple(parts))


@pytest.mark.parametrize(
    "data",
    [
        *(
            sp.csr_array(DENSE).asformat(name)
            for name in ["csr", "csc", "coo", "bsr", "lil", "dok"]
        ),
        sp.csr_array(DENSE).todia(),
        sp.csr_matrix(DENSE.astype(np.uint8)),
        sp.triu(DENSE),
        unusual_csr(),
        DENSE.astype(np.float32).T,
        DENSE.tolist(),
        KARATE.to_directed(),
        nx.MultiGraph(KARATE),
        igraph.Graph.from_networkx(KARATE),
        KARATE.edges(data=True),
        KARATE.edges(data="weight"),
        nx.to_pandas_edgelist(KARATE),
        nx.to_pandas_adjacency(KARATE),
        pa.table(nx.to_pandas_edgelist(KARATE)),
        Graph(KARATE),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_input_gives_one_graph(data):
    before = pickle.dumps(data) if sp.issparse(data) else None
    assert arrays(Graph(data)) == arrays(Graph(DENSE))
    assert dense(data) == DENSE.tolist()
    assert dense(data, weight=None) == (DENSE > 0).tolist()
    if before:
        assert (pickle.loads(before) != data).nnz == 0


def test_matrices():
    one_way = Graph(np.array([[0, 1, 1], [1, 0, 0], [0, 0, 0]]))
    assert not one_way.weighted
    assert one_way.n_edges == 2
    assert "not symmetric" in one_way.notes[0]
    assert Graph(DENSE).notes == Graph(DENSE > 0).notes == ()
    assert dense(sp.coo_array(([1, 1], ([0, 0], [1, 1])), shape=(2, 2))) == [[0, 2], [2, 0]]
    assert Graph(sp.csr_array(([0.0], [1], [0, 1, 1]), shape=(2, 2)), weight=None).n_edges == 0
    rounded = np.array([[0, 0.1 + 0.2], [0.3, 0]])
    assert dense(rounded)[0][1] == pytest.approx(0.3)


def test_graph_objects_keep_their_names_and_order():
    graph = nx.MultiDiGraph([((1, 2), "a"), ((1, 2), "a", {"weight": 2.5})])
    graph.add_node(10**30)
    assert Graph(graph).nodes.tolist() == [(1, 2), "a", 10**30]
    assert dense(graph)[0] == [0, 3.5, 0]
    assert dense(graph, weight="count")[0] == [0, 2, 0]
    assert Graph(nx.grid_2d_graph(2, 2)).nodes.shape == (4,)
    assert Graph(nx.Graph([(5, 3)])).nodes.dtype == np.int64
    assert Graph(igraph.Graph.TupleList([("b", "a")])).nodes.tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("source", "target", "nodes"),
    [
        (["007", "NA"], ["7", "null"], ["007", "7", "NA", "null"]),
        (["10", "9"], ["9", "8"], ["10", "8", "9"]),
        (pd.Categorical(["b", "a"], ["z", "b", "a"]), ["c", "c"], ["a", "b", "c"]),
        (np.array([3, 2], np.int8), pd.array([10**11, 2], "Int64"), [2, 3, 10**11]),
        (np.array([2**64 - 1, 1], np.uint64), [1, -1], [-1, 1, 2**64 - 1]),
        ([10**20, 1], [1, 2], [1, 2, 10**20]),
        ([1.5, 0.5], [0.5, 2.0], [0.5, 1.5, 2.0]),
        ([(1, 2), "a"], [3, 3], [3, "a", (1, 2)]),
    ],
)
def test_frames_keep_their_types(source, target, nodes):
    graph = Graph(pd.DataFrame({"source": source, "target": target}))
    assert graph.nodes.tolist() == nodes
    assert graph.n_edges == 2


def test_frame_columns():
    frame = pd.DataFrame({"year": [2001, 2002], "x": [1, 2], "y": [2, 3], "calls": [4, 5]})
    assert not Graph(frame).weighted
    assert Graph(frame).nodes.tolist() == [1, 2, 3]
    assert dense(frame, source="x", target="y", weight="calls")[1] == [4, 0, 5]
    assert dense(pd.DataFrame([("a", "b", 2.5)])) == [[0, 2.5], [2.5, 0]]
    assert Graph(frame[:0], source="x", target="y", weight="calls").n_nodes == 0


def test_polars():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"src": ["b", "a"], "dst": ["c", "b"], "weight": [2, 3]})
    for data in (frame, frame.lazy(), frame.cast({"src": polars.Categorical})):
        assert dense(data) == [[0, 3, 0], [3, 0, 2], [0, 2, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([("a", "b", -np.inf)], r"edge \('a', 'b'\): the weight is infinite"),
        ([("a", "b", "x")], "the weight 'x' is not a number"),
        ([("a", "b", 1e308), ("a", "b", 1e308)], "add up to more"),
        ([("a", None)], "edge 0 .* a node is missing"),
        ([("a", "b"), "cd"], "edge 1 is 'cd'"),
        ([([1], [2])], "hashable"),
        ([[0, 1], [1, 0]], "a matrix or edges"),
        (np.array([[0, np.nan], [1, 0]]), r"edge \(0, 1\): .*NaN"),
        (sp.csr_array([[0, 1], [np.inf, 0]]), r"edge \(1, 0\): the weight is infinite"),
        (np.eye(2) * 1j, "complex"),
        (np.ones((5, 2)), "must be square"),
        (sp.coo_array(([1], ([0], [1])), shape=(10**12, 10**12)), "the limit is"),
        (sp.coo_array(([1], ([0], [1])), shape=(10**9, 10**9)), "nodes without edges"),
        (pd.DataFrame({"u": [1, 2], "v": [2, None]}, index=[7, 8]), "row 8: .* 'v' is missing"),
        (pd.DataFrame({"u": [1], "v": [2], "weight": [np.nan]}), "row 0: .*NaN"),
        (pd.DataFrame({"u": [1], "v": ["1"]}), "both the number 1 and the text"),
        (pd.DataFrame({"u": [1]}), "two columns"),
        (42, "cannot make a graph"),
    ],
)
def test_bad_input_is_named(data, message):
    with pytest.raises(CoterieError, match=message):
        Graph(data)


@pytest.mark.parametrize(
    ("source", "target", "nodes"),
    [([0], [2], 2), ([-1], [0], 2), ([0.5], [1], 2), ([0], [0, 1], 2), ([0], [1], ["a", "a"])],
)
def test_from_edges_checks_its_positions(source, target, nodes):
    with pytest.raises(CoterieError):
        Graph.from_edges(source, target, nodes=nodes)


def test_empty_graphs():
    for data in ([], nx.Graph(), igraph.Graph(), np.zeros((0, 0))):
        assert Graph(data).adjacency.shape == (0, 0)
    assert repr(Graph(nx.empty_graph(3))) == "<Graph: 3 nodes, 0 edges>"


def test_a_graph_is_immutable_and_picklable():
    names = np.array([5, 6, 7])
    graph = Graph.from_edges([0, 1, 1], [1, 2, 1], [2.0, 3.0, 4.0], nodes=names)
    before = arrays(graph)
    names[0] = graph.adjacency.data[:] = graph.adjacency.indices[:] = 0
    with pytest.raises(AttributeError):
        graph.n_nodes = 1
    assert as_graph(graph) is graph
    for copy in (graph, pickle.loads(pickle.dumps(graph))):
        assert arrays(copy) == before
        assert not copy.nodes.flags.writeable
        assert (copy.indptr.dtype, copy.indices.dtype) == (np.int64, np.int32)
        for array in (copy.indptr, copy.indices, copy.weights, copy.loops, copy.strengths):
            assert array.flags.writeable and array.flags.c_contiguous
