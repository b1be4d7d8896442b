"""Results as HTML for a notebook. It sets no colour, so it follows a light or a dark theme."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

from coterie.io.output.cells import printable
from coterie.results.summary import listed_groups, quoted, shown_members, summarize, unlisted

_FORMATS = {"density": ".3f", "conductance": ".3f", "modularity": ".3f", "evidence": ",.1f"}


def html(facts: dict[str, Any], words: Callable[[dict[str, Any]], str] = summarize) -> str:
    """Show `Partition.describe`: the verdict in ``words``, the largest communities, the notes."""
    names = ["community", "size", "density", "conductance"]
    if facts.get("has_structure"):
        names.append("evidence")
    groups, more = listed_groups(facts), unlisted(facts)
    columns = {name: [row[name] for row in groups] for name in names}
    columns["best connected"] = [_members(shown_members(facts, row)) for row in groups]
    remarks = [f"And {more:,} more communities."] if more else []
    verdict = words(facts | {"largest": [], "notes": []})
    return _page(verdict, columns, [*remarks, *facts["notes"]])


def scan_html(facts: dict[str, Any], verdict: str) -> str:
    """Show `Scan.describe`: a row for each value tried."""
    spans = [f"{stable['low']:g} to {stable['high']:g}" for stable in facts["ranges"]]
    columns = dict(facts["table"])
    columns["stable_range"] = ["" if run < 0 else spans[run] for run in columns["stable_range"]]
    return _page(verdict, columns, facts["notes"])


def _page(verdict: str, columns: Mapping[str, Sequence[Any]], notes: Iterable[str]) -> str:
    lines = "<br>".join(map(_text, verdict.strip().splitlines()))
    small = "".join(f"<div><small>{_text(note)}</small></div>" for note in notes)
    # The classes keep MathJax from typesetting what lies between two dollar signs in names.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{lines}</p>{_table(columns)}{small}</div>'
    )


def _table(columns: Mapping[str, Sequence[Any]]) -> str:
    cells = [[_cell(name, value) for value in values] for name, values in columns.items()]
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    if not body:
        return ""
    head = "".join(
        _aligned("th", name.replace("_", " "), left=isinstance(values[0], str))
        for name, values in columns.items()
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _cell(name: str, value: Any) -> str:
    if isinstance(value, str):
        return _aligned("td", value, left=True)
    form = _FORMATS.get(name, "," if isinstance(value, int) else "g")
    return _aligned("td", "-" if math.isnan(value) else format(value, form), left=False)


def _aligned(tag: str, text: str, *, left: bool) -> str:
    return f'<{tag} style="text-align:{"left" if left else "right"}">{_text(text)}</{tag}>'


def _members(members: Iterable[Any]) -> str:
    return ", ".join(quoted(str(member)) for member in members)


def _text(text: str) -> str:
    return escape(printable(text))
