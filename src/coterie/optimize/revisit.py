"""Mending a partition around the nodes whose links have changed."""

import numpy as np

from coterie.kernels.evidence import VOLUME
from coterie.optimize.ground import Ground
from coterie.optimize.grouping import Grouping
from coterie.optimize.merging import Summit, connect_and_merge
from coterie.optimize.splitting import split, trees

# A group is searched again with a chance that reaches 1 when this share of its nodes has changed,
# so that the work follows the change, and many small changes add up to a search.
_SHARE_WORTH_A_SEARCH = 0.3


def revisit(ground: Ground, grouping: Grouping, changed: np.ndarray) -> Summit:
    """Move the changed nodes and whoever follows, and split or merge the groups that they stir."""
    grouping = ground.polished(grouping, changed.copy())
    count = grouping.n_labels
    stirred = np.bincount(grouping.labels[changed], minlength=count)
    share = stirred / np.maximum(np.bincount(grouping.labels, minlength=count), 1)
    luck = (ground.context.order(count) + 1) / count
    chosen = (share >= _SHARE_WORTH_A_SEARCH * np.sqrt(luck)) & (grouping.groups[:, VOLUME] > 0)
    searched = chosen.take(grouping.labels)
    split(ground, grouping, trees, chosen=chosen)
    return connect_and_merge(ground, grouping, changed | searched)
