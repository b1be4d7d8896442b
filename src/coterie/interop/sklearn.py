"""scikit-learn estimators, for points and for precomputed affinities."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.methods.detect import detect
from coterie.methods.modularity import maximize_modularity
from coterie.methods.points import cluster_points
from coterie.methods.spectral import spectral
from coterie.results.partition import Partition
from coterie.runtime.options import check_whole
from coterie.runtime.threads import usable_cores

try:
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.utils.validation import check_non_negative, check_random_state, validate_data
except ImportError as error:
    raise ImportError("the estimators need scikit-learn: pip install scikit-learn") from error


class _Estimator(BaseEstimator):
    n_clusters: int | None
    random_state: Any
    n_jobs: int | None

    def _k(self) -> int | None:
        return None if self.n_clusters is None else check_whole("n_clusters", self.n_clusters, 1)

    def _run_options(self) -> dict[str, Any]:
        seed, threads = self.random_state, self.n_jobs
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        if threads is not None and threads < 0:
            threads = max(usable_cores() + 1 + threads, 1)
        return {"seed": seed, "threads": threads}

    def _keep(self, result: Partition) -> Self:
        self.result_ = result
        self.labels_ = result.labels.copy()
        self.n_clusters_ = result.n_communities
        return self


class PointClustering(ClusterMixin, _Estimator):
    """Cluster points of any shape with `cluster_points`.

    Parameters
    ----------
    n_clusters
        The number of clusters. By default it is estimated.
    n_neighbors
        How many of its nearest each point is linked to; by default, up to 15.
    random_state, n_jobs
        As in scikit-learn, but by default the seed is fixed and every core is used.

    Attributes
    ----------
    labels_, n_clusters_, result_
        Each sample's cluster, the number of clusters, and the whole `Partition`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of ``X``.

        Parameters
        ----------
        X
            An array with a row for each point.
        y
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        points = validate_data(self, X, dtype=np.float64, ensure_min_samples=self._k() or 1)
        neighbors = self.n_neighbors
        neighbors = None if neighbors is None else check_whole("n_neighbors", neighbors, 1)
        options = self._run_options()
        return self._keep(cluster_points(points, self._k(), neighbors=neighbors, **options))


# Not a ClusterMixin: scikit-learn takes those to accept coordinates, whatever their tags say.
class GraphClustering(_Estimator):
    """Find communities in a square matrix of affinities, dense or sparse, by default with `detect`.

    Larger entries mean closer samples, zero means no link, and the diagonal is ignored.

    Parameters
    ----------
    n_clusters
        If given, `spectral` finds so many clusters. Small components stand apart, beyond those.
    resolution
        If given, `maximize_modularity` runs at this resolution.
    random_state, n_jobs
        As in scikit-learn, but by default the seed is fixed and every core is used.

    Attributes
    ----------
    labels_, n_clusters_, result_
        Each sample's cluster, the number of clusters, and the whole `Partition`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        resolution: float | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.resolution = resolution
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the samples whose affinities are ``X``.

        Parameters
        ----------
        X
            A square matrix of similarities, dense or sparse.
        y
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        k = self._k()
        if k is not None and self.resolution is not None:
            raise CoterieError("give n_clusters or resolution, not both")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=k or 1)
        check_non_negative(X, type(self).__name__)
        if X.shape[0] != X.shape[1]:
            raise CoterieError(
                f"affinities must be a square matrix, not of shape {X.shape}: "
                "for coordinates, use PointClustering"
            )
        graph, options = Graph(csr_array(X) - diags_array(X.diagonal())), self._run_options()
        if k is not None:
            return self._keep(spectral(graph, k, **options))
        if self.resolution is not None:
            return self._keep(maximize_modularity(graph, resolution=self.resolution, **options))
        return self._keep(detect(graph, **options))

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return each sample's cluster.

        Parameters
        ----------
        X, y
            As in `fit`.

        Returns
        -------
        numpy.ndarray
            The ``labels_``.
        """
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
