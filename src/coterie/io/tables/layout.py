"""What the first lines of a text table show: its title, header, comments and columns."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import Literal, NamedTuple

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT
from coterie.io.names import SPREADSHEET_ERROR
from coterie.io.request import Request
from coterie.io.tables import columns, headings
from coterie.io.tables.columns import SAMPLE_ROWS, Columns, is_numeral, is_numeric
from coterie.io.tables.dialect import (
    BLANKS,
    COMMENT_MARKS,
    MAX_TITLE_ROWS,
    Row,
    column_cells,
    split_line,
    split_rows,
)
from coterie.phrases import counted, listed

_KONECT = re.compile(r"% *(sym|asym|bip) +(\w+)")

_RULE = re.compile(r":?-{2,}:?|:-:?|-:")  # below a header, as in Markdown
_OPEN_BRACKET = re.compile(r"[(\[][^)\]]*")


class Layout(NamedTuple):
    delimiter: str
    width: int
    first_line: int  # of the edges
    header: list[str] | None
    columns: Columns
    # What a row of full width is, if it starts with a comment mark that touches a word.
    marked: Literal["comment", "edge", "unclear"]
    # The first row is taken for an edge on trust; one of its nodes has to come up again.
    first_row_in_doubt: bool

    @property
    def repeated_header(self) -> list[str] | None:
        """The row to skip where it comes again. One of numbers, such as ``0,1``, is an edge."""
        return None if all(map(is_numeral, self.header or ())) else self.header


def find_layout(text: str, request: Request, delimiter: str) -> Layout | None:
    """Lay out a table from its start, or return ``None`` if that holds no row."""
    rows, width, has_integer_ids = _first_rows(text, delimiter)
    if not rows:
        return None
    if request.source is None:
        _refuse_matrix(rows)
    start, is_header = _find_start(rows, width, delimiter, request)
    header = rows[start].cells if is_header else None
    body = rows[start + bool(is_header) :]
    first_line = rows[start].line + 1
    if is_header and body and all(map(_RULE.fullmatch, filter(None, body[0].cells))):
        first_line = body.pop(0).line + 1
    first_line = body[0].line if body else first_line
    _refuse_brackets(body)
    if is_header:
        names: list[str] | None = _fit_header(rows[start], body, text)
    else:
        names = _commented_header(text, first_line, delimiter, width)
    width = len(names) if names else width
    if width < 2:
        raise CoterieError(
            f"line {rows[start].line}: {listed(rows[start].cells)} is not two nodes with a comma, "
            "a tab, a semicolon or spaces between them"
        )
    sample = [column_cells(body, column) for column in range(width)]
    chosen = columns.choose_columns(names, sample, _konect_request(text, width, request))
    if start:
        skipped = f"Skipped {counted(start, 'line')} above the table."
        chosen = chosen._replace(preface=(skipped,))

    marked: Literal["comment", "edge", "unclear"] = "edge"
    if has_integer_ids:
        marked = "comment"
    elif delimiter == BLANKS and not any(c.startswith(COMMENT_MARKS) for c in sample[1]):
        marked = "unclear"
    in_doubt = is_header is None and names is None and request.time is None
    return Layout(delimiter, width, first_line, header, chosen, marked, in_doubt)


def _first_rows(text: str, delimiter: str) -> tuple[list[Row], int, bool]:
    """The first rows that are not comments, their width, and whether their ids are integers."""
    rows = list(islice(split_rows(text, delimiter), SAMPLE_ROWS))
    plain = [row for row in rows if not row.is_marked] or rows
    width = _usual_width(plain)
    later = plain[len(plain) // 2 :]  # below any title and header
    has_integer_ids = all(cell.isdecimal() for row in later for cell in row.cells[:2])

    def belongs(row: Row) -> bool:
        is_lost_id = SPREADSHEET_ERROR.fullmatch(row.cells[0]) is not None
        could_be_edge = len(row.cells) == width and (is_lost_id or not has_integer_ids)
        return not row.is_marked or could_be_edge or headings.names_the_ends(row.cells)

    return list(filter(belongs, rows)) or plain, width, has_integer_ids


def _refuse_brackets(rows: list[Row]) -> None:
    """Refuse printed tuples or lists, whose brackets would become part of the names."""
    if rows and all(_OPEN_BRACKET.fullmatch(row.cells[0]) for row in rows):
        raise CoterieError(
            f"line {rows[0].line}: {rows[0].cells[0]!r} opens a bracket that its cell does not "
            "close. Remove the brackets around each edge, or put quotes around names that hold them"
        )


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    if set(widths) == {2, 3} and all(is_numeral(r.cells[2]) for r in rows if len(r.cells) == 3):
        return 3  # Some edges have a weight, so the others lack one.
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _find_start(
    rows: list[Row], width: int, delimiter: str, request: Request
) -> tuple[int, bool | None]:
    """The first row below any title, and whether it is a header: ``None`` if nothing shows."""
    if request.header is False:
        return 0, False
    top = rows[:MAX_TITLE_ROWS]
    wanted = {
        str(n).casefold()
        for n in (*request[:3], request.layer, request.time)
        if not str(n).isdecimal()
    }
    wanted -= {"none", AUTO, COUNT}
    for start, row in enumerate(top):
        is_asked_for = wanted and wanted <= {cell.casefold() for cell in row.cells}
        is_sentence = delimiter == BLANKS and len(row.cells) > width
        if is_asked_for or (headings.names_the_ends(row.cells) and not is_sentence):
            # In a network of words, "from" and "to" are nodes like any other.
            suspects = rows[: start + any(map(is_numeral, row.cells))]
            if not any(_comes_again(suspect, rows[start + 1 :]) for suspect in suspects):
                return start, True
        # Headings of groups of columns, as NodeXL has, leave gaps that no edge could.
        if start and headings.may_name_the_ends(row.cells) and len(row.cells) > 2:
            is_grouped = all("" in above.cells or len(above.cells) < 2 for above in rows[:start])
            if is_grouped and not any(map(is_numeral, row.cells)) and not _comes_again(row, rows):
                return start, True

    def could_lead(row: Row) -> bool:
        return sum(map(bool, row.cells)) > 1 and abs(len(row.cells) - width) <= 1

    start = next((start for start, row in enumerate(top) if could_lead(row)), 0)
    if len(rows[start].cells) != width and len(rows) > start + 2:
        start += bool(_is_header(rows[start + 1], rows[start + 2 :]))
    is_header = request.header or _is_header(rows[start], rows[start + 1 :])
    # Above rows of names with no header, a short line may as well be a broken edge.
    is_title = is_header or (
        is_numeral(rows[start].cells[0]) and not any(is_numeral(r.cells[0]) for r in rows[:start])
    )
    return (start, is_header) if is_title or not start else (0, False)


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """Judge a row without telling names by how it differs from the rows below it."""
    cells = row.cells
    is_usual = headings.may_name_the_ends(cells)
    if not cells[0] and len(cells) > 2:
        return True
    if not below:
        if any(map(is_numeral, cells)):
            return False
        return is_usual or (False if len(set(map(_shape, cells[:2]))) == 1 else None)

    # R leaves out the name of the first column, so columns line up from the right.
    shift = int(all(len(other.cells) == len(cells) + 1 for other in below))
    under = [
        [other.cells[c + shift] for other in below if c + shift < len(other.cells)]
        for c in range(len(cells))
    ]
    # One name among the ids below is enough for the first row to hold names too.
    numeric = [bool(column) and all(map(is_numeral, column)) for column in under[:2]]
    numeric += map(is_numeric, under[2:])
    words_over_numbers = [c for c, cell in enumerate(cells) if numeric[c] and not is_numeral(cell)]
    if words_over_numbers[:2] == [0, 1]:
        return True
    if cells[0] == "0" and columns.counts_up(cells) and not any(numeric[:2]):
        return not _comes_again(row, below)  # the column numbers that pandas writes
    if any(headings.names_a_quantity(cells[c]) for c in words_over_numbers if c > 1):
        return True
    if len(words_over_numbers) < sum(numeric):
        has_year = any(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells[2:])
        return None if words_over_numbers or (has_year and not any(numeric[:2])) else False
    if _comes_again(row, below):
        return False
    shapes = {_shape(cell) for column in under[:2] for cell in column}
    looks_like_a_header = is_usual or bool(words_over_numbers)
    if all(_shape(cell) in shapes for cell in cells[:2]):
        return None if looks_like_a_header else False
    return looks_like_a_header or None


def _comes_again(row: Row, below: list[Row]) -> bool:
    nodes = set(row.cells[:2]) - {""}
    return any(nodes.intersection(other.cells[:2]) for other in below if other.cells != row.cells)


def _shape(name: str) -> str:
    """What names of one series share: user_17 and user_3, or A and B."""
    return re.sub(r"\d+|\b[^\W\d]$", "*", name)


def _fit_header(header: Row, body: list[Row], text: str) -> list[str]:
    """The names of all columns. R's write.table gives none to its column of row names."""
    if (width := _usual_width(body)) == len(header.cells) + 1:
        first = [row.cells[0] for row in body]
        is_quoted = text.split("\n", header.line)[header.line - 1].startswith('"')
        is_full = all(len(row.cells) == width for row in body)
        if is_full and len(set(first)) == len(first) and (is_quoted or columns.counts_up(first)):
            return ["", *header.cells]
    return [header.cells[0].lstrip("#% ") or header.cells[0], *header.cells[1:]]


def _commented_header(text: str, first_line: int, delimiter: str, width: int) -> list[str] | None:
    """The names in a comment above the edges, as SNAP and NumPy write them."""
    for line in reversed(text.split("\n", first_line - 1)[:-1][-MAX_TITLE_ROWS:]):
        for candidate in (line.lstrip("#% "), line):
            for between in (delimiter, BLANKS):
                try:
                    cells = split_line(candidate, between, iter(()))
                except csv.Error:
                    continue
                if (
                    len(cells) == width
                    and not any(map(is_numeral, cells))
                    and (
                        headings.names_the_ends(cells)
                        or headings.may_name_the_ends(cells)
                        or any(map(headings.names_a_quantity, cells[2:]))
                        or (between != BLANKS and width > 3)
                    )
                ):
                    return cells
    return None


def _konect_request(text: str, width: int, request: Request) -> Request:
    """KONECT's first line says what the columns are: two nodes, a weight and a time."""
    if not (kind := _KONECT.match(text)):
        return request
    weight = request.weight
    if weight == AUTO:
        weight = 3 if width > 2 and kind[2] != "unweighted" else None
    two_mode = kind[1] == "bip" if request.two_mode is None else request.two_mode
    source, target = request.source or 1, request.target or 2
    return request._replace(weight=weight, source=source, target=target, two_mode=two_mode)


def _refuse_matrix(rows: list[Row]) -> None:
    """Refuse a square of numbers whose labels, if any, do not show that it is a matrix."""
    cells = [row.cells for row in rows]
    width = len(cells[-1])
    heading, body = cells[0], cells[1:]
    is_usual = headings.names_the_ends(heading) or any(map(headings.names_a_quantity, heading))
    along_the_top = set(heading[1:])
    named = {row[0]: row[1:3] for row in body if row[0] in along_the_top and not is_numeral(row[0])}
    if 2 * len(named) > max(len(body), 4) and all(map(is_numeric, named.values())):
        raise CoterieError(
            "this looks like an adjacency matrix with text among its values: remove any column of "
            "text. If its rows are edges, name their first column with source= (--source)"
        )
    if width < 3 or not all(map(is_numeral, cells[-1][1:])):
        return
    top, left = cells[0][1 - width :], [row[0] for row in cells[1:]]
    is_labelled = len(left) == min(width, SAMPLE_ROWS) - 1 and left == top[: len(left)]
    is_square = len(cells) == min(width, SAMPLE_ROWS) and all(map(is_numeral, cells[0]))
    is_binary = is_square and all(set(row) <= {"0", "1"} for row in cells)
    # Names along the top alone, as pandas writes a matrix with index=False.
    is_headed = not is_usual and len(heading) == width and len(body) == min(width, SAMPLE_ROWS - 1)
    is_headed = is_headed and all(len(row) == width and all(map(is_numeral, row)) for row in body)
    if (
        (is_headed and (width > 4 or len({row[at] for at, row in enumerate(body)}) == 1))
        or (is_labelled and (width > 3 or cells[0][0] in ("", left[0])))
        or is_binary
        or (is_square and width > 4)
    ):
        raise CoterieError(
            "this looks like an adjacency matrix. If it is one, pass format='matrix' (--format "
            "matrix); if its rows are edges, name their first column with source= (--source)"
        )
