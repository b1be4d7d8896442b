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
    labels were chosen. Under the geometric null, which ``null`` chooses as in `detect`, it is an
    estimate.

    Parameters
    ----------
    graph, labels
        As in `modularity`.
    null
        As in `coterie.detect`.

    Returns
    -------
    float
        The log of the odds of this partition against no communities.

    References
    ----------
    Zhang and Peixoto (2020). Statistical inference of assortative community structures. Physical
    Review Research 2, 043271.

    Examples
    --------
    >>> from coterie.generators import ring_of_cliques
    >>> evidence(*ring_of_cliques(10, 5)) > 100
    True
    """
    # These load Numba, which the scores of agreement do without.
    from coterie.geometry.choice import NULLS, check_null, space_of
    from coterie.inference.judging import background_of, judge
    from coterie.models.network import Network
    from coterie.runtime.context import running

    check_choice("null", null, NULLS)
    graph = as_graph(graph, on_cluster=True)
    check_null(graph, null)
    labelling = align(labels, graph)
    with running("weighing evidence", 0, None, False) as context:
        if placed := space_of(graph, null, context):
            return placed[0].judge(labelling.codes).evidence
        in_background = background_of(labels, labelling)[labelling.codes]
        groups = np.where(in_background, 0, labelling.codes + 1)
        network = Network(graph, null, context.pool)
        fit = judge(network, groups[network.searched], context)
    return fit.evidence if fit else 0.0
