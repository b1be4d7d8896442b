"""METIS: a line of counts, then each node's neighbours on a line of its own."""

import re

import numpy as np

from coterie.errors import CoterieError
from coterie.io.edges import COUNT, Edges, check_size
from coterie.io.files import Opened
from coterie.io.formats.words import Words, numbered, wants_weights
from coterie.io.request import Request

_HEADER = re.compile(
    r"(?:%.*+\n|\s)*+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,3}))?)?[ \t]*\n"
)
_FIX = "If it is an edge list, pass format='text' (--format text)"


def read(source: Opened, request: Request) -> Edges:
    text = source.whole_text()
    if not (header := _HEADER.match(text)):
        raise CoterieError(f"a METIS file starts with its numbers of nodes and edges. {_FIX}")
    n_nodes, n_edges = int(header[1]), int(header[2])
    has_sizes, has_node_weights, has_weights = map(int, (header[3] or "").zfill(3))
    names = ["size"] * has_sizes
    if has_node_weights:
        n_weights = int(header[4] or 1)
        names += [f"weight_{i + 1}" for i in range(n_weights)] if n_weights > 1 else ["weight"]
    words = Words(text[header.end() :], header[0].count("\n") + 1, keep_blank=True)
    check_size(n_nodes, len(words.counts))
    is_node = np.arange(len(words.counts)) < n_nodes
    words.require(is_node | (words.counts == 0), f"expected after {n_nodes:,} nodes. {_FIX}")
    if names and np.count_nonzero(words.counts[:n_nodes]) < n_nodes:
        raise CoterieError(f"fewer than the {n_nodes:,} nodes of the header have a {names[0]}")
    step, rest = 1 + has_weights, words.counts - len(names)
    words.require(~is_node | ((rest >= 0) & (rest % step == 0)), "a whole list of neighbours")
    rows, indices = words.spread(len(names), step)
    neighbours = words.nodes(indices, n_nodes)
    # Writers count a self-loop as an edge or as half of one.
    if abs(2 * n_edges - len(rows)) > np.count_nonzero(rows == neighbours):
        raise CoterieError(
            f"the header gives {n_edges:,} edges, each to be listed at both ends, but "
            f"{len(rows):,} neighbours follow: the file is damaged or cut short. {_FIX}"
        )
    weights = words.weights(indices + 1) if wants_weights(request.weight) and has_weights else None
    if request.weight == COUNT:
        weights = np.ones(len(rows)) if weights is None else np.where(weights < 0, -1.0, 1.0)
    attributes = {name: words.numbers(words.first[:n_nodes] + i) for i, name in enumerate(names)}
    return Edges(
        numbered(n_nodes), rows, neighbours, weights, is_matrix=True, attributes=attributes
    )
