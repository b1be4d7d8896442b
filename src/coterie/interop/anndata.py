"""Labelling the cells of an AnnData object in place, as Scanpy's tools do."""

from typing import Any

from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.io.objects.graphs import from_anndata, is_instance
from coterie.io.request import Request
from coterie.methods.detect import detect
from coterie.results.detection import Detection


def label_cells(
    adata: Any, key_added: str = "coterie", *, neighbors_key: str = "neighbors", **options: Any
) -> Detection:
    """Run `detect` on the cells' neighbour graph, and write the communities into ``adata``.

    Parameters
    ----------
    adata
        An AnnData object, after ``scanpy.pp.neighbors``.
    key_added
        ``obs[key_added]`` gets the communities, as the categories ``"0"``, ``"1"``, ... from the
        largest; ``obs[key_added + "_confidence"]`` gets each cell's confidence; and
        ``uns[key_added]`` gets the verdict.
    neighbors_key
        The ``key_added`` that was given to ``scanpy.pp.neighbors``, if any.
    **options
        As in `detect`, such as ``k``.

    Returns
    -------
    Detection
        The whole result, with its labels in the order of the cells.
    """
    import pandas as pd

    if not is_instance(adata, "anndata", "AnnData"):
        raise CoterieError(f"label_cells takes an AnnData object, not a {type(adata).__name__}")
    result = detect(
        Graph(from_anndata(adata, neighbors_key, Request())), **{"null": "geometric", **options}
    )
    adata.obs[key_added] = pd.Categorical.from_codes(result.codes, result.ids.astype(str))
    adata.obs[f"{key_added}_confidence"] = result.confidence.copy()
    # Scanpy would go on using the colours of an earlier run's categories.
    adata.uns.pop(f"{key_added}_colors", None)
    facts = "has_structure", "evidence", "null", "seed", "version"
    adata.uns[key_added] = {name: getattr(result, name) for name in facts}
    return result
