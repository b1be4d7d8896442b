"""Which groups of a result are communities, and which only hold the nodes that are in none."""

from typing import Any

import numpy as np

COMMUNITY, BACKGROUND, PIECE = ROLES = "community", "background", "piece"


def roles_of(result: Any) -> np.ndarray:
    """For each group, by its code: a community, part of the background, or a disconnected piece.

    Only `detect` tells them apart. Its pieces are the components that it did not weigh.
    """
    roles = np.full(result.n_communities, COMMUNITY, object)
    if not hasattr(result, "has_structure"):
        return roles
    detached = np.flatnonzero(result._tally.cut == 0)
    if result.evidence == 0 and detached.size == roles.size:
        return np.full_like(roles, PIECE)
    if result.options.get("k") or result._found.n_set_apart:
        by_size = detached[np.argsort(result.sizes[detached], kind="stable")]
        roles[by_size[: result._found.n_set_apart]] = PIECE
    elif not (unweighed := np.isnan(result._columns(np.arange(roles.size))["evidence"])).all():
        roles[detached[unweighed[detached]]] = PIECE
    roles[result.codes[result.in_background]] = BACKGROUND
    return roles


def role_facts(result: Any, roles: np.ndarray) -> dict[str, Any]:
    """How many groups have each role, and how many groups the communities make at each level."""
    facts: dict[str, Any] = {"roles": {role: int(np.sum(roles == role)) for role in ROLES}}
    if levels := getattr(result, "levels", ()):
        placed = (roles == COMMUNITY)[result.codes]
        counts = (np.count_nonzero(np.bincount(level.codes[placed])) for level in levels)
        facts["communities_by_level"] = list(map(int, counts))
    return facts
