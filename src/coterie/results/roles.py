"""Which groups of a result are communities, and which only hold the nodes that are in none."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from coterie.results.partition import Partition

COMMUNITY, BACKGROUND, PIECE = ROLES = "community", "background", "piece"


def roles_of(result: "Partition") -> np.ndarray:
    """For each group, by its code: a community, part of the background, or a disconnected piece."""
    roles = np.full(result.n_communities, COMMUNITY, object)
    if not hasattr(result, "has_structure"):
        return roles
    is_detached = result._tally.cut == 0
    if getattr(result, "evidence", None) == 0 and is_detached.all():
        return np.full_like(roles, PIECE)
    roles[result.ids == getattr(result, "background", None)] = BACKGROUND
    return roles
