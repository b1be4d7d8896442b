"""The evidence for labels that came from anywhere."""

from typing import Any

import numpy as np

from coterie.graph.labels import Labelling
from coterie.models.network import Network
from coterie.models.selection import Fit
from coterie.optimize.state import BlockState
from coterie.runtime.context import Context


def judge(network: Network, labels: np.ndarray, context: Context) -> Fit | None:
    """For labels of the searched nodes, with 0 for the background; None if they are one group.

    Groups that are no denser than chance join the background.
    """
    if not network.can_split:
        return None
    labels = labels.astype(np.int32)
    network.correct_for_strength(labels)
    selection = network.selection()
    state = BlockState.of_labels(selection.models[0], labels, context.pool)
    fit = selection.fit(state.labels, state.groups, context.pool)
    return fit if fit.evidence > -np.inf else None


def background_of(labels: Any, labelling: Labelling) -> np.ndarray:
    """Mark the communities of a labelling that its source, such as a result, calls background."""
    marked = np.zeros(labelling.communities.size, np.bool_)
    loose = getattr(labels, "in_background", None)
    if loose is not None and loose.any():
        marked = np.isin(labelling.communities, labels.labels[loose])
    return marked
