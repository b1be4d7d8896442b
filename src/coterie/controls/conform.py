"""Bending a whole graph's partition to the limits, with its minor components set apart."""

import numpy as np

from coterie.controls.limits import Limits
from coterie.controls.reshape import Reshaper
from coterie.models.network import Network, ranked_level
from coterie.multilevel.clusters import FREE
from coterie.multilevel.level import renumber
from coterie.runtime.context import Context


class Conformer:
    """Refuses limits that cannot be met when it is made, so before any search."""

    def __init__(self, network: Network, limits: Limits) -> None:
        self._graph, component = network.graph, network.component
        apart = limits.set_apart(component) if component.size else np.empty(0, np.bool_)
        self.n_set_apart = int(np.count_nonzero(apart))
        self._parts = []
        for counted in (True, False):
            nodes = apart[component] != counted
            if counted or nodes.any():
                within = limits.among(nodes, counted)
                self._parts.append(
                    (
                        nodes,
                        within,
                        within.counts(np.unique(component[nodes], return_inverse=True)[1]),
                    )
                )

    def run(
        self, groups: np.ndarray, null: str, has_structure: bool, context: Context
    ) -> np.ndarray:
        """Labels within the limits: ``groups`` itself, if it meets them."""
        bent = groups
        for nodes, limits, counts in self._parts:
            labels = groups[nodes].astype(np.int32)
            renumber(labels, int(labels.max(initial=0)) + 1)
            if limits.are_met(np.bincount(labels)) and not limits.ids.size:
                continue
            network = Network(self._graph, null, context.pool, nodes)
            if network.base.indices.size:
                base, model = ranked_level(self._graph, nodes), network.selection().models[0]
                labels = Reshaper(base, model, limits, counts, context).run(labels, has_structure)
            else:
                labels = np.where(limits.anchors == FREE, labels, labels.size + limits.anchors)
            bent = bent.copy()
            bent[nodes] = labels + bent.max() + 1
        return bent
