"""AnnData in and out, with Scanpy itself."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

import coterie as ct

anndata = pytest.importorskip("anndata")
sc = pytest.importorskip("scanpy")


@pytest.fixture(scope="module")
def cells():
    points, truth = make_blobs([300, 200, 100], 12, cluster_std=3, random_state=0)
    adata = anndata.AnnData(points.astype(np.float32), obs={"type": truth}, obsm={"X_pca": points})
    adata.obs_names = [f"cell{number}" for number in range(600, 0, -1)]
    sc.pp.neighbors(adata)
    return adata


def test_labels_come_in_the_order_of_the_cells(cells):
    for adata in cells, cells[np.arange(600) % 4 > 0], cells[cells.obs["type"] > 0]:
        result = ct.detect(adata)
        assert result.nodes.tolist() == adata.obs_names.tolist() and result.null == "geometric"
        assert ct.metrics.ami(result.labels, adata.obs["type"].to_numpy()) > 0.98
        assert ct.detect(adata.obsp["connectivities"]).null == "geometric"


def test_scanpys_distances_are_not_taken_for_closeness(cells):
    assert np.array_equal(ct.detect(cells.obsp["distances"]).labels, ct.detect(cells).labels)


def test_one_call_leaves_a_column_that_scanpy_plots_and_saves(cells, tmp_path):
    pytest.importorskip("matplotlib").use("agg")
    adata = cells.copy()
    for k in None, 12:
        result = ct.label_cells(adata, k=k)
        column = adata.obs["coterie"]
        assert column.cat.categories.tolist() == [str(label) for label in range(k or 3)]
        assert column.astype(int).tolist() == result.labels.tolist()
        sc.pl.embedding(adata, "pca", color=["coterie", "coterie_confidence"], show=False)
        assert len(adata.uns["coterie_colors"]) == (k or 3)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    assert anndata.read_h5ad(tmp_path / "cells.h5ad").uns["coterie"]["has_structure"]


def test_another_neighbour_graph_or_none(cells):
    adata = anndata.AnnData(cells.X)
    with pytest.raises(ct.CoterieError, match=r"scanpy\.pp\.neighbors"):
        ct.detect(adata)
    sc.pp.neighbors(adata, 30, key_added="wide")
    assert ct.label_cells(adata, "groups", neighbors_key="wide").n_communities == 3
    assert adata.obs["groups"].dtype == "category"
