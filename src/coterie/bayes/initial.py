"""The start that a user gives to a mixed-membership fit."""

from typing import Any

import numpy as np

from coterie.bayes.checks import check_k
from coterie.bayes.posterior import Posterior
from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.labels import Labelling, align
from coterie.io.objects.graphs import is_instance


def read_initial(initial: Any, graph: Graph, k: int | None) -> tuple[int, np.ndarray]:
    """k, and a label or a row of memberships for each node. A given ``k`` must agree."""
    if isinstance(initial, Posterior):
        rows = np.arange(initial.nodes.size)
        found = align(Labelling(rows, rows, initial.nodes, initial.graph.modes), graph)
        start = initial.mean[found.communities[found.codes]]
    elif _is_table(initial, graph.n_nodes):
        start = _checked_table(initial, graph.n_nodes)
    else:
        start = align(initial, graph).codes.astype(np.int32)
    count = start.shape[1] if start.ndim == 2 else int(start.max()) + 1
    if k is not None and k != count:
        raise CoterieError(f"k is {k:,}, but the number of communities in initial is {count:,}")
    check_k(graph, count)
    return count, start


def as_memberships(start: np.ndarray, k: int) -> np.ndarray:
    """Labels as n by k memberships. A node with a negative label has equal shares."""
    if start.ndim == 2:
        return start
    return np.where(start[:, None] < 0, 1 / k, start[:, None] == np.arange(k))


def _is_table(initial: Any, n: int) -> bool:
    if isinstance(initial, list):  # With fewer rows than nodes, it lists communities.
        return len(initial) == n and all(isinstance(row, list) and row[1:] for row in initial)
    return getattr(initial, "ndim", 1) == 2 and not is_instance(initial, "pandas", "DataFrame")


def _checked_table(initial: Any, n: int) -> np.ndarray:
    try:
        table = np.asarray(initial, np.float64)
    except (TypeError, ValueError):
        raise CoterieError("initial memberships must be an n by k array of numbers") from None
    if len(table) != n:
        raise CoterieError(f"initial has {len(table):,} rows, but the graph has {n:,} nodes")
    totals = table.sum(axis=1)
    bad = np.flatnonzero(~(np.isfinite(totals) & (totals > 0) & (table >= 0).all(axis=1)))
    if bad.size:
        raise CoterieError(
            f"row {bad[0]} of initial is no membership: its shares must be finite, none negative "
            "and not all zero"
        )
    return np.ascontiguousarray(table / totals[:, None])
