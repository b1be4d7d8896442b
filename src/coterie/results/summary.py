"""A result in plain words."""

import math
import textwrap
from typing import Any

from coterie.io.output.cells import printable
from coterie.models.selection import STRONG_EVIDENCE
from coterie.phrases import counted
from coterie.results.remarks import asks_one_group, is_noise, remarks, sizes_asked
from coterie.results.roles import BACKGROUND, COMMUNITY

_WIDTH = 100
_NAME_WIDTH = 28
_NULLS = {
    "degree": "a random graph with the same degrees",
    "uniform": "a random graph with as many edges",
}
_JUDGEMENTS = {
    "none": "No evidence that these groups are denser than chance ({}).",
    "weak": "Weak evidence ({}): {} could show as much. Take it as a hint.",
    "strong": "Strong evidence ({}): {} would hardly ever show as much.",
}
_NO_GAPS = "No evidence that gaps part all these groups ({})."


def count_communities(count: int) -> str:
    return "1 community" if count == 1 else f"{count:,} communities"


def grade(evidence: float) -> str:
    return "none" if evidence <= 0 else "weak" if evidence < STRONG_EVIDENCE else "strong"


def shown_members(facts: dict[str, Any], community: dict[str, Any]) -> list[Any]:
    """A described community's key members, by their display names if the graph has any."""
    if community["role"] != COMMUNITY:
        return [f"({community['role']})"]
    members, sides = community.get("key_names", community["key_members"]), facts.get("sides", ())
    # Where the two sides share ids, a node is a pair of its side and its id.
    return [
        f"{node[0]} {node[1]}" if isinstance(node, tuple) and node and node[0] in sides else node
        for node in members
    ]


def wrapped(paragraph: str) -> str:
    return textwrap.fill(printable(paragraph), _WIDTH)


def aligned(rows: list[list[str]]) -> list[str]:
    """The lines of a table, with every column flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


def quoted(name: str) -> str:
    """A name as one of a list, where its own commas must not part it."""
    return f'"{name}"' if "," in name or ";" in name else name


def listed_groups(facts: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table of the largest groups: communities, and the background once."""
    background = [row for row in facts["largest"] if row["role"] == BACKGROUND][:1]
    return [row for row in facts["largest"] if row["role"] == COMMUNITY or row in background]


def unlisted(facts: dict[str, Any]) -> int:
    """How many communities that table leaves out."""
    return facts["roles"][COMMUNITY] - sum(row["role"] == COMMUNITY for row in facts["largest"])


def figures(facts: dict[str, Any]) -> str:
    """The evidence, with the bound on p where the result gives one."""
    is_bound = facts.get("has_structure") and facts["null"] != "geometric"
    bound = f", p at most {_power_of_ten(facts['log10_p'])}" if is_bound else ""
    return f"{facts['evidence']:,.1f} nats{bound}"


def summarize(facts: dict[str, Any]) -> str:
    """Put `Partition.describe` into words."""
    paragraphs = [_headline(facts)]
    if "has_structure" in facts:
        paragraphs += _verdict(facts)
    elif "evidence" in facts:
        chance = facts.get("chance", "a random graph")
        judgements = _JUDGEMENTS | ({"none": _NO_GAPS} if "chance" in facts else {})
        paragraphs.append(judgements[grade(facts["evidence"])].format(figures(facts), chance))
    paragraphs += remarks(facts)
    if "rate_in" in facts and not math.isnan(facts["rate_in"]):
        paragraphs.append(_cut(facts))
    if facts.get("k_estimated") and facts["k"]:
        paragraphs.append(
            f"k = {facts['k']:,} is an estimate from the eigenvalues; --k or k= sets it."
        )
    if "k_estimated" in facts and (apart := facts["n_communities"] - facts["k"]):
        paragraphs.append(f"Set apart, and not counted in k: {counted(apart, 'small component')}.")
    lines = list(map(wrapped, paragraphs))
    if listed_groups(facts):
        lines += ["", *_table(facts)]
    if facts["notes"]:
        lines += ["", *map(wrapped, facts["notes"])]
    return "\n".join(lines)


def _headline(facts: dict[str, Any]) -> str:
    marks = ["weighted"] * facts["weighted"] + ["directed"] * ("directed" in facts)
    edges = counted(facts["n_edges"], " ".join([*marks, "edge"]))
    among = f"among {counted(facts['n_nodes'], 'node')} and {edges}"
    if singles := facts["n_single_nodes"]:
        among += f", with {counted(singles, 'node')} alone"
    if is_noise(facts):
        return f"No communities {among}."
    count = count_communities(facts["roles"][COMMUNITY])
    return f"{count} {among}. Modularity {round(facts['modularity'], 3) + 0:.3f}."


def _verdict(facts: dict[str, Any]) -> list[str]:
    chance = facts.get("chance") or _NULLS[facts["null"]]
    if facts["evidence"] < 0:
        return [
            f"No evidence for the communities asked for: {chance} explains this one better, "
            f"by {-facts['evidence']:,.1f} nats."
        ]
    if asks_one_group(facts):
        return ["One group was asked for, so nothing was tested."]
    if not facts["has_structure"]:
        sought = f"communities{sizes_asked(facts)}"
        verdict = [f"No evidence of {sought}: {chance} explains this one as well."]
        if split := facts["best_split"]:
            k = split["n_communities"]
            verdict.append(
                f"The best split found, into {k:,}, falls short by {-split['evidence']:,.1f} nats. "
                f"To see it anyway, use --cut {k} or result.hierarchy.cut({k})."
            )
        return verdict
    return [_JUDGEMENTS[grade(facts["evidence"])].format(figures(facts), chance)]


def _cut(facts: dict[str, Any]) -> str:
    return (
        f"The cut weighs {facts['cut_weight']:,.6g}: normalised cut {facts['ncut']:.3g}, ratio cut "
        f"{facts['ratio_cut']:.3g}. Fitted rates, for each product of two degrees: "
        f"{facts['rate_in']:.3g} within a side and {facts['rate_out']:.3g} between."
    )


def _power_of_ten(log10: float) -> str:
    """Rounded up, since it is a bound."""
    if log10 > -3:
        return f"{math.ceil(10 ** (log10 + 3)) / 1000:g}"
    return f"1e{math.ceil(log10)}"


def _table(facts: dict[str, Any]) -> list[str]:
    formats = {"community": "d", "size": ",", "density": ".3f", "conductance": ".3f"}
    if facts.get("has_structure"):
        formats["evidence"] = ",.1f"
    rows, groups = [list(formats)], listed_groups(facts)
    for community in groups:
        cells = ((community[name], form) for name, form in formats.items())
        rows.append(["-" if math.isnan(value) else format(value, form) for value, form in cells])
    lines = [f"{line}  " for line in aligned(rows)]
    lines[0] += "best connected"
    for place, community in enumerate(groups, 1):
        lines[place] += _names(shown_members(facts, community), _WIDTH - len(lines[place]))
    if more := unlisted(facts):
        lines.append(f"and {more:,} more")
    return lines


def _names(members: list[Any], width: int) -> str:
    names = [printable(str(member)) for member in members]
    names = [quoted(n if len(n) <= _NAME_WIDTH else n[: _NAME_WIDTH - 3] + "...") for n in names]
    while len(names) > 1 and len(", ".join(names)) > width:
        names.pop()
    return ", ".join(names)
