"""The eigenvectors that spectral cuts start from, and the components that they are taken on."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coterie.graph.sums import row_sums
from coterie.multilevel.blocks import Blocks
from coterie.multilevel.level import Level, as_matrix, components
from coterie.runtime.blas import serial_blas
from coterie.runtime.context import Context
from coterie.spectra.eigen import Operator, leading_eigenpairs

# In a small world, half of the nodes, leaves aside, lie within this many steps of the busiest.
_SMALL_WORLD = 10
_DWARFED = 10
_TOLERANCE = 1e-6


class Spectrum(NamedTuple):
    """Solutions of ``(L + tau) v = value * (x + tau) * v``, from the lowest; x is the level's mass.

    With x the degrees, that is ``A v = (1 - value) (D + tau) v``.
    """

    values: np.ndarray
    vectors: np.ndarray


@serial_blas()
def spectrum(
    level: Level,
    count: int,
    context: Context,
    *,
    tau: float = 0.0,
    long: bool = False,
    narrow: Callable[[np.ndarray], int] | None = None,
) -> Spectrum:
    """The lowest ``count`` pairs of a connected graph. ``long`` is what `is_long` says of it.

    On a long graph, ``narrow`` may lower the count: see `smoothest`.
    """
    context.on_sweep()
    count, mass = min(count, level.n_nodes), level.stats[:, 0] + tau
    if long and not tau:
        from coterie.spectra.multigrid import smoothest

        values, vectors = smoothest(level, mass, count - 1, context, narrow)
    else:
        scale = mass**-0.5
        diagonal = 1 - (row_sums(level.indptr, level.channels[0]) + tau) / mass
        # Without tau the first vector is known, and is moved below all the others.
        operator = Operator(
            *(level.indptr, level.indices, level.channels[0]),
            scale=scale,
            diagonal=diagonal,
            x=None if tau else np.sqrt(mass / mass.sum()),
            resolution=0.0 if tau else 2.001 * float(1 - diagonal.min()),
        )
        seed = int(context.order(1024)[0])
        values, vectors = leading_eigenpairs(
            operator,
            count - (not tau),
            seed=seed,
            pool=context.pool,
            tolerance=_TOLERANCE,
            on_restart=context.on_sweep,
        )
        values, vectors = 1 - values, scale[:, None] * vectors
        if tau:
            return Spectrum(values, vectors)
    constant = np.full(level.n_nodes, mass.sum() ** -0.5)
    return Spectrum(np.append(0.0, values), np.column_stack([constant, vectors]))


def mean_degree(level: Level) -> float:
    """The usual ``tau``: it keeps eigenvectors off dangling trees."""
    return float(row_sums(level.indptr, level.channels[0]).mean())


def is_long(level: Level) -> bool:
    """Whether a connected graph is like a path, a grid or a road map, and no small world."""
    if level.n_nodes <= 2 * _SMALL_WORLD:
        return False
    from scipy.sparse.csgraph import breadth_first_order

    degrees = np.diff(level.indptr)
    hub = degrees.argmax()
    order, parent = breadth_first_order(as_matrix(level), hub)
    order = order[degrees[order] > 1]  # A hub's many leaves do not shorten the rest.
    node = order[order.size // 2]
    for _ in range(_SMALL_WORLD):
        node = hub if node == hub else parent[node]
    return bool(node != hub)


class Components:
    """A graph's connected components. The ``major`` ones, largest first, count towards k groups.

    A minor one is a single node, or under a tenth of both the largest and an even share.
    """

    def __init__(self, level: Level, k: int) -> None:
        self._level = level
        self.labels, self.count = components(level.indptr, level.indices)
        self.sizes = sizes = np.bincount(self.labels)
        usual = min(sizes.max(initial=0), sizes[sizes > 1].sum() / k)
        major = np.flatnonzero((sizes > 1) & (sizes * _DWARFED >= usual))
        self.major = major[np.argsort(-sizes[major], kind="stable")]

    def cut_out(self, chosen: np.ndarray, context: Context) -> Iterator[tuple[np.ndarray, Level]]:
        """The nodes of each chosen component, and its graph."""
        if self.count == 1 == chosen.size:
            yield np.arange(self._level.n_nodes), self._level
        elif chosen.size:
            blocks = Blocks(self._level, self.labels, self.count)
            for component in chosen:
                span = blocks.starts[component : component + 2]
                yield blocks.members[span[0] : span[1]], blocks.cut_out(span, context.pool)
