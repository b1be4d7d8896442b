"""Each community as a reader meets it: its name, its key members and what sets it apart."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from coterie.graph.graph import Graph
from coterie.io.output.cells import printable
from coterie.results.partition import Partition
from coterie.results.roles import BACKGROUND, COMMUNITY
from coterie.results.summary import quoted
from coterie.results.traits import Trait, traits

KEY_MEMBERS = 5
_NAMING_SHARE = 0.6


class Profiles:
    """What the report and the workbook say of each group, by its code.

    Attributes
    ----------
    roles
        Whether each is a community. Only communities have key members and traits.
    node_names
        What to call each node. No two are the same.
    key_members
        Positions of the members with the most weight of links inside, the strongest first.
    traits
        The attributes that are typical of some community.
    names
        From the attribute that sets a community apart, or else from its key members.
    """

    def __init__(self, result: Partition, attributes: Mapping[str, np.ndarray]) -> None:
        codes, k = result.codes, result.n_communities
        self.result, self.roles = result, result._roles
        self.node_names = _node_names(result.graph, attributes.get("name"))
        self.key_members = self.best(result._inner_strengths, KEY_MEMBERS)
        found = traits(attributes, codes, k, result.graph.sides) if COMMUNITY in self.roles else []
        self.traits = list(filter(None, map(self._of_communities, found)))
        self.names = self._names()

    def best(
        self, scores: np.ndarray, top: int, among: np.ndarray | None = None
    ) -> list[list[int]]:
        """For each community, its ``top`` members by their scores, of those ``among``."""
        codes = self.result.codes
        allowed = (self.roles == COMMUNITY)[codes]
        nodes = np.flatnonzero(allowed if among is None else allowed & among)
        nodes = nodes[np.lexsort((-scores[nodes], codes[nodes]))]
        bounds = np.searchsorted(codes[nodes], np.arange(self.roles.size + 1)).tolist()
        ranking = nodes.tolist()
        return [ranking[low : min(high, low + top)] for low, high in pairwise(bounds)]

    def distinction(self, code: int) -> str:
        """What sets a community apart, the sharpest first; empty if nothing does."""
        return "; ".join(
            f"{trait.name}: {trait.typical(code)}, against {trait.overall[code]} overall"
            for trait in self._distinctive(code)
        )

    def _distinctive(self, code: int) -> list[Trait]:
        found = [trait for trait in self.traits if trait.contrast[code] > 0]
        return sorted(found, key=lambda trait: -trait.contrast[code])

    def _of_communities(self, trait: Trait) -> Trait | None:
        kept = self.roles == COMMUNITY
        values = [value if keep else None for value, keep in zip(trait.values, kept, strict=True)]
        medians = None if trait.medians is None else np.where(kept, trait.medians, np.nan)
        trait = trait._replace(values=values, medians=medians, contrast=trait.contrast * kept)
        return trait if any(values) else None

    def _names(self) -> list[str]:
        marks = list(map(self._mark, range(self.roles.size)))
        uses, n_background = Counter(marks), np.count_nonzero(self.roles == BACKGROUND)
        names = []
        for code, (label, mark) in enumerate(zip(self.result.ids.tolist(), marks, strict=True)):
            members = [quoted(self.node_names[node]) for node in self.key_members[code][:3]]
            if self.roles[code] == BACKGROUND:
                names.append("Background" if n_background == 1 else f"Background, piece {label}")
            elif self.roles[code] != COMMUNITY:
                names.append(f"Piece {label}")
            elif mark:
                names.append(mark if uses[mark] == 1 else f"{mark}, around {members[0]}")
            else:
                names.append(("Around " if members[2:] else "") + " and ".join(members[:2]))
        return names

    def _mark(self, code: int) -> str | None:
        """The value that most members have, and few others."""
        for trait in self._distinctive(code):
            if trait.medians is None and trait.shares[code] >= _NAMING_SHARE:
                return f"{trait.name}: {trait.values[code]}"
        return None


def _node_names(graph: Graph, shown: np.ndarray | None) -> list[str]:
    names = ids = [printable(str(node)) for node in graph.node_ids.tolist()]
    if graph.sides is not None and graph.side_names and len(set(ids)) < len(ids):
        sides = [printable(graph.side_names[side]) for side in graph.sides.tolist()]
        names = ids = [f"{side} {node}" for side, node in zip(sides, ids, strict=True)]
    if shown is not None:
        given = zip(shown.tolist(), pd.isna(shown).tolist(), ids, strict=True)
        names = [node if missing else printable(str(name)) or node for name, missing, node in given]
        names = _told_apart(names, ids)
    return _told_apart(names, range(1, len(names) + 1))  # The number 7 and the text "7".


def _told_apart(names: list[str], additions: Iterable[object]) -> list[str]:
    if len(set(names)) == len(names):
        return names
    uses = Counter(names)
    pairs = zip(names, additions, strict=True)
    return [name if uses[name] == 1 else f"{name} ({addition})" for name, addition in pairs]
