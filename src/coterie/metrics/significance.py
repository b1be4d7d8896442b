"""The evidence for communities that came from anywhere."""

from typing import Any

import numpy as np

from coterie.graph.graph import as_graph
from coterie.graph.labels import align
from coterie.runtime.options import check_choice


def evidence(graph: Any, labels: Any, *, null: str = "auto") -> float:
    """The evidence in nats that `detect` would give this partition; negative if chance does better.

    Groups that are no denser than chance count as one background, as does the background of a
    result of `detect`. One group alone scores 0. ``exp(-evidence)`` bounds the p-value, however the
    labels were chosen.

    >>> from coterie.generators import ring_of_cliques
    >>> evidence(*ring_of_cliques(10, 5)) > 100
    True
    """
    # These load Numba, which the scores of agreement do without.
    from coterie.optimize.contest import NULLS, Contest
    from coterie.optimize.subject import Subject
    from coterie.runtime.context import Context
    from coterie.runtime.threads import ThreadPool

    check_choice("null", null, NULLS)
    graph = as_graph(graph, on_cluster=True)
    codes, communities, *_ = align(labels, graph)
    groups = codes.astype(np.int32) + 1
    if (background := getattr(labels, "background", None)) is not None:
        groups[communities[codes] == background] = 0
    with ThreadPool() as pool:
        subject = Subject(graph, pool)
        subject.drop_minor_components(groups)
        if subject.base.n_nodes <= 2:
            return 0.0
        groups = groups[subject.searched]
        subject.discount_busy_nodes(groups)
        return Contest(subject.base, null, Context(pool, 0)).judge(groups).evidence
