"""One offline page about a result, to send to a colleague."""

import base64
import json
import os
import zlib
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from coterie.errors import CoterieError
from coterie.graph.graph import Graph, as_graph
from coterie.graph.modes import renamed
from coterie.io.names import locate
from coterie.io.output.cells import printable
from coterie.io.output.destination import STANDARD, check_destinations, write_outputs
from coterie.results.partition import Partition
from coterie.results.verdict import Verdict, verdict_of

MOST_NODES = 3_000_000
MOST_EDGES = 30_000_000

_SCRIPTS = (
    *("data", "tree", "advice", "address", "parts", "arrange", "scenes", "labels", "map"),
    *("gestures", "panel", "export", "table", "search", "app"),
)


def report(
    graph: Any,
    result: Any,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    threads: int | None = None,
) -> None:
    """Write an HTML page with the verdict, a map, a table of communities and a search for nodes.

    The page needs no network. It holds every name and every edge, so it discloses the graph.

    Parameters
    ----------
    graph
        The graph that was divided, or anything that makes it. Its ``attributes`` give the display
        names and what is typical of each community.
    result
        A `Partition` from any method, or a `Posterior`.
    path
        The file to write. It is replaced whole or not at all.
    title
        The page's heading.
    threads
        As in `detect`.

    Returns
    -------
    None
    """
    if not isinstance(path, str | os.PathLike):
        raise CoterieError(f"path must name a file, not be a {type(path).__name__}")
    source = [os.fspath(graph)] if isinstance(graph, str | os.PathLike) else []
    check_destinations([os.fspath(path)], source)
    if title is None:
        title = title_for(source[0] if source else STANDARD)
    data = page(graph, result, title, threads)
    write_outputs((os.fspath(path), lambda stream: stream.write(data)))


def page(graph: Any, result: Any, title: str, threads: int | None) -> bytes:
    """The file that `report` writes."""
    from coterie.results.profiles import Profiles
    from coterie.view.contents import contents

    result = result if isinstance(result, str) else getattr(result, "partition", result)
    if not isinstance(result, Partition):
        raise CoterieError(
            f"result must come from a method such as detect, not be a {type(result).__name__}"
        )
    check_size(as_graph(result.graph))
    profiles = Profiles(result, _attributes(as_graph(graph), result.graph))
    verdict = verdict_of(result)
    text = Template(_asset("page.html")).substitute(
        _words(verdict),
        title=_text(title),
        style=_asset("page.css"),
        blocks="\n".join(_block(*named) for named in contents(profiles, verdict.grade, threads)),
        script='"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
    )
    return text.encode()


def title_for(file: str) -> str:
    return "Community report" if file == STANDARD else f"Communities in {Path(file).name}"


def check_size(graph: Graph) -> None:
    """Refuse a graph that a browser could not hold."""
    if graph.n_nodes > MOST_NODES or graph.n_edges > MOST_EDGES:
        raise CoterieError(
            f"a report holds at most {MOST_NODES:,} nodes and {MOST_EDGES:,} edges, and this graph "
            f"has {graph.n_nodes:,} and {graph.n_edges:,}: report on a part of it"
        )


def _attributes(graph: Graph, divided: Graph) -> Mapping[str, np.ndarray]:
    """The attributes of both graphs, in the order of the divided one's nodes."""
    if graph is divided:
        return graph.attributes
    positions = locate(renamed(divided.nodes, divided.modes, graph), graph.nodes)
    same = graph.n_nodes == divided.n_nodes and (positions >= 0).all()
    if not same or ((graph.adjacency[positions][:, positions] > 0) != (divided.adjacency > 0)).nnz:
        raise CoterieError(
            f"the result is of another graph: the nodes or edges of its {divided!r} "
            f"are not those of this {graph!r}"
        )
    return {**divided.attributes, **{k: v[positions] for k, v in graph.attributes.items()}}


def _words(verdict: Verdict) -> dict[str, str]:
    return {
        "grade": verdict.grade,
        "headline": verdict.headline,
        "finding": _text(verdict.finding),
        "remarks": "".join(f"<li>{_text(remark)}</li>" for remark in verdict.remarks),
        "figures": _definitions({name: f"{count:,}" for name, count in verdict.counts.items()}),
        "details": _definitions(verdict.details),
        "notes": "".join(f"<p>{_text(note)}</p>" for note in verdict.notes),
    }


def _definitions(terms: dict[str, str]) -> str:
    return "".join(f"<div><dt>{_text(k)}</dt><dd>{_text(v)}</dd></div>" for k, v in terms.items())


def _block(name: str, value: Any) -> str:
    """Compressed data, in base 64, where no name can close the element."""
    if not isinstance(value, np.ndarray):
        kind, data = "json", json.dumps(value, separators=(",", ":"), allow_nan=False).encode()
    else:
        if value.dtype.kind == "f":
            kind, words = "float", value.astype("<f4")
        else:  # With the sign in the lowest bit, small numbers have empty high bytes.
            kind, words = "int", ((value << 1) ^ -(value < 0).astype(np.int64)).astype("<u4")
        data = words.view(np.uint8).reshape(-1, 4).T.tobytes()
    text = base64.b64encode(zlib.compress(data, 4)).decode()
    return f'<script type="text/plain" id="data-{name}" data-kind="{kind}">{text}</script>'


def _asset(name: str) -> str:
    return files("coterie.view").joinpath("page", name).read_text("utf-8")


def _text(text: str) -> str:
    return escape(printable(str(text)))
