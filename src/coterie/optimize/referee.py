"""Judging between the degree model and the uniform one. See docs/evidence.md."""

import math

import numpy as np

from coterie.kernels.degrees import with_groups, without_groups
from coterie.kernels.evidence import BACKGROUND, SIZE
from coterie.optimize.grouping import Grouping

# Where degrees are uneven, the uniform model is a second try, and pays for being one.
_SECOND_MODEL_COST = math.log(10)
# Nats by which a partition's degrees may fit the uniform model worse than their own histogram.
_MISFIT = 10.0
# The misfit, in all and a node, that a search under the uniform model may yet mend.
_DOUBT, _DOUBT_A_NODE = 20.0, 0.15
# One small group that the degree model dissolved can pass for this much, or a nat a node.
_DISSOLVED = 200
# After such a search, this much a node is beyond mending.
_HOPELESS_A_NODE = 0.2
_LARGE_BACKGROUND, _OVERDISPERSED = 0.1, 2.0


class Referee:
    """Sets the two nulls against each other by how briefly they state a graph's degrees.

    The uniform model leaves the degrees to chance: binomial, with each group's own mean. The degree
    model states them outright, by their histogram or a bell curve, whichever is briefer.
    """

    def __init__(self, indptr: np.ndarray) -> None:
        self._n, frequency = float(indptr.size - 1), np.bincount(indptr[1:] - indptr[:-1])
        self._outright, self._ungrouped = without_groups(frequency, self._n, float(indptr[-1]))
        self.first = "degree" if self._outright > self._ungrouped else "uniform"

    def misfit(self, groups: np.ndarray) -> float:
        """Nats that stating the degrees outright saves, against the uniform model's groups."""
        return self._outright - with_groups(groups, self._n)[0]

    def fit_well(self, groups: np.ndarray) -> bool:
        """Whether the degrees vary about as little within these groups as chance would have it."""
        return with_groups(groups, self._n)[2] <= _OVERDISPERSED

    def is_mendable(self, groups: np.ndarray) -> bool:
        """Whether the uniform model is worth a search, from the groups that the other found."""
        uniform, _, dispersion = with_groups(groups, self._n)
        # Groups that were missed could explain degrees that vary too much, but not too little.
        missed = _DOUBT_A_NODE * self._n if dispersion > 1 else 0
        return self._outright - uniform < _DOUBT + missed + min(self._n, _DISSOLVED)

    def is_hopeless(self, groups: np.ndarray) -> bool:
        """Whether it is worth no more starts, having found these groups."""
        return self.misfit(groups) > _MISFIT + _HOPELESS_A_NODE * self._n

    def net(self, grouping: Grouping, by_degree: float) -> float:
        """The uniform model's evidence, less what the degrees explain with no communities.

        ``by_degree`` is the most evidence that the degree model has found.
        """
        uniform, by_class, _ = with_groups(grouping.groups, self._n)
        saving = max(self._outright, by_class) - self._ungrouped
        net = grouping.evidence - (saving + _SECOND_MODEL_COST if saving > 0 else 0.0)
        if self.first == "uniform":
            return net
        # The degree model is conservative in dense groups, and must not lose for that alone to a
        # partition that sorts nodes by degree. To call many nodes noise where it has found
        # communities, the degrees must fit well and the win must be clear.
        fits = self._outright - uniform <= _MISFIT
        if by_degree > 0 and grouping.groups[BACKGROUND, SIZE] >= _LARGE_BACKGROUND * self._n:
            fits = fits and self.fit_well(grouping.groups) and net >= by_degree + _MISFIT
        return net if fits else -math.inf
