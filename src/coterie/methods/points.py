"""Spectral clustering of points, through the graph of their nearest neighbours."""

from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.io.tables.points import as_points
from coterie.methods.spectral import SpectralPartition
from coterie.multilevel.leiden import form_level
from coterie.runtime.context import running
from coterie.runtime.options import check_whole
from coterie.runtime.progress import Report
from coterie.spectra.embedding import Piece, divide
from coterie.spectra.laplacian import Components
from coterie.spectra.linkage import join_nearest
from coterie.spectra.neighbours import distinct, nearest, neighbour_links

_USUAL_CLUSTERS = 20  # A clump counts if it would among so many, even where k is smaller.


def cluster_points(
    points: Any,
    k: int | None = None,
    *,
    neighbors: int = 10,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> SpectralPartition:
    """Cluster points of any shape, such as rings and moons, which k-means cannot.

    Each point is linked to its nearest by Euclidean distance, and `spectral` divides that graph.
    Equal points count as one. Columns are not rescaled, so give them comparable units.

    Finding the neighbours takes about O(n log n) time in up to 10 dimensions, and O(n * n * d) in
    more. The rest costs what `spectral` does on ``n * neighbors`` edges.

    Parameters
    ----------
    points
        An array or a data frame with a row for each point, or the path of a table.
    k
        The number of clusters. By default, the place of a gap in the eigenvalues.
    neighbors
        How many of its nearest each point is linked to.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    SpectralPartition
        The cluster of each row, in the order given.

    References
    ----------
    Ng, Jordan and Weiss (2001). On spectral clustering: analysis and an algorithm. Advances in
    Neural Information Processing Systems 14, 849.

    Examples
    --------
    >>> angle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> ring = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> cluster_points(np.vstack([ring, 2 * ring])).sizes.tolist()
    [200, 200]
    """
    k = None if k is None else check_whole("k", k, 1)
    neighbors = check_whole("neighbors", neighbors, 1)
    seed = check_whole("seed", seed)
    names, coordinates, notes = as_points(points)
    coordinates = _centred(coordinates)
    rows, place = distinct(coordinates)
    if k is not None and k > rows.size:
        raise CoterieError(f"k is {k:,}, but there are only {rows.size:,} distinct points")
    sites = coordinates[rows]
    with running("clustering points", seed, threads, progress) as context:
        # Where every point is repeated more often than it has neighbours, those are its copies.
        apart = rows.size == k or (k is None and rows.size <= neighbors < np.bincount(place).min())
        count = min(neighbors, max(rows.size // (2 * (k or 2)), 2), rows.size - 1)
        source, target, weights = np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0)
        groups, embedded = np.arange(rows.size), np.ones(rows.size, np.bool_)
        pieces: list[Piece] = []
        if count and not apart:
            source, target, weights = neighbour_links(sites, count, context)
        links = Graph.from_edges(source, target, weights, nodes=rows.size)
        if links.n_edges:
            level, _ = form_level(links.indptr, links.indices, links.weights, links.loops)
            parts = Components(level, max(k or 1, _USUAL_CLUSTERS))
            if k is not None and parts.sizes[parts.major].sum() < k:
                parts.major = np.arange(parts.count)
            # A few neighbourhoods' worth of points show gaps by chance.
            groups, pieces = divide(parts, k, False, context, least=3 * count)
            embedded = np.isin(parts.labels, parts.major)
            if k is not None and parts.major.size > k:
                groups = join_nearest(sites, parts, k, context)
            if not embedded.all():
                closest = nearest(sites[embedded], sites[~embedded], 1, context)[1][:, 0]
                groups[~embedded] = groups[embedded][closest]
    options = {"k": k, "neighbors": neighbors}
    graph = _graph_of_rows(links, rows, place, names, notes)
    pieces = [_piece_of_rows(piece, place) for piece in pieces]
    return SpectralPartition(graph, groups[place], "points", options, seed, pieces, embedded[place])


def _centred(coordinates: np.ndarray) -> np.ndarray:
    """Scaled by a power of two, so that no square overflows, and moved to the origin."""
    scaled = np.ldexp(coordinates, -np.frexp(np.abs(coordinates).max())[1])
    return scaled - np.median(scaled, axis=0)


def _graph_of_rows(
    links: Graph, rows: np.ndarray, place: np.ndarray, names: np.ndarray, notes: tuple[str, ...]
) -> Graph:
    """The graph of the distinct points on the rows of the input, each copy linked to its first."""
    from coterie.io.edges import Edges, counted

    source = np.repeat(np.arange(links.n_nodes), np.diff(links.indptr))
    once = source < links.indices
    weights = np.ones(once.sum()) if links.weights is None else links.weights[once]
    copies = np.flatnonzero(rows[place] != np.arange(place.size))
    if copies.size:
        notes = (*notes, f"{counted(copies.size, 'repeated point')} followed the first copy.")
    return Graph(
        Edges(
            names,
            np.append(rows[source[once]], copies),
            np.append(rows[links.indices[once]], rows[place[copies]]),
            np.append(weights, np.ones(copies.size)),
            notes,
        )
    )


def _piece_of_rows(piece: Piece, place: np.ndarray) -> Piece:
    position = np.full(place.size, -1)
    position[piece.nodes] = np.arange(piece.nodes.size)
    nodes = np.flatnonzero(position[place] >= 0)
    within = position[place[nodes]]
    return Piece(nodes, piece.rows[within], piece.labels[within])
