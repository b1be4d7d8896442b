"""Find communities in networks, with the evidence that they are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from coterie.errors import CoterieError
from coterie.version import __version__

if TYPE_CHECKING:
    from coterie import generators, metrics
    from coterie.detection import Detection
    from coterie.graph import Graph, read
    from coterie.methods.detect import detect
    from coterie.methods.modularity import maximize_modularity
    from coterie.partition import Partition

# Names load on first use, so that `import coterie` costs neither Numba nor pandas.
_SUBMODULES = {"generators", "metrics"}
_HOMES = {
    "Detection": "detection",
    "Graph": "graph",
    "Partition": "partition",
    "detect": "methods.detect",
    "maximize_modularity": "methods.modularity",
    "read": "graph",
}

__all__ = [
    "CoterieError",
    "Detection",
    "Graph",
    "Partition",
    "__version__",
    "detect",
    "generators",
    "maximize_modularity",
    "metrics",
    "read",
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
