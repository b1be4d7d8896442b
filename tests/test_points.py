"""`cluster_points`, its reader and its command."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.datasets import load_digits, make_blobs, make_circles, make_moons

import coterie as ct
from coterie.cli import run
from coterie.geometry.linkage import single_linkage
from coterie.geometry.neighbours import nearest
from coterie.io.tables.points import read_points
from coterie.runtime.context import Context
from coterie.runtime.threads import ThreadPool

SHAPES = {
    "moons": make_moons(1500, noise=0.08, random_state=7),
    "rings": make_circles(1500, noise=0.06, factor=0.5, random_state=7),
    "wide": make_blobs(1500, 60, centers=5, cluster_std=5, random_state=7),
    "uneven": make_blobs([2000, 100, 40], centers=[[0, 0], [20, 0], [0, 20]], random_state=7),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("given_k", [True, False])
def test_shapes(shape, given_k):
    points, truth = SHAPES[shape]
    result = ct.cluster_points(points, truth.max() + 1 if given_k else None)
    assert ct.metrics.nmi(result, truth) >= 0.98
    assert result.embedding.shape == (len(points), truth.max() + 1)


def test_groups_that_touch_are_counted():
    for (points, truth), floor in (
        (load_digits(return_X_y=True), 0.8),
        (make_blobs(1500, 50, centers=8, cluster_std=9, random_state=1), 0.95),
    ):
        assert ct.metrics.nmi(ct.cluster_points(points), truth) > floor


@pytest.mark.parametrize("shape", [(600, 2), (1000, 3), (1000, 10), (1000, 50)])
def test_a_featureless_cloud_is_one_cluster(shape):
    random = np.random.default_rng(0)
    assert ct.cluster_points(random.random(shape)).k == 1
    assert ct.cluster_points(random.normal(size=shape)).k == 1


@pytest.mark.parametrize("seed", range(8))
def test_a_chance_hole_does_not_part_a_small_moon(seed):
    points, truth = make_moons(300, noise=0.08, random_state=seed)
    assert ct.metrics.nmi(ct.cluster_points(points), truth) > 0.95


def test_copies_order_units_and_threads_change_nothing():
    points = SHAPES["moons"][0]
    labels = ct.cluster_points(points, 2, threads=1).labels
    for other in (
        ct.cluster_points(points, 2, threads=3).labels,
        ct.cluster_points(points.repeat(15, axis=0), 2).labels[::15],
        ct.cluster_points(points[::-1], 2).labels[::-1],
        ct.cluster_points(points * 1e200, 2).labels,
        ct.cluster_points(points + 1e7, 2).labels,
    ):
        assert ct.metrics.nmi(other, labels) == pytest.approx(1)


@pytest.mark.parametrize("dimensions", [2, 30])
@pytest.mark.parametrize("k", [None, 2])
def test_copies_that_differ_by_rounding_are_copies(dimensions, k):
    random = np.random.default_rng(0)
    points, truth = make_blobs(600, dimensions, centers=2, random_state=1)
    for counts in np.append(80, np.ones(599, int)), np.full(600, 2), np.full(600, 20):
        copies = points.repeat(counts, axis=0)
        result = ct.cluster_points(copies + 1e-7 * random.normal(size=copies.shape), k)
        assert ct.metrics.nmi(result, truth.repeat(counts)) == pytest.approx(1)


def test_a_few_values_that_repeat_are_the_clusters():
    assert ct.cluster_points(np.arange(10).repeat(30)).sizes.tolist() == [30] * 10


def test_the_verdict_is_that_of_detect():
    one = ct.cluster_points(np.random.default_rng(0).normal(size=(800, 5)))
    assert (one.null, one.has_structure, one.levels[0].n_communities > 5) == (
        "geometric",
        False,
        True,
    )
    assert ct.cluster_points(SHAPES["wide"][0]).evidence > 20


def test_the_nearest_clumps_join_when_k_is_small():
    points, truth = make_blobs(400, centers=[[0, 0], [20, 0], [90, 0], [110, 0]], random_state=0)
    assert ct.metrics.nmi(ct.cluster_points(points, 2), truth // 2) == pytest.approx(1)


@pytest.mark.parametrize("k", [1, 2, 9, 69])
@pytest.mark.parametrize("dimensions", [1, 2, 15])
def test_clumps_join_by_single_linkage(k, dimensions):
    points, clumps = make_blobs(210, dimensions, centers=70, cluster_std=0.01, random_state=k)
    order = clumps.argsort()
    gaps = cdist(points[order], points[order]).reshape(70, 3, 70, 3).min(axis=(1, 3))
    expected = cut_tree(linkage(squareform(gaps), "single"), k)[:, 0]
    assert (
        ct.metrics.nmi(single_linkage(points, clumps, k, Context(ThreadPool(1), 0)), expected) == 1
    )


def test_equal_gaps_still_leave_k_groups():
    points = np.indices((9, 9), float).reshape(2, -1).T
    assert np.unique(single_linkage(points, np.arange(81), 7, Context(ThreadPool(1), 0))).size == 7


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("dimensions", [2, 30])
def test_neighbours_are_exact(dimensions, threads):
    points = np.random.default_rng(0).normal(size=(1300, dimensions))
    found = nearest(points, points, 6, Context(ThreadPool(threads), 0))[1]
    assert np.array_equal(found, cdist(points, points).argsort(axis=1)[:, :6])


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 2)), min_size=1), st.integers(0, 40))
def test_any_points_get_exactly_k_clusters(points, k):
    k = min(k, len(set(points))) or None
    result = ct.cluster_points(points, k)
    assert result.n_communities == (k or result.k)
    assert len(set(zip(points, result.labels, strict=True))) == len(set(points))
    assert np.isfinite(result.embedding).all()


def test_a_frame_names_its_points():
    frame = pd.DataFrame({"x": [0, 1, 50, 51, 52]}, index=list("abcde"))
    assert ct.cluster_points(frame, 2).communities() == [set("cde"), set("ab")]


@pytest.mark.parametrize("points", [[], [[1, np.nan]], [[1, 2], [3]], [["a"]], np.ones((2, 2, 2))])
def test_bad_points_are_refused(points):
    with pytest.raises(ct.CoterieError, match="points"):
        ct.cluster_points(points)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n3,4.25\n7,8\n",
        "\ufeffx;y\r\n1,5;-2\r\n3;4,25\r\n\r\n7;8\r\n",
        "Survey\n\nid,x,y,label\n11,1.5,-2,0\n12,3,4.25,0\n13,7,8,1\n",
        "# x y\n1.5  -2\n3 4.25\n7 8\n",
        ",0,1\n0,1.5,-2\n1,3,4.25\n2,7,8\n",
        '"x" "y"\n"1" 1.5 -2\n"2" 3 4.25\n"3" 7 8\n',
    ],
)
def test_tables_as_people_save_them(text):
    assert read_points(io.StringIO(text)).coordinates.tolist() == [[1.5, -2], [3, 4.25], [7, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,\n5,6\n", "line 3, column y"),
        ("x,y\n1,2\n3,nan\n5,6\n", "line 3, column y"),
        ("0,1\n.5,2\n3,4\n", "--header"),
        ("0,.5\n1,2\n2,4\n", "--id"),
        ("height;weight\n1;2.500\n3;4.250\n", "column weight: the coordinate"),
        ("", "no points"),
        ("name,x\na,1\nb,2\nTotal,3\n", "summary"),
    ],
)
def test_a_bad_table_is_explained(text, message):
    with pytest.raises(ct.CoterieError, match=message):
        read_points(io.StringIO(text))


def test_the_command(tmp_path, capsys):
    (table := tmp_path / "t.csv").write_text("name,x\na,0\nb,1\nc,50\nd,51\ne,52\n")
    assert run(["points", str(table), "-k", "2"]) == 0
    assert capsys.readouterr().out == "node,community\na,1\nb,1\nc,0\nd,0\ne,0\n"


@pytest.mark.parametrize("n", [200, 3000])
@pytest.mark.parametrize("shape", ["uniform", "normal", "exponential"])
def test_one_column_is_cut_only_at_its_dips(shape, n):
    for seed in range(5):
        values = getattr(np.random.default_rng(seed), shape)(size=(n, 1))
        assert ct.cluster_points(values).k == 1
    groups = np.arange(n) % 3
    values = np.random.default_rng(0).normal(size=n) + 6 * groups
    assert ct.metrics.ami(ct.cluster_points(np.column_stack([values, np.ones(n)])), groups) > 0.95
