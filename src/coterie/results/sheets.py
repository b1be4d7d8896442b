"""The sheets of a workbook that are for people: the verdict, and a row for each community."""

from collections.abc import Iterable

import numpy as np

from coterie.results.partition import Partition
from coterie.results.profiles import Profiles
from coterie.results.roles import COMMUNITY
from coterie.results.summary import quoted
from coterie.results.verdict import verdict_of

_LONGEST_TEXT = 2_000  # A cell has a limit, and a summary must not be what breaks it.


def reader_sheets(result: Partition) -> dict[str, dict[str, np.ndarray]]:
    """The columns of each sheet, by its name."""
    return {"verdict": _verdict(result), "by community": _communities(result)}


def _verdict(result: Partition) -> dict[str, np.ndarray]:
    verdict = verdict_of(result)
    rows = [
        ("What was found", verdict.finding),
        *(("", remark) for remark in verdict.remarks),
        *((name, f"{count:,}") for name, count in verdict.counts.items()),
        ("Other sheets", '"by community" has a row for each group, "communities" for each node.'),
        ("", ""),
        ("Details for analysts", ""),
        *verdict.details.items(),
        *(("Input", note) for note in verdict.notes),
    ]
    topics, texts = zip(*rows, strict=True)
    return {"Verdict": _texts(topics), verdict.headline: _texts(texts)}


def _communities(result: Partition) -> dict[str, np.ndarray]:
    graph, k = result.graph, result.n_communities
    profiles = Profiles(result, graph.attributes)
    columns = {"community": result.ids, "name": _texts(profiles.names), "size": result.sizes}
    if graph.sides is not None and graph.side_names:
        for name, side in zip(graph.side_names, (~graph.sides, graph.sides), strict=True):
            columns[f"size: {name}"] = np.bincount(result.codes[side], minlength=k)
    if COMMUNITY in profiles.roles:
        columns["key members"] = _texts(
            ", ".join(quoted(profiles.node_names[node]) for node in nodes)
            for nodes in profiles.key_members
        )
        columns["what sets it apart"] = _texts(map(profiles.distinction, range(k)))
    order = np.lexsort((-result.sizes, profiles.roles != COMMUNITY))
    return {name: values[order] for name, values in columns.items()}


def _texts(texts: Iterable[str]) -> np.ndarray:
    return np.array([text[:_LONGEST_TEXT] for text in texts], object)
