"""Scores of communities on a graph, and of the agreement between two labellings.

Labels may be a ``Partition``, an array of hashables in the order of the graph's nodes, a dict from
node to label, or a list of sets of nodes. They are matched by name where both sides have names.
A score with one value for each community lists them in the sorted order of their labels.
"""

from coterie.metrics.agreement import ami, ari, block_error_matrix, nmi, pair_error
from coterie.metrics.overlap import omega, overlapping_nmi
from coterie.metrics.quality import (
    clique_score,
    conductance,
    frustration,
    modularity,
    normalized_cut,
    p_clique_index,
    ratio_cut,
)
from coterie.metrics.significance import evidence

__all__ = [
    "ami",
    "ari",
    "block_error_matrix",
    "clique_score",
    "conductance",
    "evidence",
    "frustration",
    "modularity",
    "nmi",
    "normalized_cut",
    "omega",
    "overlapping_nmi",
    "p_clique_index",
    "pair_error",
    "ratio_cut",
]
