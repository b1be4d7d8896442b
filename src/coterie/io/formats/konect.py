"""Two-sided edge lists, such as KONECT's ``bip``, where each column has ids of its own."""

import numpy as np

from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.request import Request
from coterie.io.tables.text import read_text


def read(source: Opened, request: Request) -> Edges:
    edges = read_text(source.text, request._replace(two_sided=True))
    (left, sources), (right, targets) = (_used(edges.nodes, ends) for ends in edges[1:3])
    nodes, attributes = side_names(left, right)
    note = "The two columns are different nodes, named left:ID and right:ID."
    return edges._replace(
        nodes=nodes,
        source=sources,
        target=targets + len(left),
        notes=(*edges.notes, note),
        attributes=attributes,
    )


def side_names(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Distinct names for the nodes of two sides, and the attribute that tells their side."""
    names = [f"left:{name}" for name in left.tolist()]
    names += [f"right:{name}" for name in right.tolist()]
    return np.array(names, object), {"side": np.repeat([1, 2], [len(left), len(right)])}


def _used(nodes: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_used = np.zeros(len(nodes), bool)
    is_used[ends] = True
    return nodes[is_used], (np.cumsum(is_used, dtype=np.int32) - 1)[ends]
