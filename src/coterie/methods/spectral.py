"""k-way normalised spectral clustering (Ouyang 2015, section 3.2)."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from coterie.graph.graph import Graph, as_plain_graph
from coterie.multilevel.leiden import form_level
from coterie.results.partition import Partition
from coterie.runtime.context import running
from coterie.runtime.options import check_enough_nodes, check_switch, check_whole
from coterie.runtime.progress import Report
from coterie.spectra.embedding import Piece, divide
from coterie.spectra.laplacian import Components

_HEAVY_TAIL = 4  # The mean square over the squared mean; exponential weights have 2.


class SpectralPartition(Partition):
    """A `Partition` with the embedding that it was found in.

    Attributes
    ----------
    k
        The number of communities, given or estimated, without the small components.
    """

    k: int
    _pieces: list[Piece]
    _embedded: np.ndarray

    def __init__(
        self,
        graph: Graph,
        groups: np.ndarray,
        method: str,
        options: Mapping[str, Any],
        seed: int,
        pieces: list[Piece],
        embedded: np.ndarray,
    ) -> None:
        super().__init__(graph, groups, method, options, seed)
        k = int(np.count_nonzero(np.bincount(self.labels[embedded])))
        self.__dict__.update(k=k, _pieces=pieces, _embedded=embedded)

    @cached_property
    def embedding(self) -> np.ndarray:
        """A unit row of k eigenvector entries for each node; zeros in a small component."""
        embedding = np.zeros((self.labels.size, self.k))
        whole, column = self._embedded.copy(), 0
        for nodes, rows, _ in self._pieces:
            embedding[nodes, column : column + rows.shape[1]] = rows
            whole[nodes] = False
            column += rows.shape[1]
        embedding[whole, column + np.unique(self.labels[whole], return_inverse=True)[1]] = 1
        embedding.flags.writeable = False
        return embedding

    @property
    def notes(self) -> tuple[str, ...]:
        """How the input was read, and why there are more communities than k asked for."""
        return (*super().notes, *self._excess())

    def _excess(self) -> list[str]:
        asked = self.options["k"]
        if asked is None or self.k <= asked:
            return []
        return [
            f"k is {asked:,}, but the graph has {self.k:,} large components, and no community "
            "joins two: each is a community. To divide the largest alone, use "
            "graph.largest_component() (--largest-component)."
        ]

    def _findings(self) -> dict[str, Any]:
        return {"k": self.k, "k_estimated": self.options["k"] is None}


def spectral(
    graph: Any,
    k: int | None = None,
    *,
    regularize: bool | str = "auto",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> SpectralPartition:
    """Divide a graph into k communities by the eigenvectors of its normalised Laplacian.

    Each node's entries in the first k eigenvectors are scaled to length 1, and k-means groups them.
    Components never share a community, and small ones stand apart without counting towards k.
    Where the large ones outnumber k, each is a community, and a warning and a note say so.

    A step of the solver takes O(edges * k + n * k * k) time, and memory is O(edges + n * k). The
    steps depend on the gaps between the eigenvalues, and are capped. An estimate of k costs as
    much as a k of up to 64.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    k
        The number of communities. By default, the place of a gap in the eigenvalues.
    regularize
        True adds the mean degree to each degree, which keeps the vectors off dangling trees.
        False is the published method. ``"auto"`` chooses for the graph, and puts heavy-tailed
        weights on a log scale.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    SpectralPartition
        The communities, with the ``embedding`` that they were found in.

    References
    ----------
    Ng, Jordan and Weiss (2001). On spectral clustering: analysis and an algorithm. Advances in
    Neural Information Processing Systems 14, 849.

    Qin and Rohe (2013). Regularized spectral clustering under the degree-corrected stochastic
    blockmodel. Advances in Neural Information Processing Systems 26, 3120.

    Ouyang (2015). Social Network Community Detection. PhD thesis, University of Connecticut,
    section 3.2.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> spectral(ring_of_cliques(6, 8).graph).embedding.shape
    (48, 6)
    """
    k = None if k is None else check_whole("k", k, 1)
    regularize = check_switch("regularize", regularize)
    options = {"k": k, "regularize": regularize}
    seed = check_whole("seed", seed)
    graph = as_plain_graph(graph, "spectral", threads=threads)
    check_enough_nodes(graph.n_nodes, k)
    with running("spectral clustering", seed, threads, progress) as context:
        weights, loops = _tempered(graph) if regularize == "auto" else (graph.weights, graph.loops)
        level, _ = form_level(graph.indptr, graph.indices, weights, loops)
        parts = Components(level, k or 1)
        groups, pieces = divide(parts, k, regularize, context)
    embedded = np.isin(parts.labels, parts.major)
    result = SpectralPartition(graph, groups, "spectral", options, seed, pieces, embedded)
    for note in result._excess():
        warnings.warn(note, stacklevel=2)
    return result


def _tempered(graph: Graph) -> tuple[np.ndarray | None, np.ndarray]:
    """The weights and loops, on a log scale if a few are so heavy that each would take a vector."""
    weights = graph.weights
    if weights is None or not weights.size:
        return weights, graph.loops
    scaled = weights / weights.max()
    if np.square(scaled).mean(dtype=float) <= _HEAVY_TAIL * scaled.mean(dtype=float) ** 2:
        return weights, graph.loops
    usual = np.log(np.median(weights), dtype=float)
    with np.errstate(divide="ignore"):  # log(1 + weight / median), which cannot overflow
        weights, loops = (np.logaddexp(0, np.log(w) - usual) for w in (weights, graph.loops))
    return weights, loops
