"""Choosing between models, from the graph and the partition alone. See docs/evidence.md."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coterie.kernels.degrees import with_groups, without_groups
from coterie.kernels.statistics import BACKGROUND, SIZE
from coterie.models.degree import DegreeTerm
from coterie.models.model import Model
from coterie.models.ranks import RankTerm
from coterie.models.term import Term
from coterie.models.uniform import UniformTerm
from coterie.multilevel.level import Level, group_stats
from coterie.runtime.threads import ThreadPool

NULLS = "auto", "degree", "uniform"
# This much evidence puts p under 0.01.
STRONG_EVIDENCE = math.log(100)

# Where degrees are uneven, the uniform model is a second try, and pays for being one.
_SECOND_MODEL_COST = math.log(10)
# Nats by which a partition's degrees may fit the uniform model worse than their own histogram.
_MISFIT = 10.0
# A search under the uniform model can mend about so much misfit for each node.
_MENDABLE = 0.3
# One small group that the degree model missed can add this much, or a nat for each node.
_LOST = 200
# Degrees that vary over twice as much as the uniform model expects need the degree model.
_OVERDISPERSED = 2.0


class Fit(NamedTuple):
    """A partition of the base level's nodes, with its evidence. Label 0 is the background."""

    labels: np.ndarray
    groups: np.ndarray
    model: Model  # calibrated to this partition
    evidence: float


class ModelSelection:
    """The models that may describe a graph, the likelier first, on one scale of evidence.

    The uniform model leaves the degrees to chance: binomial, with each group's own mean. The degree
    model must state them, by their histogram or a bell curve, whichever is briefer.
    """

    def __init__(
        self, base: Level, null: str, terms: Sequence[Term] = (), rivals: Sequence[Model] = ()
    ) -> None:
        """Other kinds of graph bring their ``terms``. Evidence must hold under ``rivals`` too."""
        self.base, self._rivals, self._n = base, rivals, float(base.n_nodes)
        self._chooses = null == "auto" and not terms
        if terms:
            self.models = [Model.of("degree", terms)]
            return
        nulls = [null]
        if self._chooses:
            uneven = self._degree_codes[0] > self._degree_codes[1]
            nulls = ["degree", "uniform"] if uneven else ["uniform"]
        self.models = [plain_model(base, null) for null in nulls]

    def contenders(self, groups: np.ndarray, slack: float = 0.0) -> list[Model]:
        """The models that are worth a search from these groups, given ``slack`` nats a node."""
        mendable = (_MENDABLE + slack) * self._n + min(self._n, _LOST)
        unfit = len(self.models) > 1 and self._misfit(groups) > mendable
        return self.models[:1] if unfit else self.models

    def likeliest(self, groups: np.ndarray) -> Model:
        """The model with the highest score for these groups, which takes no pass over the graph."""
        if len(self.models) == 1:
            return self.models[0]
        return max(
            self.models, key=lambda model: model.score(groups) - self._discount(model, groups)
        )

    def fit(
        self, labels: np.ndarray, groups: np.ndarray, pool: ThreadPool, pooling: bool = True
    ) -> Fit:
        """The partition under the model that gives it the most evidence.

        With ``pooling``, the groups that are no communities to a model are its background.
        """
        best = Fit(labels, groups, self.models[0], -math.inf)
        for model in self.models:
            kept = model.with_background(labels, groups) if pooling else (labels, groups)
            discount = self._discount(model, kept[1])
            if np.count_nonzero(kept[1][:, SIZE]) > 1 and discount < math.inf:
                model = model.calibrated(*kept, pool)
                if (found := float(model.score(kept[1]) - discount)) > best.evidence:
                    best = Fit(*kept, model, found)
        if best.evidence == -math.inf:
            return best
        against = [evidence(rival, best.labels, pool) for rival in self._rivals]
        return best._replace(evidence=float(min([best.evidence, *against])))

    def _discount(self, model: Model, groups: np.ndarray) -> float:
        """What the degrees explain with no communities, which the uniform model must not claim."""
        if not self._chooses or model.null != "uniform":
            return 0.0
        outright, ungrouped = self._degree_codes
        _, by_class, dispersion = with_groups(groups, self._n)
        if len(self.models) > 1:
            # Sorting nodes by degree, most of all into the background, must not pass for structure.
            sorted_out = groups[BACKGROUND, SIZE] and dispersion > _OVERDISPERSED
            if self._misfit(groups) > _MISFIT or sorted_out:
                return math.inf
        saving = max(outright, by_class) - ungrouped
        return saving + _SECOND_MODEL_COST if saving > 0 else 0.0

    def _misfit(self, groups: np.ndarray) -> float:
        """Nats that stating the degrees outright saves, against the uniform model's groups."""
        return self._degree_codes[0] - with_groups(groups, self._n)[0]

    @cached_property
    def _degree_codes(self) -> tuple[float, float]:
        indptr = self.base.indptr
        return without_groups(np.bincount(indptr[1:] - indptr[:-1]), self._n, float(indptr[-1]))


def plain_model(base: Level, null: str) -> Model:
    """Of an undirected graph, whose second channel, if it has one, is the ranks of its weights."""
    m = base.indices.size / 2
    edges = DegreeTerm(base, 0, m) if null == "degree" else UniformTerm(base, 0, m)
    return Model.of(null, [edges, RankTerm(base, 1, m)] if len(base.channels) > 1 else [edges])


def evidence(model: Model, labels: np.ndarray, pool: ThreadPool) -> float:
    """Of these labels under one model."""
    groups = group_stats(model.base, labels, int(labels.max()) + 1, pool)
    return model.calibrated(labels, groups, pool).score(groups)
