"""How the lines of a text table split into cells, and which of them are comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coterie.errors import CoterieError
from coterie.io.tables.headings import names_the_ends

BLANKS = " "  # as a delimiter: any run of spaces and tabs
COMMENT_MARKS = ("#", "%")
MAX_TITLE_ROWS = 20

# A mark that touches a word may start a name, such as a hashtag; any other starts a comment.
COMMENT = re.compile(r"^[ \t]*([#%]([\s#%!=*-]|$)|//\s)", re.MULTILINE)
_BLANK_CELL = re.compile(r'"((?:[^"]|"")*+)"(?![^ \t])|([^ \t]+)')
_NUMBERS_IN_BLANKS = re.compile(r"(?=.*(\d +\d|\t\t))[-+.\deE \t]+")
_DECIMAL_COMMA_IN_BLANKS = re.compile(r"[^\s,]+ +[^\s,]+ +\d+(,\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without the empty ones at the end
    is_marked: bool  # starts with a comment mark, yet could be an edge


def column_cells(rows: Iterable[Row], column: int) -> list[str]:
    """One column. A row that ends before it has an empty cell."""
    return [row.cells[column] if column < len(row.cells) else "" for row in rows]


def split_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """The rows of ``text``, less its empty ones and plain comments."""
    lines = enumerate(text.split("\n"), first_line)
    for number, line in lines:
        line = line.lstrip("\ufeff")
        if COMMENT.match(line):
            continue
        is_marked = line.lstrip(" ").startswith(COMMENT_MARKS)
        try:
            cells = split_line(line, delimiter, iter(()) if is_marked else lines)
        except csv.Error:
            is_literal = delimiter == "\t" and not line.count('"') % 2  # as in "Weird Al" Yankovic
            if not (is_marked or is_literal):
                raise CoterieError(
                    f"line {number}: a quote is not closed, or text follows it, in {shown(line)}"
                ) from None
            cells = [line] if is_marked else [cell.strip() for cell in line.rstrip().split("\t")]
        if cells:
            yield Row(number, cells, is_marked)


def split_line(line: str, delimiter: str, following: Iterator[tuple[int, str]]) -> list[str]:
    """The cells of a line. A quoted cell may run on into the ``following`` lines."""
    if delimiter == BLANKS:
        cells: list[str] = []
        for quoted, bare in _BLANK_CELL.findall(line):
            if bare == "#" and len(cells) >= 2:
                break
            if bare.startswith('"') and bare.count('"') == 1:
                raise csv.Error
            cells.append(bare or quoted.replace('""', '"'))
    elif '"' in line:
        lines = _run_on(line, following)
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    else:
        cells = line.split(delimiter)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _run_on(line: str, following: Iterator[tuple[int, str]]) -> Iterator[str]:
    yield (line if line.count('"') % 2 else line.rstrip(" ")) + "\n"
    for _, line in following:
        yield line + "\n"


def given_delimiter(delimiter: str | None) -> str | None:
    """The character that the user means: a shell has no easy way to type a tab."""
    if delimiter is not None and not re.fullmatch(r'[^"\r\n]+', str(delimiter)):
        raise CoterieError(f"{delimiter!r} cannot be the delimiter")
    return {"tab": "\t", "\\t": "\t", "space": BLANKS}.get(delimiter or "", delimiter)


def find_delimiter(text: str) -> str:
    """The delimiter of a known header, or the one that splits most lines into equal widths."""
    lines = [line for line in text.split("\n", 200)[:200] if line.strip(" \t,;")]
    lines = [line for line in lines if not COMMENT.match(line)]
    for line in lines[:MAX_TITLE_ROWS]:
        for delimiter in "\t;,|":
            if delimiter in line and names_the_ends(line.split(delimiter)):
                return delimiter
    if lines and len(lines[0].split()) <= 3 and names_the_ends(lines[0].split()):
        return BLANKS
    fit = {delimiter: _fit(lines, delimiter) for delimiter in ("\t", ";", ",", "|", BLANKS)}
    best = max("\t;,|", key=lambda delimiter: fit[delimiter])
    holders = [line for line in lines if best in line]

    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(line)) for line in lines) > len(lines)

    if fit[best] == 0:
        return best if holders and fit[BLANKS] == 0 else BLANKS
    if fit[BLANKS] < fit[best]:
        return best
    # Blanks fit as well. They win only where the other character belongs to the cells.
    if best == "\t":
        is_inside = mostly(_NUMBERS_IN_BLANKS) or any(" " in line for line in _lacking(lines, best))
        return BLANKS if is_inside and fit[BLANKS] >= len(lines) - 1 > 0 else best
    if all(f"{best} " in line for line in holders):
        return best
    is_inside = best == "|" or mostly(_DECIMAL_COMMA_IN_BLANKS) or fit[best] < 0.75 * fit[BLANKS]
    return BLANKS if is_inside else best


def _lacking(lines: list[str], delimiter: str) -> list[str]:
    """The lines without the delimiter, from the first that has it: a title may come before."""
    first = next(index for index, line in enumerate(lines) if delimiter in line)
    return [line for line in lines[first:] if delimiter not in line]


def _fit(lines: list[str], delimiter: str) -> int:
    widths: Counter[int] = Counter()
    for line in lines:
        if delimiter == BLANKS or delimiter in line:
            try:
                cells = split_line(line, delimiter, iter(()))
            except csv.Error:
                continue
            if len(cells) > 1:
                widths[0 if delimiter == BLANKS and "{" in line else len(cells)] += 1
    # Rows may leave their last cells empty, so other widths count for something with a delimiter.
    return max(widths.values(), default=0) if delimiter in ",|" + BLANKS else widths.total()


def shown(text: str) -> str:
    """A value for a message: quoted, and cut if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
