"""Random graphs with planted communities, in memory proportional to their edges.

The time is that of sorting the edges, plus k² for a whole k by k matrix of densities.

Nodes are numbered from 0, group by group. There are no weights but signs, no self-loops and no
repeated ties, and the same arguments always give the same graph.
"""

from coterie.generators.draws import Planted
from coterie.generators.kinds import (
    directed_block_model,
    multilayer_block_model,
    signed_block_model,
    two_mode_block_model,
)
from coterie.generators.plain import (
    SBM_NAMES,
    PlantedOverlap,
    block_model,
    degree_corrected_block_model,
    erdos_renyi,
    overlapping_block_model,
    ring_of_cliques,
    sbm,
)

__all__ = [
    "SBM_NAMES",
    "Planted",
    "PlantedOverlap",
    "block_model",
    "degree_corrected_block_model",
    "directed_block_model",
    "erdos_renyi",
    "multilayer_block_model",
    "overlapping_block_model",
    "ring_of_cliques",
    "sbm",
    "signed_block_model",
    "two_mode_block_model",
]
