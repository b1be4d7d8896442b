"""Excel workbooks. A sheet is read as the CSV that it would be, so that both mean the same."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened, check_expansion
from coterie.io.request import Request
from coterie.io.tables import matrix
from coterie.io.tables.dialect import MAX_TITLE_ROWS, Row, shown
from coterie.io.tables.headings import column_key, may_name_the_ends
from coterie.io.tables.text import read_text
from coterie.phrases import listed

# The library holds every cell of the rectangle that a sheet's values span.
MAX_CELLS = 100_000_000
EXACT_BELOW = 10**15  # A spreadsheet keeps 15 digits.

_EDGE_SHEET = re.compile(r"(edge|link|tie|connection|relation(ship)?)s?(list|table)?")
_NEEDS_QUOTES = re.compile(r'[,"\n]|\A[#%/]')


class Sheet(NamedTuple):
    name: str
    values: list[list[Any]]

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty, as text."""
        for number, values in enumerate(self.values, 1):
            cells = [as_text(value).strip() for value in values]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells, len(cells) == 1 and cells[0].startswith(("#", "%")))


def read(source: Opened, request: Request) -> Edges:
    """Read a table of edges or a labelled matrix."""
    # The cells' numbers become text with a point, whatever the sheet shows.
    sheets, request = read_sheets(source), request._replace(delimiter=",", decimal=None)
    sheet = _edge_sheet(sheets, request.sheet)
    with naming(sheet):
        if matrix.is_matrix(sheet.rows(), request):
            edges = matrix.from_rows(sheet.rows(), request)
        else:
            edges = _read_as_csv(sheet, request)
            _refuse_damaged_names(sheet, edges.nodes)
    notes = (f"Read the sheet {sheet.name!r}.",) if len(sheets) > 1 else ()
    return edges._replace(notes=notes + edges.notes)


def read_sheets(source: Opened) -> list[Sheet]:
    """The visible sheets that hold anything, without the empty columns at their left."""
    data = source.binary.read()
    sheets = []
    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                cells = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if cells.start is not None:
                    above: list[list[Any]] = [[]] * cells.start[0]
                    sheets.append(Sheet(about.name, above + cells.to_python(preserve_errors=True)))
    except (CalamineError, zipfile.BadZipFile, RuntimeError, ValueError) as error:
        if isinstance(error, CoterieError):
            raise
        raise CoterieError(f"this is not an xlsx workbook, or it is damaged ({error})") from None
    if not sheets:
        raise CoterieError("the workbook is empty")
    return sheets


@contextmanager
def naming(sheet: Sheet) -> Iterator[None]:
    """Make the errors of a block speak of this sheet and its rows."""
    try:
        yield
    except CoterieError as error:
        message, is_placed = re.subn(r"\Aline ", "row ", str(error))
        raise CoterieError(f"sheet {sheet.name!r}{',' if is_placed else ':'} {message}") from None


def as_text(value: Any) -> str:
    """A cell as it shows. Whole numbers are stored as floats, and 7.0 is the node 7."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_BELOW:
        return str(int(value))
    return value.value if isinstance(value, CellError) else str(value)


def _edge_sheet(sheets: list[Sheet], wanted: str | None) -> Sheet:
    """The sheet that is wanted, or else the one that holds edges."""
    names = listed([sheet.name for sheet in sheets])
    if wanted is not None:
        for sheet in sheets:
            if sheet.name.casefold() == str(wanted).casefold():
                return sheet
        raise CoterieError(f"there is no sheet {wanted!r}; those with content are {names}")
    if len(sheets) == 1:
        return sheets[0]
    found = [sheet for sheet in sheets if _EDGE_SHEET.fullmatch(column_key(sheet.name))]
    found = found or list(filter(_holds_edges, sheets))
    if len(found) != 1:
        raise CoterieError(
            f"it is not clear which of the sheets {names} holds the edges: "
            "choose it with sheet= (--sheet)"
        )
    return found[0]


def _holds_edges(sheet: Sheet) -> bool:
    top = sheet._replace(values=sheet.values[: 2 * MAX_TITLE_ROWS])
    return any(may_name_the_ends(row.cells) for row in top.rows()) or matrix.has_labels(top.rows())


def _read_as_csv(sheet: Sheet, request: Request) -> Edges:
    """An error that gives a line of the text is made to give the row's number."""
    lines: list[str] = []
    row_of_line = [0]
    for number, cells, is_marked in sheet.rows():
        line = ",".join(cells if is_marked else map(_quoted, cells))
        lines.append(line)
        row_of_line += [number] * (1 + line.count("\n"))
    try:
        return read_text(io.StringIO("\n".join(lines)), request)
    except CoterieError as error:
        message = re.sub(r"\Aline (\d+)", lambda n: f"line {row_of_line[int(n[1])]}", str(error))
        raise CoterieError(message) from None


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _refuse_damaged_names(sheet: Sheet, names: np.ndarray) -> None:
    """Refuse what a spreadsheet makes of some names, as it would join different nodes."""
    if names.dtype != object:
        return
    nodes = set(names)
    for number, values in enumerate(sheet.values, 1):
        for value in values:
            if isinstance(value, str) or as_text(value) not in nodes:
                continue
            if isinstance(value, CellError):
                fault = "is a spreadsheet's error"
            elif isinstance(value, float) and abs(value) >= EXACT_BELOW:
                fault = "has more than the 15 digits that a spreadsheet keeps: store ids as text"
            elif isinstance(value, datetime.date):
                fault = "is a date, which a spreadsheet makes of names such as SEPT2: store as text"
            else:
                continue
            raise CoterieError(f"line {number}: the node {shown(as_text(value))} {fault}")


def _check_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_expansion(len(data), sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            xml = archive.read(name) if "sheets/" in name else b""
            if not re.search(rb' r="(?:[A-Z]{2}|[A-Z]\d{8})', xml):
                continue  # 26 columns or fewer
            width = max(
                sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters)))
                for letters in set(re.findall(rb' r="([A-Z]{1,7})', xml))
            )
            height = max(map(int, re.findall(rb' r="[A-Z]*(\d{1,12})', xml)), default=0)
            if width * height > MAX_CELLS:
                raise CoterieError(
                    f"a sheet spans {height:,} rows and {width:,} columns; the limit is "
                    f"{MAX_CELLS:,} cells. Delete any stray cells, or save it as CSV"
                )
