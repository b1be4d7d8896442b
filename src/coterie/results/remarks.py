"""Plain sentences on what a result holds besides its communities, from `Partition.describe`.

The summary, the notebook view, the report and the workbook all use them.
"""

from typing import Any

from coterie.io.output.cells import printable
from coterie.phrases import counted
from coterie.results.roles import BACKGROUND, COMMUNITY, PIECE

# A node with less confidence than this is unsure of its community.
SURE_FROM = 0.8
_LISTED_LAYERS = 8


def is_noise(facts: dict[str, Any]) -> bool:
    """Whether `detect` found nothing, so that its groups are only the graph's components."""
    return "has_structure" in facts and facts["roles"][PIECE] == facts["n_communities"]


def is_cut_of_clouds(facts: dict[str, Any]) -> bool:
    """Whether the groups were judged against one cloud as a whole, and not one by one."""
    return "chance" in facts and "n_slices" not in facts


def asks_one_group(facts: dict[str, Any]) -> bool:
    """Whether ``k`` left nothing to find, so that finding nothing says nothing of the graph."""
    return is_noise(facts) and facts["options"].get("k") == 1


def sizes_asked(facts: dict[str, Any]) -> str:
    """Words that limit a finding of no communities, since smaller ones were not looked for."""
    least = facts["options"].get("min_size") or 1
    return f" of {least:,} nodes or more" if least > 1 else ""


def remarks(facts: dict[str, Any]) -> list[str]:
    topics = [_slices, _sides, _signs, _layers, _levels, _background, _doubt, _pieces]
    topics = [_geometry, *([_noise, _sides] if is_noise(facts) else topics)]
    sentences = (say(facts) for say in topics)
    return list(filter(None, sentences))


def layer_name(facts: dict[str, Any], row: dict[str, Any]) -> str:
    """What to call a row of ``facts["layers"]``."""
    sign = ("positive" if row["sign"] > 0 else "negative") if "signs" in facts else ""
    if row["layer"] is None:
        return f"{sign} links".strip()
    return printable(str(row["layer"])) + (f" ({sign})" if sign else "")


def _geometry(facts: dict[str, Any]) -> str:
    if "geometry" not in facts:
        return ""
    return (
        f"The null is geometric, for {facts['geometry']}: it asks whether this is more than one "
        "cloud, so a community is a group that a gap sets apart."
    )


def _slices(facts: dict[str, Any]) -> str:
    if is_cut_of_clouds(facts):
        return "A cut into more groups than there are clouds gives slices, which no gap parts."
    if not (count := facts.get("n_slices")):
        return ""
    return f"{count:,} of these groups are slices of a cloud: no gap lies between them."


def _noise(facts: dict[str, Any]) -> str:
    if facts["n_communities"] < 2:
        return ""
    return (
        f"The network is in {facts['n_communities']:,} disconnected pieces, as random ones often "
        "are. They are not communities."
    )


def _pieces(facts: dict[str, Any]) -> str:
    if count := facts.get("n_set_apart"):
        return f"Set apart from the number and sizes asked for: {counted(count, 'small piece')}."
    if count := facts["roles"][PIECE]:
        return (
            f"Not counted as communities: {counted(count, 'small piece')}, cut off from the rest."
        )
    return ""


def _background(facts: dict[str, Any]) -> str:
    if not (count := facts.get("n_background")):
        return ""
    pieces = facts["roles"][BACKGROUND]
    where = f", in {pieces:,} pieces" if pieces > 1 else ""
    share = _percent(count / facts["n_nodes"])
    return f"In no community: {counted(count, 'node')} ({share}). This is the background{where}."


def _doubt(facts: dict[str, Any]) -> str:
    if not (share := facts.get("unsure_share")):
        return ""
    nodes = f"{_percent(share).capitalize()} of the nodes"
    return f"{nodes} may belong elsewhere: their confidence is under {SURE_FROM:.0%}."


def _levels(facts: dict[str, Any]) -> str:
    own, counts = facts["roles"][COMMUNITY], sorted(set(facts.get("communities_by_level", ())))
    finer = [f"{count:,}" for count in counts if count > own]
    coarser = [f"{count:,}" for count in reversed(counts) if 1 < count < own]
    moves = [f"join into {', then '.join(coarser)} larger groups"] * bool(coarser)
    parts = "slices" if "geometry" in facts else "subgroups"
    moves += [f"divide into {', then '.join(finer)} {parts}"] * bool(finer)
    return f"The communities {', and '.join(moves)}." if moves else ""


def _sides(facts: dict[str, Any]) -> str:
    if "sides" not in facts:
        return ""
    sides = " and ".join(f"{printable(name)} ({n:,})" for name, n in facts["sides"].items())
    return f"Links join two kinds of node: {sides}."


def _signs(facts: dict[str, Any]) -> str:
    if not (signs := facts.get("signs")):
        return ""
    shares = [
        f"{_percent(signs[f'{sign}_{place}'] / total)} of the {sign} links lie {place} communities"
        for sign, place in (("positive", "inside"), ("negative", "between"))
        if (total := signs[f"{sign}_inside"] + signs[f"{sign}_between"])
    ]
    return f"{', and '.join(shares).capitalize()}."


def _layers(facts: dict[str, Any]) -> str:
    rows = sorted(facts.get("layers", ()), key=lambda row: -row["evidence"])
    total = sum(max(row["evidence"], 0) for row in rows)
    if len(rows) < 2 or not total:
        return ""
    shares = [
        f"{layer_name(facts, row)} {_percent(max(row['evidence'], 0) / total)}"
        for row in rows[:_LISTED_LAYERS]
    ]
    if rest := rows[_LISTED_LAYERS:]:
        share = sum(max(row["evidence"], 0) for row in rest) / total
        shares.append(f"the other {len(rest):,} together {_percent(share)}")
    return f"How much each kind of link tells of the communities: {'; '.join(shares)}."


def _percent(share: float) -> str:
    """Only nothing is 0%, and only all is 100%."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
