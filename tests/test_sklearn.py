import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import coterie as ct
from coterie.interop.sklearn import GraphClustering, PointClustering


@pytest.mark.parametrize("estimator", [PointClustering(), GraphClustering()], ids=repr)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


def test_points_in_a_pipeline():
    points, truth = make_moons(400, noise=0.05, random_state=0)
    labels = make_pipeline(StandardScaler(), PointClustering(2, n_jobs=-2)).fit_predict(points)
    assert adjusted_rand_score(truth, labels) == 1


@pytest.mark.parametrize("options", [{}, {"n_clusters": 3}, {"resolution": 1}])
def test_dense_and_sparse_affinities(options):
    points, truth = make_blobs(60, n_features=20, random_state=1)
    neighbours = KNeighborsTransformer(mode="connectivity", n_neighbors=12)
    labels = make_pipeline(neighbours, GraphClustering(**options)).fit_predict(points)
    assert adjusted_rand_score(truth, labels) == 1
    affinities = rbf_kernel(points, gamma=0.01)
    assert adjusted_rand_score(truth, GraphClustering(**options).fit_predict(affinities)) == 1
    assert np.all(affinities.diagonal() == 1)


def test_bad_input():
    with pytest.raises(ct.CoterieError, match="PointClustering"):
        GraphClustering().fit(np.ones((5, 2)))
    with pytest.raises(ct.CoterieError, match="not both"):
        GraphClustering(2, resolution=1).fit(np.ones((5, 5)))
