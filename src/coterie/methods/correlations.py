"""Groups of series that move together."""

from typing import Any

import numpy as np

from coterie.controls.limits import Limits
from coterie.errors import CoterieError
from coterie.geometry import matrices
from coterie.geometry.correlations import FactorSpace
from coterie.geometry.recognition import CORRELATIONS, Geometry
from coterie.geometry.series import check_count, correlations_of
from coterie.graph.graph import Graph, as_graph
from coterie.io.edges import Edges
from coterie.io.tables.series import Series, as_series
from coterie.methods.clouds import find_clouds
from coterie.results.clouds import CloudDetection
from coterie.results.detection import Detection
from coterie.runtime.context import running
from coterie.runtime.options import check_whole
from coterie.runtime.progress import Report


def cluster_correlations(
    matrix: Any,
    n_samples: int | None = None,
    *,
    k: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Detection:
    """Group series by their correlations, with the common mode and the noise taken out.

    Only eigenvectors that stand out of the noise are kept, so independent series are one group,
    with or without a factor that all share. Time is O(n * n * n) for n series, and memory O(n * n).

    Parameters
    ----------
    matrix
        A correlation or covariance matrix, or a table with a column for each series and NaN for
        gaps: an array, a data frame or a path. Pairs with their correlations do too, as a table or
        a `Graph`.
    n_samples
        How many samples a matrix was computed from. The noise is measured either way, and this
        only sets how narrow it can be.
    k
        An exact number of groups.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Detection
        Its nodes are the series, and its graph holds their correlations.

    References
    ----------
    MacMahon and Garlaschelli (2015), "Community detection for correlation matrices".

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> market, sectors = random.normal(size=(500, 1)), random.normal(size=(500, 3))
    >>> returns = market + sectors.repeat(10, axis=1) + random.normal(size=(500, 30))
    >>> cluster_correlations(returns).sizes.tolist()
    [10, 10, 10]
    """
    n_samples = None if n_samples is None else check_whole("n_samples", n_samples, 3)
    seed = check_whole("seed", seed)
    series = matrix if isinstance(matrix, Graph) else as_series(matrix)
    if not isinstance(series, Series):
        pairs = as_graph(series)
        if pairs.is_two_mode or pairs.second_column is not None:
            raise CoterieError(
                "the first two columns name different things, so this is no list of correlated "
                "pairs. If each row is one value of a series, give each series a column, as with "
                "frame.pivot(index='date', columns='name', values='value')"
            )
        check_count(pairs.n_nodes)
        series = Series(pairs.nodes, matrices.dense(pairs) + np.diag(pairs.loops), pairs.notes)
    with running("grouping series", seed, threads, progress) as context:
        values, n_rows, notes = correlations_of(series)
        source, target = np.nonzero(np.triu(values, 1))
        graph = Graph(Edges(series.names, source, target, values[source, target], notes))
        limits, space = Limits.of(graph, k), FactorSpace(values, n_samples or n_rows, context)
        found = find_clouds(space, Geometry(CORRELATIONS, "correlations"), limits, context)
    options = {"n_samples": n_samples, **limits.options()}
    return CloudDetection(graph, found, options, seed, method="correlations")
