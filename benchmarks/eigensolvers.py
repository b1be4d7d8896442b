"""Time our eigensolvers beside SciPy's and PyAMG's: python -m benchmarks.eigensolvers

Each finds the lowest pairs of ``L v = value * D v`` on one thread. The error is the largest
relative excess of a value over the lowest that any solver found.
"""

import argparse
import sys
import time
import warnings
from functools import partial
from statistics import median

import networkx as nx
import numpy as np
import pyamg
from numpy.random import default_rng
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg
from sklearn.neighbors import kneighbors_graph
from threadpoolctl import threadpool_limits

import coterie as ct
from benchmarks.graphs import MissingDataError, real
from coterie.multilevel.leiden import form_level
from coterie.multilevel.level import as_matrix
from coterie.runtime.context import Context
from coterie.runtime.threads import ONE_THREAD
from coterie.spectra.eigen import Operator
from coterie.spectra.laplacian import Components, spectrum

# The loosest that keep each peer's values about as exact as ours.
_ARPACK_TOLERANCE, _SHIFT_INVERT_TOLERANCE, _LOBPCG_TOLERANCE = 1e-6, 1e-2, 0.1


def _cloud(n, dimensions):
    return kneighbors_graph(default_rng(0).random((n, dimensions)), 10)


def _with_tail(head, length):
    nx.add_path(head, range(len(head) - 1, len(head) + length))
    return head


def _around_a_hub(part, copies):
    """A graph whose lowest eigenvalue is repeated."""
    graph = nx.disjoint_union_all([part] * copies)
    nx.add_star(graph, [len(graph), *range(0, len(graph), len(part))])
    return graph


LONG = {
    "path": lambda n: nx.path_graph(n),
    "path with a hub": lambda n: _with_tail(nx.star_graph(n // 3), n - n // 3),
    "path with a random head": lambda n: _with_tail(nx.barabasi_albert_graph(n // 3, 5, 0), n),
    "grid": lambda n: nx.grid_2d_graph(int(n**0.5 * 1.2), int(n**0.5 / 1.2)),
    "points in a square": lambda n: _cloud(n, 2),
    "points in a cube": lambda n: _cloud(n, 3),
}
SMALL_WORLDS = {
    "copies around a hub": lambda n: _around_a_hub(nx.barabasi_albert_graph(n // 10, 5, 0), 10),
    "20 blocks": lambda n: ct.generators.block_model([n // 20] * 20, 240 / n, 4 / n).graph,
    **{
        name: lambda _, name=name: real(name).graph
        for name in ("as-22july06", "email-enron", "coauthor-physics", "epinions")
    },
}


def _ours(level, count, long):
    return spectrum(level, count + 1, Context(ONE_THREAD, 0), long=long).vectors[:, 1:]


def _arpack(level, count, repeats=False):
    """On our operator. With ``repeats`` it looks, as ours does, for copies of a repeated value."""
    mass, n = level.stats[:, 0], level.n_nodes
    scale, first = mass**-0.5, np.sqrt(mass / mass.sum())
    rows = level.indptr, level.indices, level.channels[0]
    operator, random = Operator(*rows, scale=scale, x=first, resolution=2.001), default_rng(0)

    def solve(apply, count, start, tolerance=_ARPACK_TOLERANCE):
        product = LinearOperator((n, n), apply, dtype=float)
        return eigsh(product, count, which="LA", v0=start, ncv=2 * count + 24, tol=tolerance)

    def apply_to_rest(vector):
        return operator.apply(vector, ONE_THREAD) - 2 * vectors @ (vector @ vectors)

    values, vectors = solve(partial(operator.apply, pool=ONE_THREAD), count, random.random(n))
    for _ in range(repeats * (count - 1)):
        value, vector = solve(apply_to_rest, 1, random.random(n), 1e-3)
        if value > values.min() - 0.02:
            value, vector = solve(apply_to_rest, 1, vector[:, 0])
        if value < values.min() + _ARPACK_TOLERANCE:
            break
        last = values.argmin()
        values[last], vectors[:, last] = value[0], vector[:, 0]
    return scale[:, None] * vectors


def _matrices(level):
    """The Laplacian, shifted off its zero eigenvalue, and the degrees."""
    degrees = sparse.diags_array(level.stats[:, 0], format="csr")
    return (1 + 1e-12) * degrees - as_matrix(level), degrees


def _shift_invert(level, count):
    laplacian, degrees = _matrices(level)
    options = {"permc_spec": "MMD_AT_PLUS_A", "options": {"SymmetricMode": True}}
    factors = sparse.linalg.splu(laplacian.tocsc(), diag_pivot_thresh=0, **options)
    inverse = LinearOperator(laplacian.shape, factors.solve, dtype=float)
    start = default_rng(0).random(level.n_nodes)
    values, vectors = eigsh(
        laplacian, count + 1, degrees, sigma=0, OPinv=inverse, v0=start, tol=_SHIFT_INVERT_TOLERANCE
    )
    return vectors[:, values.argsort()[1:]]


def _pyamg(level, count):
    laplacian, degrees = _matrices(level)
    cycle = pyamg.smoothed_aggregation_solver(laplacian).aspreconditioner()
    vectors = default_rng(0).random((level.n_nodes, count))
    options = {"B": degrees, "M": cycle, "Y": np.ones((level.n_nodes, 1)), "largest": False}
    # LOBPCG's tolerance is absolute, so a few first steps find the scale of the values.
    values, vectors = lobpcg(laplacian, vectors, tol=1e-30, maxiter=3, **options)
    tolerance = _LOBPCG_TOLERANCE * values.min() ** 0.5
    return lobpcg(laplacian, vectors, tol=tolerance, maxiter=100, **options)[1]


def _values(level, vectors):
    """Rayleigh quotients, summed over the edges so that nothing cancels."""
    links, mass = as_matrix(level).tocoo(), level.stats[:, 0]
    vectors = vectors - mass @ vectors / mass.sum()
    rough = [links.data @ np.square(v[links.row] - v[links.col]) / 2 for v in vectors.T]
    return np.sort(rough / (mass @ np.square(vectors)))


def _largest_component(data):
    graph = ct.Graph(data)
    level, _ = form_level(graph.indptr, graph.indices, graph.weights, graph.loops)
    parts = Components(level, 1)
    return next(parts.cut_out(parts.major[:1], Context(ONE_THREAD, 0)))[1]


def _solvers(name):
    if name in SMALL_WORLDS:
        return {
            "our Lanczos": partial(_ours, long=False),
            "SciPy's ARPACK": _arpack,
            "ARPACK, with repeats": partial(_arpack, repeats=True),
        }
    return {
        "our multigrid": partial(_ours, long=True),
        "PyAMG with LOBPCG": _pyamg,
        "SciPy's shift-invert": _shift_invert,
    }


def main() -> None:
    graphs = LONG | SMALL_WORLDS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", choices=graphs, default=list(graphs))
    parser.add_argument("--nodes", type=int, default=20_000)
    parser.add_argument("--vectors", nargs="+", type=int, default=[1, 8, 32])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # LOBPCG warns when it stops at `maxiter`.
    print("| graph | vectors | solver | error | CPU seconds | over ours |")
    print("| --- | ---: | --- | ---: | ---: | ---: |")
    for name in options.graphs:
        try:
            level, solvers = _largest_component(graphs[name](options.nodes)), _solvers(name)
        except MissingDataError as error:
            print(f"Skipped {name}: {error}", file=sys.stderr)
            continue
        for solve in solvers.values():
            solve(_largest_component(LONG["grid"](2000)), 2)
        for count in options.vectors:
            seconds, values = {solver: [] for solver in solvers}, {}
            for solver in list(solvers) * options.repeats:
                start = time.process_time()
                vectors = solvers[solver](level, count)
                seconds[solver].append(time.process_time() - start)
                values[solver] = _values(level, vectors)
            lowest, ours = np.min([*values.values()], axis=0), median(next(iter(seconds.values())))
            for solver, times in seconds.items():
                error, taken = (values[solver] / lowest).max() - 1, median(times)
                cells = f"{solver} | {error:.1e} | {taken:.3f} | {taken / ours:.1f}"
                print(f"| {name} | {count} | {cells} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
