"""Save a result, and load it again."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.labels import Labelling
from coterie.io.edges import counted
from coterie.io.output.destination import check_destinations, write_outputs
from coterie.io.output.results import format_of, write_labels
from coterie.io.output.stored import KEPT

if TYPE_CHECKING:
    import pandas as pd


class Saved(Labelling):
    """Communities from a file. They serve wherever labels do.

    Attributes
    ----------
    nodes, labels
        The names, and their communities as they were saved.
    method, options, seed, version, background, next_id
        As on the result that was saved; ``None`` or empty where the file does not hold them.
    """

    method: str | None = None
    options: Mapping[str, Any] = MappingProxyType({})
    seed: int | None = None
    version: str | None = None
    background: int | None = None
    next_id: int | None = None

    @property
    def labels(self) -> np.ndarray:
        return self.communities[self.codes]

    @property
    def n_communities(self) -> int:
        return len(self.communities)

    def to_dict(self) -> dict[Any, Any]:
        """The community of each node."""
        return dict(zip(np.asarray(self.nodes).tolist(), self.labels.tolist(), strict=True))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each node: ``node`` and ``community``."""
        import pandas as pd

        return pd.DataFrame({"node": self.nodes, "community": self.labels})

    def __repr__(self) -> str:
        return (
            f"<Saved: {counted(len(self.codes), 'node')} in {counted(self.n_communities, 'group')}>"
        )


def save(result: Any, path: str | os.PathLike[str]) -> None:
    """Write a result. The file is replaced whole or not at all.

    Parameters
    ----------
    result
        What any method, or `load`, returns.
    path
        Its ending chooses the format: ``.csv``, ``.tsv``, ``.json``, ``.parquet``, ``.xlsx``,
        ``.graphml`` or ``.gexf``. A further ``.gz`` compresses the file.
    """
    if not (hasattr(result, "nodes") and hasattr(result, "labels")):
        raise CoterieError(f"save takes a result and then a path, not a {type(result).__name__}")
    name = os.fspath(path)
    form = format_of(name)
    check_destinations([name])
    write_outputs((name, lambda stream: write_result(stream, form, result)))


def write_result(stream: IO[bytes], form: str, result: Any) -> None:
    """Write a result to an open file. JSON alone has room for all that it says of itself."""
    facts = result.describe() if form == "json" and hasattr(result, "describe") else {}
    facts |= {name: getattr(result, name, None) for name in KEPT}
    partition, sheets = getattr(result, "partition", result), None
    if form == "xlsx" and hasattr(partition, "describe"):
        from coterie.results.sheets import reader_sheets

        sheets = reader_sheets(partition)
    graph = getattr(partition, "graph", None)
    write_labels(stream, form, result.nodes, result.labels, facts, graph, sheets)


def load(
    file: str | os.PathLike[str] | IO[Any], *, graph: Any = None, encoding: str | None = None
) -> Saved:
    """Read what `save` wrote, or a table of nodes and labels from another program.

    Parameters
    ----------
    file
        A path, an open file, or ``"-"`` for standard input.
    graph
        If given, a name that is written like one of its nodes becomes that node. CSV needs this
        for names other than integers and text, such as tuples.
    encoding
        The text encoding, if it is not UTF-8.
    """
    from coterie.graph.graph import as_graph
    from coterie.io.labels import read_result, spelled_like

    labelling, facts = read_result(file, encoding)
    saved = Saved(*(labelling if graph is None else spelled_like(labelling, as_graph(graph).nodes)))
    vars(saved).update({name: facts[name] for name in KEPT if facts.get(name) is not None})
    return saved
