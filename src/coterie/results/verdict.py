"""A result in words for a reader who knows no statistics: the report's and the workbook's."""

import re
from typing import Any, NamedTuple

from coterie.io.output.cells import printable
from coterie.phrases import counted
from coterie.results.hierarchy import judge
from coterie.results.partition import Partition
from coterie.results.remarks import (
    asks_one_group,
    is_cut_of_clouds,
    is_noise,
    layer_name,
    remarks,
    sizes_asked,
)
from coterie.results.roles import COMMUNITY
from coterie.results.summary import count_communities, figures, grade
from coterie.runtime.sharding import ShardedArray

_HEADLINES = {
    "none": "No better than chance",
    "weak": "These communities may be chance",
    "strong": "These communities are more than chance",
    "untested": "These communities were not tested against chance",
}
_JUDGEMENTS = {
    "none": "{} would show groups as clear, so read nothing into them.",
    "weak": "{} could show groups as clear, so take them as a hint.",
    "strong": "{} would hardly ever show groups as clear.",
    "untested": "",
}
_OPTION = re.compile(r"[ (]--[a-z]")


class Verdict(NamedTuple):
    grade: str
    headline: str
    finding: str
    remarks: list[str]
    counts: dict[str, int]
    details: dict[str, str]  # for an analyst
    notes: list[str]  # on how the input was read


def verdict_of(result: Partition) -> Verdict:
    """Judge a result. One that brings no evidence of its own gets that of `metrics.evidence`."""
    facts = result.describe()
    # The cluster that holds the edges may be gone.
    if "evidence" not in facts and not isinstance(result.graph.indices, ShardedArray):
        facts["evidence"] = judge(result)
    given = grade(facts["evidence"]) if "evidence" in facts else "untested"
    noun = "Groups" if given == "none" and not is_noise(facts) else "Communities"
    counts = {noun: facts["roles"][COMMUNITY], "Nodes": facts["n_nodes"], "Links": facts["n_edges"]}
    return Verdict(
        given,
        _headline(facts, given),
        _finding(facts, given),
        remarks(facts),
        counts,
        _details(facts, given),
        list(filter(None, map(_without_advice, facts["notes"]))),
    )


def _headline(facts: dict[str, Any], given: str) -> str:
    if asks_one_group(facts):
        return "No communities were looked for"
    if is_noise(facts):
        return f"No communities{sizes_asked(facts)} were found"
    if facts.get("n_slices") and given == "strong":
        return "Only some of these divisions are more than chance"
    if is_cut_of_clouds(facts) and given == "strong":
        return "At least some of these divisions are more than chance"
    return _HEADLINES[given]


def _finding(facts: dict[str, Any], given: str) -> str:
    count = facts["roles"][COMMUNITY]
    is_geometric = "chance" in facts
    chance = "one cloud of points" if is_geometric else "links placed at random"
    if asks_one_group(facts):
        return "One group was asked for, so nothing was tested."
    if is_noise(facts):
        return f"This network shows groups{sizes_asked(facts)} no more clearly than {chance} would."
    judgement = _JUDGEMENTS[given].format(chance.capitalize())
    if given == "none" or facts.get("n_slices") or is_cut_of_clouds(facts):
        return f"The network was divided into {counted(count, 'group')}. {judgement}"
    links = "mostly positive" if "signs" in facts else "unusually many"
    mark = "that a gap sets apart" if is_geometric else f"with {links} links among them"
    return (
        f"The network has {count_communities(count)}. A community is a group of nodes {mark}. "
        f"{judgement}"
    ).strip()


def _without_advice(note: str) -> str:
    """A clause that names an option is for whoever ran the program."""
    clauses = [clause for clause in re.split(r"(?<=[.;]) ", note) if not _OPTION.search(clause)]
    return printable(re.sub(r";$", ".", " ".join(clauses)))


def _details(facts: dict[str, Any], given: str) -> dict[str, str]:
    details = {}
    if asks_one_group(facts):
        details["Evidence"] = "Not tested"
    elif is_noise(facts):
        details["Evidence"] = f"No evidence of communities{sizes_asked(facts)}"
    elif given != "untested":
        word = "No" if given == "none" else given.capitalize()
        details["Evidence"] = f"{word} evidence ({figures(facts)})"
    if not is_noise(facts):
        for row in facts.get("layers", ()):
            details[f"Evidence in {layer_name(facts, row)}"] = figures(row)
        if len(levels := facts.get("levels", ())) > 1:
            each = (f"{level['n_communities']:,} groups ({figures(level)})" for level in levels)
            details["Levels"] = "; ".join(each)
        details["Modularity"] = f"{round(facts['modularity'], 3) + 0:.3f}"
    settings = {**facts["options"], "seed": facts["seed"]}
    simple = (f"{k} {v}" for k, v in settings.items() if isinstance(v, str | int | float))
    details["Method"] = printable(", ".join([facts["method"], *simple]).replace("_", " "))
    return details | {"Made with": f"Coterie {facts['version']}"}
