"""The steps of `detect` under the geometric null, from a space to what a `Detection` holds."""

import numpy as np

from coterie.controls.conform import Conformer
from coterie.controls.limits import Limits
from coterie.geometry.choice import GEOMETRIC
from coterie.geometry.recognition import Geometry
from coterie.geometry.space import Clouds, Division, Space
from coterie.graph.crosstab import crosstab, heirs
from coterie.graph.graph import Graph
from coterie.models.network import Network
from coterie.results.clouds import Nesting
from coterie.results.detection import Finding
from coterie.runtime.context import Context


def find_clouds(space: Space, geometry: Geometry, limits: Limits, context: Context) -> Finding:
    """The clouds, or within limits the groups that keep best to their gaps."""
    if not limits.bind:
        return as_finding(space.search(), space.neighbours, geometry)
    graph = space.neighbours
    network = Network(graph, "uniform", context.pool)
    conformer, clouds = Conformer(network, limits), space.search()
    labels = clouds.levels[clouds.chosen].labels
    if limits.k is not None and limits.earlier is None:
        labels = clouds.cut(limits.k, ~limits.set_apart(network.component)[network.component])
    labels = conformer.run(labels, "uniform", False, context)
    found = as_finding(around(labels, clouds, space), graph, geometry)
    return found._replace(n_set_apart=conformer.n_set_apart)


def around(labels: np.ndarray, clouds: Clouds, space: Space) -> Clouds:
    """Other labels as the chosen level: above those that nest in them, and below the coarser ones.

    Each group goes whole to the coarser group that has most of it.
    """
    count = _count(labels)
    finer = [level for level in clouds.levels if _nests(level.labels, labels)]
    if finer and _count(finer[-1].labels) == count:
        return clouds._replace(chosen=len(finer) - 1)
    levels: list[Division] = [*finer, space.judge(labels)]
    for level in clouds.levels[clouds.chosen :]:
        below = levels[-1].labels
        above = heirs(below, level.labels, below.max() + 1)[below]
        if _count(above) < _count(below) and (judged := space.judge(above)).evidence > 0:
            levels.append(judged)
    return Clouds(levels, len(finer), None)


def as_finding(clouds: Clouds, neighbours: Graph, geometry: Geometry) -> Finding:
    result = clouds.levels[clouds.chosen]
    found = Finding(result.labels, GEOMETRIC, result.evidence)
    if not result.evidence and clouds.chosen and clouds.merges is not None:
        slices = clouds.levels[0]
        found = found._replace(best_split=Finding(slices.labels, GEOMETRIC, slices.evidence))
    return found._replace(nesting=Nesting(clouds, neighbours, geometry))


def _count(labels: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(labels)))


def _nests(finer: np.ndarray, coarser: np.ndarray) -> bool:
    return crosstab(finer, coarser)[0].size == _count(finer)
