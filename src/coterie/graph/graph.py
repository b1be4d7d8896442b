"""The graph that every method takes."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import IO, TYPE_CHECKING, Any, Self

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.inputs import edges_of, file_edges
from coterie.graph.kinds import TWO_MODE, check_sides, kinds_of, refuse_kinds, subgraph, with_kinds
from coterie.graph.modes import Modes
from coterie.io.choices import lists_nearest
from coterie.io.edges import AUTO, SIDE_NAMES, Edges
from coterie.io.objects.graphs import from_positions, is_instance
from coterie.io.request import Request
from coterie.phrases import counted
from coterie.runtime.sharding import ShardedArray
from coterie.runtime.threads import thread_limit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from coterie.io.relations import Relation


class Graph:
    """A graph with named nodes: plain, two-mode, directed, signed or multilayer. It is immutable.

    Parameters
    ----------
    data
        A SciPy sparse or NumPy matrix, a NetworkX or igraph graph, a data frame of edges (pandas,
        Polars or Arrow), a list of ``(u, v)`` or ``(u, v, weight)``, or the path of an edge list.
    weight
        The column or edge attribute that holds the weights. ``"auto"`` takes one with a usual
        name, ``None`` ignores weights, and ``"count"`` counts the rows of each pair.
    source, target
        The two columns of a table that hold the nodes, if their names are not usual ones.
    nodes
        A table of nodes (a file or a data frame) or a list of names. It adds nodes without edges
        and ``attributes``, with display names under ``"name"``.
    two_mode
        Whether the two columns, or a matrix's rows and columns, hold different kinds of node, such
        as users and items. By default the headings and the ids tell, or an error asks.
    directed
        Keep each edge's direction, from source to target. By default the two directions add up.
    layer
        The column or edge attribute that names each edge's layer.

    Attributes
    ----------
    nodes
        The names: in the order of a matrix or a graph object, and sorted from a table. If some id
        is on both sides of a two-mode graph, each name is a pair ``(side, id)``.
    n_edges
        The number of distinct ties, self-loops included. Each direction, sign and layer counts.
    is_two_mode, is_directed, is_signed, layers
        The graph's kinds. ``layers`` holds their names, and is empty if there are none.
    node_ids, sides, side_names
        Each node's id as it was given, and whether it is on the second side; the names of the
        two sides. Unless the graph is two-mode, the ids are ``nodes`` and the others are ``None``.
    notes
        Sentences on how the input was read: what was merged, and which column is the weight.
    indptr, indices, weights
        Sorted, symmetric CSR rows without the diagonal, for kernels; never write to them.
        They hold the union of all ties, with their magnitudes summed. ``weights`` is ``None`` if
        every such sum is 1.
    relations
        On a directed, signed or multilayer graph, the part of those rows that each layer and sign
        has. It is empty otherwise.
    loops, strengths
        Each node's self-loop weight, and its weighted degree, to which a loop adds twice.

    Examples
    --------
    >>> Graph([("a", "b"), ("b", "a"), ("b", "c")])
    <Graph: 3 nodes, 2 edges>
    """

    nodes: np.ndarray
    n_nodes: int
    n_edges: int
    weighted: bool
    notes: tuple[str, ...]
    _attributes: dict[str, np.ndarray]
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None
    loops: np.ndarray
    strengths: np.ndarray
    modes: Modes | None = None
    is_directed: bool = False
    layers: tuple[Any, ...] = ()
    relations: "tuple[Relation, ...]" = ()
    _ties: Edges | None = None
    # Whether the input itself says that the links are those of nearest neighbours.
    links_neighbours: bool = False
    # The nodes of a table's target column, if it shares none with the source column.
    second_column: np.ndarray | None = None

    def __init__(
        self,
        data: Any,
        *,
        weight: Any = AUTO,
        source: Any = None,
        target: Any = None,
        nodes: Any = None,
        two_mode: bool | None = None,
        directed: bool = False,
        layer: Any = None,
    ) -> None:
        request = Request(weight, source, target, two_mode=two_mode, directed=directed, layer=layer)
        if _is_dask(data):
            from coterie.distributed.ingest import from_dask

            if nodes is not None:
                raise CoterieError("a table of nodes cannot be joined to edges on a cluster")
            self._assemble(*from_dask(data, request))
            return
        edges = edges_of(data, request, nodes=nodes)
        self._build(edges)
        self.__dict__["links_neighbours"] |= is_instance(data, "anndata", "AnnData")
        if not (edges.is_matrix or self.is_two_mode or hasattr(data, "is_directed")):
            self.__dict__["second_column"] = _second_column(edges)

    @classmethod
    def from_edges(
        cls,
        source: Any,
        target: Any,
        weights: Any = None,
        *,
        nodes: Any,
        directed: bool = False,
        layer: Any = None,
        sides: Any = None,
        side_names: tuple[str, str] = SIDE_NAMES,
    ) -> Self:
        """Build a graph of any kind from arrays.

        Parameters
        ----------
        source, target
            The two ends of each edge, as positions in ``nodes``.
        weights
            A weight for each edge. A negative one makes the graph signed.
        nodes
            An array of names, or their count. With ``sides``, an id may stand once on each side.
        directed
            Whether each edge is an arc from its source to its target.
        layer
            The name of each edge's layer.
        sides
            Makes the graph two-mode: for each node, whether it is on the second side.
        side_names
            What the two sides are called.

        Returns
        -------
        Graph
            The graph, with repeated edges merged.

        Examples
        --------
        >>> Graph.from_edges([0, 1, 1], [1, 0, 2], [1, 1, -1], nodes=3, directed=True)
        <Graph: 3 nodes, 3 edges, directed, signed>
        """
        edges = from_positions(source, target, weights, nodes, sides)
        graph = cls.__new__(cls)
        graph._build(with_kinds(edges, directed, layer)._replace(side_names=side_names))
        return graph

    def _build(self, edges: Edges) -> None:
        from coterie.io.relations import merge_kinds  # loads Numba

        check_sides(edges)
        rows, loops, notes, relations, ties = merge_kinds(edges)
        self._assemble(edges, rows, loops, notes)
        is_one_kind = edges.sides is None and not edges.layers
        self.__dict__["links_neighbours"] = is_one_kind and lists_nearest(edges)
        if ties is not None:
            self.__dict__.update(
                n_edges=len(ties.source),
                weighted=ties.weights is not None and bool((abs(ties.weights) != 1).any()),
                is_directed=ties.directed,
                layers=ties.layers,
                relations=relations,
                _ties=ties._replace(attributes={}),
            )

    def _assemble(self, edges: Edges, rows: Any, loops: np.ndarray, notes: list[str]) -> None:
        from coterie.graph.sums import row_sums

        indptr, indices, weights = rows
        weighted = weights.size > 0 or bool(((loops != 0) & (loops != 1)).any())
        first, second = edges.side_names
        modes = None if edges.sides is None else Modes(edges.nodes, edges.sides, (first, second))
        self.__setstate__(
            {
                "nodes": edges.nodes if modes is None else modes.nodes(),
                "modes": modes,
                "n_nodes": len(edges.nodes),
                "n_edges": indices.size // 2 + int(np.count_nonzero(loops)),
                "weighted": weighted,
                "notes": (*edges.notes, *notes),
                "_attributes": dict(edges.attributes),
                "indptr": indptr,
                "indices": indices,
                "weights": weights if weighted else None,
                "loops": loops,
                "strengths": row_sums(indptr, weights) + 2 * loops,
            }
        )

    @property
    def is_two_mode(self) -> bool:
        return self.modes is not None

    @property
    def is_signed(self) -> bool:
        return any(relation.sign < 0 for relation in self.relations)

    @property
    def node_ids(self) -> np.ndarray:
        return self.nodes if self.modes is None else self.modes.ids

    @property
    def sides(self) -> np.ndarray | None:
        return None if self.modes is None else self.modes.sides

    @property
    def side_names(self) -> tuple[str, str] | None:
        return None if self.modes is None else self.modes.side_names

    def to_edges(self) -> Edges:
        """List each tie once, with its direction, sign and layer.

        Returns
        -------
        Edges
            A named tuple, from which `Graph` makes this graph again. Its ``source`` and ``target``
            are positions in ``nodes``, its ``weights`` are ``None`` if all are 1, and its
            ``layer`` holds positions in ``layers``.
        """
        ties = self._ties
        if ties is None:
            as_graph(self)
            rows = np.repeat(np.arange(self.n_nodes, dtype=np.int32), np.diff(self.indptr))
            upper, looped = rows < self.indices, np.flatnonzero(self.loops).astype(np.int32)
            ends = np.append(rows[upper], looped), np.append(self.indices[upper], looped)
            ties = Edges(self.node_ids, *ends, side_names=self.side_names or SIDE_NAMES)
            if self.weights is not None:
                ties = ties._replace(weights=np.append(self.weights[upper], self.loops[looped]))
        return ties._replace(notes=self.notes, attributes=self.attributes, sides=self.sides)

    def largest_component(self) -> "Graph":
        """Keep the largest connected part, taking ties of any direction, sign and layer as links.

        Returns
        -------
        Graph
            A graph of the same kind, with its nodes' attributes. Of parts of equal size, it is the
            one with the earliest node.

        Examples
        --------
        >>> Graph([(1, 2), (2, 3), (8, 9)]).largest_component().nodes.tolist()
        [1, 2, 3]
        """
        from scipy.sparse.csgraph import connected_components

        n_components, component = connected_components(self.adjacency, directed=False)
        if n_components <= 1:
            return self
        kept = component == np.bincount(component).argmax()
        note = f"Kept the largest component: {kept.sum():,} of {counted(self.n_nodes, 'node')}."
        part = Graph(subgraph(self.to_edges(), kept)._replace(notes=(*self.notes, note)))
        part.__dict__["links_neighbours"] = self.links_neighbours
        return part

    @property
    def attributes(self) -> Mapping[str, np.ndarray]:
        """What the input says of each node: read-only arrays in the order of ``nodes``."""
        return MappingProxyType(self._attributes)

    @property
    def adjacency(self) -> "csr_array":
        """A new symmetric matrix of the weights, with each self-loop's weight on the diagonal.

        Directions, signs and layers add up by magnitude.
        """
        from scipy.sparse import csr_array, diags_array

        as_graph(self)
        weights = np.ones(len(self.indices)) if self.weights is None else self.weights.copy()
        # Much of SciPy and scikit-learn takes 32-bit indices only.
        index = np.int32 if len(self.indices) + self.n_nodes < 2**31 else np.int64
        matrix = csr_array(
            (weights, self.indices.astype(index), self.indptr.astype(index)),
            shape=(self.n_nodes, self.n_nodes),
        )
        return matrix + diags_array(self.loops, format="csr") if self.loops.any() else matrix

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            # A read-only array, as from a memory-mapped pickle, would compile every kernel again.
            is_rows = isinstance(value, np.ndarray) and name != "nodes"
            self.__dict__[name] = np.require(value, requirements=("C", "W")) if is_rows else value
        for values in (self.nodes, self.node_ids, *self._attributes.values()):
            values.flags.writeable = False

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Graph is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a Graph is immutable")

    def __repr__(self) -> str:
        edge = "weighted edge" if self.weighted else "edge"
        sizes = counted(self.n_nodes, "node"), counted(self.n_edges, edge)
        return f"<Graph: {', '.join([*sizes, *kinds_of(self)])}>"


def read(
    file: str | os.PathLike[str] | IO[Any],
    *,
    weight: Any = AUTO,
    source: str | int | None = None,
    target: str | int | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    format: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    nodes: Any = None,
    two_mode: bool | None = None,
    directed: bool = False,
    layer: str | int | None = None,
    threads: int | None = None,
) -> Graph:
    """Read a table of edges, a matrix or a graph format such as GML, compressed or not.

    Parameters
    ----------
    file
        A path, an open file, or ``"-"`` for standard input.
    weight
        The column of weights. ``"auto"`` takes one with a usual name, or the third of a file
        without a header; ``None`` ignores weights; ``"count"`` counts the rows of each pair.
    source, target
        The columns of nodes. A column goes by its name, or by its number from 1.
    encoding
        The text encoding, if it is not UTF-8.
    header
        Whether the first row names the columns. By default the file has to show which it is.
    format
        ``text``, ``matrix``, ``parquet``, ``xlsx``, ``gml``, ``graphml``, ``gexf``, ``pajek``,
        ``mtx``, ``metis``, ``dl``, ``npz``, ``bip``, ``json``, ``dot``, ``sif`` or ``adjlist``.
        By default the content or the suffix tells.
    sheet
        The sheet of a workbook that holds the edges, if several could.
    delimiter, decimal
        What stands between the cells of text, and the decimal mark: ``"."`` or ``","``. By default
        the file has to show them.
    nodes, two_mode, directed, layer
        As for `Graph`. A negative weight, or a column ``sign``, makes the graph signed.
    threads
        The most threads to use. By default, one for each core.

    Returns
    -------
    Graph
        Its ``notes`` say how the file was read.
    """
    options = header, sheet, delimiter, decimal, two_mode, directed, layer
    request = Request(weight, source, target, *options)
    with thread_limit(threads):
        return Graph(file_edges(file, request, encoding, format, nodes))


def as_graph(data: Any, *, on_cluster: bool = False, threads: int | None = None) -> Graph:
    """Return a ``Graph`` as it is, and convert or read anything else.

    Its edges may be on a Dask cluster only if the caller can work ``on_cluster``.
    """
    if not on_cluster:
        check_on_one_machine(data)
    if isinstance(data, Graph):
        return data
    with thread_limit(threads):
        return Graph(data)


def check_on_one_machine(data: Any) -> None:
    """Refuse a graph or a table whose edges are on a Dask cluster."""
    if isinstance(data.indices, ShardedArray) if isinstance(data, Graph) else _is_dask(data):
        raise CoterieError(
            "on a Dask cluster only detect (without k, size limits or fixed), maximize_modularity "
            "(multilevel) and the metrics run: for anything else, pass frame.compute()"
        )


def as_plain_graph(data: Any, method: str, threads: int | None = None) -> Graph:
    """`as_graph` for a method that knows no directions, signs or layers, and ignores sides."""
    graph = as_graph(data, threads=threads)
    refuse_kinds(method, kinds_of(graph), takes=[TWO_MODE])
    return graph


def _second_column(edges: Edges) -> np.ndarray | None:
    first, second = np.zeros((2, len(edges.nodes)), np.bool_)
    for rows in slice(1000), slice(None):  # The first rows rule out most large graphs.
        first[edges.source[rows]] = second[edges.target[rows]] = True
        if (first & second).any():
            return None
    return second if min(first.sum(), second.sum()) > 1 else None


def _is_dask(data: Any) -> bool:
    return is_instance(data, "dask.dataframe", "DataFrame")
