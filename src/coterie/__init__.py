"""Find communities in networks, with the evidence that they are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from coterie.errors import CoterieError
from coterie.version import __version__

if TYPE_CHECKING:
    from coterie import generators, metrics, plot, thresholds
    from coterie.apply.recommend import recommend
    from coterie.apply.timeline import Timeline
    from coterie.apply.track import track
    from coterie.apply.update import update
    from coterie.bayes.block_model import block_model
    from coterie.bayes.mixed_membership import mixed_membership
    from coterie.bayes.posterior import Posterior
    from coterie.graph.graph import Graph, read
    from coterie.interop.anndata import label_cells
    from coterie.methods.bisect import bisect
    from coterie.methods.correlations import cluster_correlations
    from coterie.methods.detect import detect
    from coterie.methods.local_clique import local_clique
    from coterie.methods.modularity import maximize_modularity
    from coterie.methods.p_clique import p_clique
    from coterie.methods.points import cluster_points
    from coterie.methods.scan import scan
    from coterie.methods.spectral import spectral
    from coterie.results.detection import Detection
    from coterie.results.partition import Partition
    from coterie.results.saving import load, save
    from coterie.view.report import report

# Names load on first use, so that `import coterie` costs neither Numba nor pandas.
_SUBMODULES = {"generators", "metrics", "plot", "thresholds"}
_HOMES = {
    "Detection": "results.detection",
    "Graph": "graph.graph",
    "Partition": "results.partition",
    "Posterior": "bayes.posterior",
    "Timeline": "apply.timeline",
    "bisect": "methods.bisect",
    "block_model": "bayes.block_model",
    "cluster_correlations": "methods.correlations",
    "cluster_points": "methods.points",
    "detect": "methods.detect",
    "label_cells": "interop.anndata",
    "load": "results.saving",
    "local_clique": "methods.local_clique",
    "maximize_modularity": "methods.modularity",
    "mixed_membership": "bayes.mixed_membership",
    "p_clique": "methods.p_clique",
    "read": "graph.graph",
    "recommend": "apply.recommend",
    "report": "view.report",
    "save": "results.saving",
    "scan": "methods.scan",
    "spectral": "methods.spectral",
    "track": "apply.track",
    "update": "apply.update",
}

__all__ = [
    "CoterieError",
    "Detection",
    "Graph",
    "Partition",
    "Posterior",
    "Timeline",
    "__version__",
    "bisect",
    "block_model",
    "cluster_correlations",
    "cluster_points",
    "detect",
    "generators",
    "label_cells",
    "load",
    "local_clique",
    "maximize_modularity",
    "metrics",
    "mixed_membership",
    "p_clique",
    "plot",
    "read",
    "recommend",
    "report",
    "save",
    "scan",
    "spectral",
    "thresholds",
    "track",
    "update",
]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"coterie.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'coterie' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"coterie.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
