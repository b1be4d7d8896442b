"""`cluster_correlations`, its reader and its command, and `detect` on the same matrices."""

import io

import numpy as np
import pandas as pd
import pytest

import coterie as ct
from coterie.cli import run
from coterie.io.tables.series import read_series


def series(sizes, samples=300, own=0.8, common=1.0, seed=0):
    random, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = random.normal(size=(samples, truth.size))
    values += own * random.normal(size=(samples, len(sizes)))[:, truth]
    values += common * random.normal(size=(samples, 1)) * random.uniform(0.7, 1.3, truth.size)
    return values, truth


def with_gaps(values, seed=0):
    """A tenth is missing at random, and a third of the series start late."""
    gappy = np.where(np.random.default_rng(seed).random(values.shape) < 0.1, np.nan, values)
    gappy[: 2 * len(values) // 3, ::3] = np.nan
    return gappy


def each_way(values):
    matrix = np.corrcoef(values.T)
    yield ct.cluster_correlations(values)
    yield ct.cluster_correlations(with_gaps(values))
    yield ct.cluster_correlations(100 + values.cumsum(axis=0))
    yield ct.cluster_correlations(matrix, n_samples=len(values))
    yield ct.cluster_correlations(np.cov(values.T * np.arange(1, len(matrix) + 1)[:, None]))
    yield ct.cluster_correlations(np.tril(matrix))
    for given in matrix, np.maximum(matrix, 0), np.maximum(matrix, 0) - np.eye(len(matrix)):
        yield ct.detect(given)


@pytest.mark.parametrize("common", [0, 1])
@pytest.mark.parametrize(("n", "samples"), [(15, 200), (100, 400), (150, 60)])
def test_independent_series_are_one_group(n, samples, common):
    for result in each_way(series([n], samples, own=0, common=common)[0]):
        assert (result.n_communities, result.has_structure, result.null) == (1, False, "geometric")


@pytest.mark.parametrize("common", [0, 1])
@pytest.mark.parametrize("sizes", [[6, 6], [15, 30, 45], [8] * 10])
def test_groups_are_found_under_a_common_mode(sizes, common):
    values, truth = series(sizes, 900, common=common)
    for result in each_way(values):
        assert ct.metrics.ami(result.labels, truth) > 0.95 and result.evidence > 5


def test_groups_that_move_against_each_other():
    values, _ = series([40], own=1, common=0)
    signs = np.where(np.arange(40) < 15, -1, 1)
    assert ct.cluster_correlations(values * signs).sizes.tolist() == [25, 15]


@pytest.mark.parametrize(("name", "floor"), [("sp500-corr", 0.66), ("fin-ynet-2008", 0.52)])
def test_sectors(shared, name, floor):
    folder = shared / "data" / "kinds" / "signed"
    truth = pd.read_csv(folder / f"{name}.labels.csv.gz", index_col="node")["label"].to_dict()
    for method in ct.cluster_correlations, ct.detect:
        assert ct.metrics.ami(method(folder / f"{name}.edges.csv.gz"), truth) >= floor


@pytest.mark.parametrize("k", [2, 3, 5, 30])
def test_k(k):
    values, truth = series([20, 20, 20])
    for result in ct.cluster_correlations(values, k=k), ct.detect(np.corrcoef(values.T), k=k):
        assert result.n_communities == k
        assert len(set(zip(result.labels, truth, strict=True))) == max(k, 3)


def test_a_frame_names_its_series_and_a_constant_one_stands_alone():
    frame = pd.DataFrame(series([5, 5])[0], columns=list("abcdefghij")).assign(flat=1.0)
    dated = frame.set_index(pd.date_range("2020", periods=len(frame), name="when")).reset_index()
    pairs = frame.corr().stack().reset_index()
    for table in frame, dated, frame.corr():
        result = ct.cluster_correlations(table)
        assert result.communities() == [set("abcde"), set("fghij"), {"flat"}]
        assert "'flat'" in result.summary()
    assert ct.cluster_correlations(pairs).communities() == [set("abcde"), set("fghij")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones(5), "a column each"),
        (ct.generators.erdos_renyi(0, 0.0), "no series"),
        (np.arange(8.0).reshape(2, 4), "2 samples"),
        ([[1, np.inf], [2, 3], [4, 5]], "infinite"),
        ([[0, 5, 3], [5, 0, 4], [3, 4, 0]], "neither correlations"),
        ([[1, 0.5, 0.1], [0.2, 1, 0.1], [0.1, 0.1, 1]], "not symmetric"),
        (pd.DataFrame({"a": [1.0, 2, 3], "b": ["1.5", "2", "oops"]}), "'b'"),
        (pd.DataFrame(np.eye(4, 2), columns=["a", "a"]), "two series"),
    ],
)
def test_bad_input_is_explained(data, message):
    with pytest.raises(ct.CoterieError, match=message):
        ct.cluster_correlations(data)


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,-2\n,4\n7,8\n",
        "Date,a,b\n2020-01-01,1.5,-2\n2020-01-02,NA,4\n2020-01-03,7,8\n",
        "\ufeffJahr;a;b\r\n2001;1,5;-2\r\n2002;;4\r\n2003;7;8\r\n",
        "a,Date,b,Remarks\n1.5,2020-01-01,-2,ok\n,2020-01-02,4,\n7,2020-01-03,8,late\nSource: us\n",
        ",a,b\n0,1.5,-2\n1,NaN,4\n2,7,8\n",
        '"a" "b"\n"1" 1.5 -2\n"2" NA 4\n"3" 7 8\n',
    ],
)
def test_tables_as_people_save_them(text):
    names, values, _ = read_series(io.StringIO(text))
    assert names.tolist() == ["a", "b"]
    assert np.array_equal(values, [[1.5, -2], [np.nan, 4], [7, 8]], equal_nan=True)


def test_a_bad_cell_is_named():
    with pytest.raises(ct.CoterieError, match="line 3, column b: 'oops'"):
        read_series(io.StringIO("a,b\n1.5,2\n3.5,oops\n5.5,6\n"))


def test_parquet_is_known_by_its_content_and_damage_is_named():
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": [3.5, 4.5]}, ["Monday", "Tuesday"])
    assert read_series(io.BytesIO(frame.to_parquet())).names.tolist() == ["a", "b"]
    with pytest.raises(ct.CoterieError, match="damaged"):
        read_series(io.BytesIO(frame.to_parquet()[:-20]))


def test_the_command(tmp_path, capsys):
    frame = pd.DataFrame(with_gaps(series([5, 4], 900)[0]), columns=list("abcdefghi"))
    frame.to_csv(tmp_path / "series.csv")
    frame.to_parquet(tmp_path / "series.parquet")
    frame.corr().round(3).iloc[::-1].to_csv(tmp_path / "matrix.csv")
    for name in "series.csv", "series.parquet", "matrix.csv":
        assert run(["correlations", str(tmp_path / name)]) == 0
        rows = capsys.readouterr().out.split()
        assert rows == ["node,community", *(f"{n},{int(n > 'e')}" for n in "abcdefghi")]


@pytest.mark.parametrize("days", [pd.date_range("2020", periods=50), range(50)])
def test_a_long_table_of_returns_is_not_taken_for_pairs(days):
    wide = pd.DataFrame(series([5, 5], 50)[0] / 100, days, list("abcdefghij"))
    long = wide.stack().rename_axis(["date", "ticker"]).rename("change").reset_index()
    for data in long, io.StringIO(long.to_csv(index=False)):
        with pytest.raises(ct.CoterieError, match="pivot"):
            ct.cluster_correlations(data)


def pairs_of(values, missing=0.0):
    matrix = np.corrcoef(values.T)
    source, target = np.triu_indices(len(matrix), 1)
    pairs = pd.DataFrame({"source": source, "target": target, "weight": matrix[source, target]})
    return pairs.sample(frac=1 - missing, random_state=0)


@pytest.mark.parametrize("method", [ct.detect, ct.cluster_correlations])
@pytest.mark.parametrize(("sizes", "common"), [([20] * 3, 3), ([6] * 3, 1), ([15] * 8, 0)])
def test_a_few_missing_pairs_change_little(method, sizes, common):
    values, truth = series(sizes, own=1.5, common=common)
    whole = method(pairs_of(values))
    for missing in 0.01, 0.05:
        result = method(pairs_of(values, missing))
        assert result.null == "geometric" and ct.metrics.nmi(result, truth) == pytest.approx(1)
        assert result.evidence == pytest.approx(whole.evidence, rel=0.15)


@pytest.mark.parametrize("common", [0, 1, 3])
@pytest.mark.parametrize("missing", [0.01, 0.05, 0.2])
def test_noise_with_missing_pairs_is_not_divided(common, missing):
    result = ct.detect(pairs_of(series([80], own=0, common=common)[0], missing))
    assert (result.null, result.n_communities) == ("geometric", 1)
