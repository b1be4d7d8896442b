from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph

import coterie as ct

NUMBERS = {"source": [3, 1, 2], "target": [1, 2, 4], "weight": [2, 3, 5]}
TEXTS = {"source": ["NA", "007", "7"], "target": ["007", "7", "é"], "weight": [2, 3, 5]}
ENDS = ("source", "target")
DICTIONARY = pa.dictionary(pa.int8(), pa.string())


def in_pandas(data, kind, columns):
    return pd.DataFrame(data).astype(dict.fromkeys(columns, kind))


def in_polars(data, kind, columns):
    return pl.DataFrame(data).cast(dict.fromkeys(columns, kind))


def in_lazy_polars(data, kind, columns):
    return in_polars(data, kind, columns).lazy()


def in_arrow(data, kind, columns):
    table = pa.table({k: pa.array(v, kind if k in columns else None) for k, v in data.items()})
    return pa.concat_tables([table[:1], table[1:]])


def cases(pandas, polars, arrow):
    kinds = {in_pandas: pandas, in_polars: polars, in_lazy_polars: polars[:1], in_arrow: arrow}
    pairs = [(make, kind) for make in kinds for kind in kinds[make]]
    return pytest.mark.parametrize(("make", "kind"), pairs)


text_types = cases(
    [
        *(object, "category", "string[python]", "string[pyarrow]"),
        *map(pd.ArrowDtype, (pa.string(), pa.large_string(), DICTIONARY)),
    ],
    [pl.String, pl.Categorical, pl.Enum(["é", "unused", "7", "007", "NA"])],
    [pa.string(), pa.large_string(), pa.string_view(), DICTIONARY],
)
number_types = cases(
    [object, "category", "Int8", "UInt64", "Float32", "float64", "int32[pyarrow]", "Sparse[float]"],
    [pl.UInt8, pl.Int64, pl.Float32, pl.Decimal(9, 0), pl.Int128],
    [pa.int16(), pa.uint64(), pa.float32(), pa.decimal128(9)],
)


def assert_reads_as(frame, data):
    graph, expected = ct.Graph(frame), ct.Graph(list(zip(*data.values(), strict=True)))
    assert graph.nodes.tolist() == expected.nodes.tolist()
    assert np.array_equal(graph.adjacency.toarray(), expected.adjacency.toarray())


@text_types
def test_text_nodes(make, kind):
    for columns in (ENDS, ENDS[:1]):
        assert_reads_as(make(TEXTS, kind, columns), TEXTS)
    with pytest.raises(ct.CoterieError, match=r"row 1.*'target' is missing"):
        ct.Graph(make(TEXTS | {"target": ["7", None, "é"]}, kind, ENDS))


@number_types
def test_numbers(make, kind):
    for columns in (ENDS, ENDS[:1], ["weight"]):
        assert_reads_as(make(NUMBERS, kind, columns), NUMBERS)
    for column in ("source", "weight"):
        with pytest.raises(ct.CoterieError, match=r"row 1.*missing"):
            ct.Graph(make(NUMBERS | {column: [1, None, 2]}, kind, [column]))


def test_other_columns_of_any_type_are_left_alone():
    extra = {"price": [Decimal(1)] * 3, "tags": [[1], [], None]}
    for make in (pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch):
        assert_reads_as(make(NUMBERS | extra), NUMBERS)
    frame = pl.DataFrame(NUMBERS).with_columns(pl.Series("thing", [object()] * 3, dtype=pl.Object))
    assert_reads_as(frame, NUMBERS)


def test_polars_objects_are_names():
    data = {"source": [(0, 1), (0, 2)], "target": [tuple(range(0, 3, 2)), (0, 3)]}
    frame = pl.DataFrame([pl.Series(k, v, dtype=pl.Object) for k, v in data.items()])
    assert_reads_as(frame, data)


def test_a_null_inside_a_dictionary_is_missing():
    source = pa.DictionaryArray.from_arrays([0, 1, 0], ["a", None])
    with pytest.raises(ct.CoterieError, match=r"row 1.*missing"):
        ct.Graph(pa.table(TEXTS | {"source": source}))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_no_rows(make):
    assert ct.Graph(make(TEXTS)[:0]).n_nodes == 0


def test_anndata_recipe():
    anndata = pytest.importorskip("anndata")
    cells, truth = make_blobs(150, n_features=30, random_state=0)
    links = kneighbors_graph(cells, 15).astype(np.float32)
    whole = anndata.AnnData(cells, obsp={"connectivities": links.maximum(links.T)})
    for adata, types in ((whole, truth), (whole[truth > 0].copy(), truth[truth > 0])):
        result = ct.detect(adata.obsp["connectivities"])
        adata.obs["community"] = pd.Categorical(result.labels.astype(str))
        assert ct.metrics.ari(adata.obs["community"].cat.codes.to_numpy(), types) == 1
    assert ct.Graph(whole[truth > 0].obsp["connectivities"]).n_nodes == 100
