"""Running a method over a range of its parameter."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from coterie import metrics
from coterie.errors import CoterieError
from coterie.graph.graph import Graph, as_plain_graph
from coterie.methods.modularity import maximize_modularity
from coterie.methods.p_clique import check_p, p_clique
from coterie.results.partition import Partition
from coterie.results.scanning import Scan
from coterie.runtime.options import check_choice, check_number, check_whole
from coterie.runtime.progress import Report, reporting

MAX_VALUES = 1_000

_METHODS: dict[str, Callable[..., Partition]] = {"p": p_clique, "resolution": maximize_modularity}


def scan(
    graph: Any,
    *,
    over: str = "p",
    values: Iterable[float] | None = None,
    steps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Scan:
    """Find communities at many scales, and show which of them last and which have evidence.

    Each partition is what the method alone returns for that value and seed. It costs one run of
    the method for each value, and keeps O(n) memory for each.

    Parameters
    ----------
    graph
        A `Graph`, or anything that makes one.
    over
        ``"p"``, of `p_clique`, or ``"resolution"``, of `maximize_modularity`.
    values
        The values to try. By default they rise by a constant factor, from where most graphs stay
        whole to where only the tightest groups are left.
    steps
        How many values the default grid has: 24 unless given.
    seed, threads, progress
        As in `detect`.

    Returns
    -------
    Scan
        The partition and its evidence at each value, and the ranges over which it lasts.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> scan(ring_of_cliques(30, 5).graph).best.n_communities
    30
    """
    method = _METHODS[check_choice("over", over, _METHODS)]
    if values is not None and steps is not None:
        raise CoterieError("give values or steps, not both")
    steps = 24 if steps is None else check_whole("steps", steps, 2)
    _check_count(steps)
    graph = as_plain_graph(graph, "scan", threads=threads)
    if values is None:
        values = _p_grid(graph, steps) if over == "p" else _resolution_grid(graph, steps)
    grid = _checked(graph, over, values)

    partitions: list[Partition] = []
    evidence: list[float] = []
    with reporting(progress) as report:
        for value in grid:
            report(f"scanning {over}", len(partitions) / len(grid))
            found = method(graph, **{over: value}, seed=seed, threads=threads)
            unchanged = partitions and np.array_equal(found.labels, partitions[-1].labels)
            evidence.append(evidence[-1] if unchanged else metrics.evidence(graph, found.labels))
            partitions.append(found)
        report(f"scanning {over}", 1.0)
    return Scan(over, tuple(grid), tuple(partitions), tuple(evidence))


def _p_grid(graph: Graph, steps: int) -> list[float]:
    """From a tenth of the graph's own density to the mean weight of an edge."""
    edge = 1.0 if graph.weights is None or not graph.weights.size else graph.weights.mean()
    return _rounded(edge * np.geomspace(_share_linked(graph) / 10, 1, steps))


def _resolution_grid(graph: Graph, steps: int) -> list[float]:
    """From about 0.1, through 1, to where an edge between two average nodes stops paying."""
    powers = np.linspace(-1, np.log10(max(1 / _share_linked(graph), 4)), steps)
    return _rounded(10 ** (powers - powers[np.abs(powers).argmin()]))


def _share_linked(graph: Graph) -> float:
    """The density among the nodes that have an edge."""
    n = int(np.count_nonzero(np.diff(graph.indptr)))
    return graph.indices.size / (n * (n - 1)) if n else 1.0


def _rounded(values: np.ndarray) -> list[float]:
    """To three digits, so that a value typed back from the summary gives the same result."""
    return [float(f"{value:.3g}") for value in values]


def _checked(graph: Graph, over: str, values: Any) -> list[float]:
    if isinstance(values, str) or not np.iterable(values):
        raise CoterieError(f"values must be a list of numbers, not {values!r}")
    grid = {check_p(graph, value) if over == "p" else check_number(over, value) for value in values}
    _check_count(len(grid))
    return sorted(grid)


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_VALUES:
        raise CoterieError(f"a scan takes from 1 to {MAX_VALUES:,} values, not {count:,}")
