"""The layers of docs/architecture.md: nothing imports from a layer above its own."""

import ast
from pathlib import Path

import coterie

ROOT = Path(coterie.__file__).parent

# From the bottom up. The modules of one layer may import each other.
LAYERS = [
    "errors phrases version",
    "kernels runtime thresholds",
    "graph io",
    "examples generators",
    "multilevel",
    "models",
    "optimize",
    "controls geometry inference spectra",
    "metrics",
    "results",
    "methods",
    "apply bayes distributed",
    "interop plot view",
    "precompile",
    "cli __main__",
]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}


def height(module):
    """None for a name that is in no layer."""
    return HEIGHTS.get(module.partition(".")[0])


def imported(path):
    """The package's names that a file imports, inside functions and for types too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.removeprefix("coterie.") for name in names if name.startswith("coterie."))


def test_imports_point_down():
    upward = set()
    for path in ROOT.rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if module == "__init__":
            continue
        assert height(module) is not None, f"give {module} a layer"
        for name in imported(path):
            # A public name, such as `coterie.Graph`, lies where it is defined.
            home = coterie._HOMES.get(name, name.replace("CoterieError", "errors"))
            if height(home.replace("__version__", "version")) > height(module):
                upward.add((module, name.rpartition(".")[0] or name))
    # A Dask frame is an input like any other, so `Graph` must hand it over.
    assert upward == {("graph.graph", "distributed.ingest")}
