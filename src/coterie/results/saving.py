"""Save a result, and load it again."""

import os
from collections.abc import Mapping
from itertools import count, takewhile
from types import MappingProxyType
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.kinds import kind_options
from coterie.graph.labels import Labelling, as_labelling
from coterie.io.output.destination import check_destinations, write_outputs
from coterie.io.output.results import format_of, write_labels
from coterie.io.output.stored import KEPT
from coterie.phrases import counted
from coterie.results.tables import node_table

if TYPE_CHECKING:
    import pandas as pd


class Saved(Labelling):
    """Communities from a file. They serve wherever labels do.

    Attributes
    ----------
    nodes, labels
        The names, and their communities as they were saved.
    in_background
        For each node, whether the file says that it is in no community.
    method, options, seed, version, null, background, next_id, evidence, confidence, levels
        As on the result that was saved; ``None`` or empty where the file does not hold them. Each
        of the ``levels`` is a `Saved` too.
    graph_kind
        The ``two_mode``, ``directed`` and ``layer`` that read a graph of the result's kind, or
        ``None`` where the file does not hold them.
    """

    in_background: np.ndarray
    method: str | None = None
    options: Mapping[str, Any] = MappingProxyType({})
    seed: int | None = None
    version: str | None = None
    null: str | None = None
    background: int | None = None
    next_id: int | None = None
    evidence: float | None = None
    graph_kind: Mapping[str, Any] | None = None
    confidence: np.ndarray | None = None
    levels: "tuple[Saved, ...] | None" = None

    @property
    def labels(self) -> np.ndarray:
        return self.communities[self.codes]

    @property
    def n_communities(self) -> int:
        """The number of communities."""
        return len(self.communities)

    def to_dict(self) -> dict[Any, Any]:
        """The community of each node.

        Returns
        -------
        dict
            From each node's name to its label.
        """
        return dict(zip(np.asarray(self.nodes).tolist(), self.labels.tolist(), strict=True))

    def to_frame(self, *, confidence: bool = False, levels: bool = False) -> "pd.DataFrame":
        """A row for each node, as from `Partition.to_frame`.

        Parameters
        ----------
        confidence, levels
            Whether to add these columns.

        Returns
        -------
        pandas.DataFrame
            The nodes, in the order of the file.
        """
        import pandas as pd

        return pd.DataFrame(node_table(self, confidence=confidence, levels=levels))

    def __repr__(self) -> str:
        nodes, groups = counted(len(self.codes), "node"), counted(self.n_communities, "group")
        return f"<Saved: {nodes} in {groups}>"


def save(
    result: Any, path: str | os.PathLike[str], *, confidence: bool = False, levels: bool = False
) -> None:
    """Write a result. The file is replaced whole or not at all.

    Parameters
    ----------
    result
        What any method, or `load`, returns.
    path
        Its ending chooses the format: ``.csv``, ``.tsv``, ``.json``, ``.parquet``, ``.xlsx``,
        ``.graphml`` or ``.gexf``. A further ``.gz`` compresses the file.
    confidence, levels
        Whether CSV and TSV get these columns. The other formats always keep them.

    Returns
    -------
    None
    """
    if not (hasattr(result, "nodes") and hasattr(result, "labels")):
        raise CoterieError(f"save takes a result and then a path, not a {type(result).__name__}")
    name = os.fspath(path)
    form = format_of(name)
    check_destinations([name])
    write_outputs((name, lambda stream: write_result(stream, form, result, confidence, levels)))


def write_result(
    stream: IO[bytes], form: str, result: Any, confidence: bool = False, levels: bool = False
) -> None:
    """Write a result to an open file. JSON alone has room for all that it says of itself."""
    partition, facts, sheets = getattr(result, "partition", result), {}, None
    if form not in ("csv", "tsv"):
        confidence |= getattr(partition, "confidence", None) is not None
        levels |= getattr(partition, "levels", None) is not None
        facts = _facts(result, whole=form == "json")
    columns = node_table(partition, confidence=confidence, levels=levels)
    if form == "xlsx" and hasattr(partition, "describe"):
        from coterie.results.sheets import reader_sheets

        sheets = reader_sheets(partition)
    write_labels(stream, form, columns, facts, getattr(partition, "graph", None), sheets)


def _facts(result: Any, *, whole: bool) -> dict[str, Any]:
    facts = result.describe() if whole and hasattr(result, "describe") else {}
    facts |= {name: getattr(result, name, None) for name in KEPT}
    if (graph := getattr(getattr(result, "partition", result), "graph", None)) is not None:
        facts["graph_kind"] = kind_options(graph)
    if (levels := getattr(result, "levels", None)) is not None:
        summaries = [{"n_communities": it.n_communities, "evidence": it.evidence} for it in levels]
        facts.setdefault("levels", summaries)
    return facts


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

    Returns
    -------
    Saved
        The nodes and their labels, with what else the file holds of the result.
    """
    from coterie.io.labels import read_result

    labelling, details, facts = read_result(file, encoding)
    saved = _saved(labelling, facts, details.get("background"))
    saved.confidence = details.get("confidence")
    columns = list(takewhile(details.__contains__, map("level_{}".format, count())))
    if columns or "levels" in facts:
        stated = dict(enumerate(facts.get("levels") or ()))
        saved.levels = tuple(
            _saved(
                as_labelling(details[name])._replace(nodes=saved.nodes, modes=saved.modes),
                {"evidence": stated.get(number, {}).get("evidence")},
            )
            for number, name in enumerate(columns)
        )
    return saved if graph is None else named_like(saved, graph)


def named_like(saved: Saved, graph: Any) -> Saved:
    """A copy in which a name that is written like one of the graph's nodes is that node."""
    from coterie.graph.graph import as_graph
    from coterie.io.labels import spelled_like

    named = spelled_like(saved, as_graph(graph))

    def renamed(old: Saved) -> Saved:
        new = Saved(*old._replace(nodes=named.nodes, modes=named.modes))
        vars(new).update(vars(old), levels=old.levels and tuple(map(renamed, old.levels)))
        return new

    return renamed(saved)


def _saved(labelling: Labelling, facts: dict[str, Any], marked: np.ndarray | None = None) -> Saved:
    """``marked`` is the column ``background``. A file without one may state a single such id."""
    saved = Saved(*labelling)
    vars(saved).update({name: facts[name] for name in KEPT if facts.get(name) is not None})
    if marked is None:
        marked = (saved.communities == saved.background)[saved.codes]
    saved.in_background = marked
    if not (saved.labels[marked] == saved.background).any():
        sizes = np.bincount(saved.codes[marked])
        saved.background = saved.communities.item(sizes.argmax()) if sizes.size else None
    return saved
