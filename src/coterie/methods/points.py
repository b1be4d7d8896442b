"""Clustering points, through the graph of their nearest neighbours."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coterie.errors import CoterieError
from coterie.geometry.clouds import NeighbourSpace
from coterie.geometry.linkage import join_nearest
from coterie.geometry.neighbours import nearest, neighbour_links, on_a_strip, short_links, sites_of
from coterie.geometry.recognition import NEIGHBOURS, Geometry
from coterie.geometry.space import Division, without_weights
from coterie.graph.graph import Graph
from coterie.io.edges import Edges
from coterie.io.tables.points import as_points
from coterie.methods.clouds import around, as_finding
from coterie.methods.spectral import SpectralPartition
from coterie.multilevel.leiden import form_level
from coterie.phrases import counted
from coterie.results.clouds import CloudDetection
from coterie.runtime.context import Context, running
from coterie.runtime.options import check_whole
from coterie.runtime.progress import Report
from coterie.spectra.embedding import divide
from coterie.spectra.laplacian import Components

_USUAL_CLUSTERS = 20  # A clump counts if it would among so many, even where k is smaller.
_DWARFED, _FEW_POINTS = 10, 10
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 7, 15


class _Linked(NamedTuple):
    """The distinct points, the graph among them, and each row's place there."""

    points: np.ndarray
    links: Graph
    place: np.ndarray

    def components(self, k: int) -> Components:
        links = self.links
        level, _ = form_level(links.indptr, links.indices, links.weights, links.loops)
        return Components(level, max(k, _USUAL_CLUSTERS))

    def spectrally(self, k: int, context: Context) -> tuple[np.ndarray, SpectralPartition]:
        """Exactly k groups, and the partition with their embedding."""
        parts = self.components(k)
        if parts.sizes[parts.major].sum() < k:
            parts.major = np.arange(parts.count)
        groups, pieces = divide(parts, k, False, context)
        embedded = np.isin(parts.labels, parts.major)
        if parts.major.size > k:
            groups = join_nearest(self.points, parts, k, context)
        groups = self.with_strays_joined(groups, ~embedded, context)
        return groups, SpectralPartition(self.links, groups, "points", {}, 0, pieces, embedded)

    def with_strays_joined(
        self, groups: np.ndarray, strays: np.ndarray, context: Context
    ) -> np.ndarray:
        """Give each stray the group of the nearest other point."""
        groups, points = groups.copy(), self.points
        if strays.any():
            closest = nearest(points[~strays], points[strays], 1, context)[1][:, 0]
            groups[strays] = groups[~strays][closest]
        return groups


class PointClusters(CloudDetection):
    """A `Detection` among points.

    Attributes
    ----------
    k
        The number of clusters, given or found.
    """

    _linked: _Linked

    @property
    def k(self) -> int:
        return self.n_communities

    @cached_property
    def embedding(self) -> np.ndarray:
        """A unit row of k eigenvector entries for each point; zeros in a stray clump."""
        with running("embedding points", self.seed or 0, None, False) as context:
            embedding = self._linked.spectrally(self.k, context)[1].embedding[self._linked.place]
        embedding.flags.writeable = False
        return embedding


def cluster_points(
    points: Any,
    k: int | None = None,
    *,
    neighbors: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> PointClusters:
    """Cluster points of any shape, such as rings and moons, which k-means cannot.

    Each point is linked to its nearest by Euclidean distance. The clusters are the groups that gaps
    set apart in that graph, as `detect` finds them, so one smooth cloud is one cluster. Copies
    count as one, as do points that differ only by rounding. Columns are not rescaled, so give them
    comparable units.

    Finding the neighbours takes about O(n log n) time in up to 10 dimensions, and O(n * n * d) in
    more. The rest is close to linear.

    Parameters
    ----------
    points
        An array or a data frame with a row for each point, or the path of a table.
    k
        An exact number of clusters, which `spectral` then finds.
    neighbors
        How many of its nearest each point is linked to. By default 15, and fewer under 350 points.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    PointClusters
        A `Detection` of the rows, in the order given, with ``k`` and a spectral ``embedding``.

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
    asked = None if neighbors is None else check_whole("neighbors", neighbors, 1)
    seed = check_whole("seed", seed)
    names, coordinates, notes = as_points(points)
    coordinates = _centred(coordinates)
    with running("clustering points", seed, threads, progress) as context:
        sites = sites_of(coordinates, asked or _MOST_NEIGHBOURS, context)
        rows, place = sites.rows, sites.place
        neighbors = asked or int(
            np.clip(0.8 * rows.size**0.5, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)
        )
        if k is not None and k > rows.size:
            raise CoterieError(f"k is {k:,}, but there are only {rows.size:,} distinct points")
        # Where there are few points, each with many copies, those are its neighbours.
        few = rows.size <= (asked or _FEW_POINTS) < np.bincount(place).min()
        apart = rows.size == k or (k is None and few)
        count = 0 if apart else min(neighbors, max(rows.size // (2 * (k or 2)), 2), rows.size - 1)
        links = Graph.from_edges(*neighbour_links(sites, count), nodes=rows.size)
        linked = _Linked(coordinates[rows], links, place)
        labels = None if k is None else linked.spectrally(k, context)[0]
    with running("looking for gaps", seed, threads, progress) as context:
        varies = np.ptp(linked.points, axis=0) > 0
        if varies.sum() == 1 and rows.size > _FEW_POINTS:
            sites = on_a_strip(sites, linked.points[:, varies.argmax()], context)
        space = NeighbourSpace(
            Graph.from_edges(*short_links(sites, count), nodes=rows.size), context
        )
        clouds = space.search()
        if labels is None:
            found = clouds.levels[clouds.chosen]
            labels = linked.with_strays_joined(found.labels, _strays(found, count), context)
        clouds = around(labels, clouds, space).at(place)
    graph = _graph_of_rows(links, rows, place, names, notes)
    finding = as_finding(clouds, without_weights(graph), Geometry(NEIGHBOURS, "points"))
    result = PointClusters(graph, finding, {"k": k, "neighbors": neighbors}, seed, method="points")
    result.__dict__["_linked"] = linked
    return result


def _strays(found: Division, n_neighbours: int) -> np.ndarray:
    """Mark the groups without evidence that are dwarfed, or smaller than half a neighbourhood."""
    sizes = np.bincount(found.labels)[found.labels]
    dwarfed = min(sizes.max(), sizes.size / _USUAL_CLUSTERS) / _DWARFED
    is_small = sizes < max(dwarfed, min(n_neighbours, sizes.max()) / 2)
    return is_small & ~(found.own_evidence > 0)


def _centred(coordinates: np.ndarray) -> np.ndarray:
    """Scaled by a power of two, so that no square overflows, and moved to the origin."""
    scaled = np.ldexp(coordinates, -np.frexp(np.abs(coordinates).max())[1])
    return scaled - np.median(scaled, axis=0)


def _graph_of_rows(
    links: Graph, rows: np.ndarray, place: np.ndarray, names: np.ndarray, notes: tuple[str, ...]
) -> Graph:
    """The graph of the distinct points on the rows of the input, each copy linked to its first."""
    source = np.repeat(np.arange(links.n_nodes), np.diff(links.indptr))
    once = source < links.indices
    weights = np.ones(once.sum()) if links.weights is None else links.weights[once]
    copies = np.flatnonzero(rows[place] != np.arange(place.size))
    if copies.size:
        notes = (*notes, f"{counted(copies.size, 'repeated point')} followed the first copy.")
    graph = Graph(
        Edges(
            names,
            np.append(rows[source[once]], copies),
            np.append(rows[links.indices[once]], rows[place[copies]]),
            np.append(weights, np.ones(copies.size)),
            notes,
        )
    )
    graph.__dict__["links_neighbours"] = True
    return graph
