"""The result of `detect` under the geometric null."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coterie.geometry.recognition import CORRELATIONS, Geometry
from coterie.geometry.space import Clouds, Division
from coterie.graph.graph import Graph
from coterie.graph.sums import inner_and_outer
from coterie.inference.assessment import Assessment
from coterie.multilevel.level import NO_WEIGHTS
from coterie.results.detection import Detection, NestedLevel

_CHANCE = "the neighbour graph of one cloud", "noise around one common mode"


class Nesting(NamedTuple):
    """The levels that were found, in which graph, and what the input was taken for."""

    clouds: Clouds
    neighbours: Graph
    geometry: Geometry


class CloudLevel(NestedLevel):
    """A level of a `CloudDetection`. Its ``evidence`` is against one cloud, as the result's is."""

    _facts: dict[str, Any]

    def _findings(self) -> dict[str, Any]:
        return super()._findings() | self._facts


class CloudDetection(Detection):
    """A `Detection` of groups that gaps set apart. See docs/neighbour-graphs.md."""

    @property
    def _links(self) -> Graph:
        return self._found.nesting.neighbours

    @property
    def _division(self) -> Division:
        clouds = self._found.nesting.clouds
        return clouds.levels[clouds.chosen]

    @cached_property
    def _assessment(self) -> Assessment:
        """A node's confidence is the share of its nearest neighbours that are in its group."""
        rows = self._links.indptr, self._links.indices, NO_WEIGHTS
        inner, outer = inner_and_outer(*rows, self.codes.astype(np.int32))
        confidence = 1 - outer / np.maximum(inner + outer, 1)
        return Assessment(
            own_evidence=self._division.own_evidence, confidence=confidence, layers=[]
        )

    @cached_property
    def _coarser(self) -> list[NestedLevel]:
        clouds = self._found.nesting.clouds
        return list(map(self._level, clouds.levels[clouds.chosen + 1 :]))

    @cached_property
    def _finer(self) -> list[NestedLevel]:
        clouds = self._found.nesting.clouds
        return list(map(self._level, clouds.levels[: clouds.chosen]))

    def _level(self, division: Division) -> NestedLevel:
        level = CloudLevel(self, division.labels, division.evidence)
        level.__dict__["_facts"] = _facts(division, self._found.nesting.geometry)
        return level

    def _findings(self) -> dict[str, Any]:
        return super()._findings() | _facts(self._division, self._found.nesting.geometry)


def _facts(division: Division, geometry: Geometry) -> dict[str, Any]:
    is_sliced = (division.own_evidence <= 0) & (division.n_cuts > 0)
    return {
        "geometry": geometry.description,
        "chance": _CHANCE[geometry.kind == CORRELATIONS],
        "n_slices": int(np.count_nonzero(np.bincount(division.labels[is_sliced]))),
    }
