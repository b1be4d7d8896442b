"""Tables as Parquet files and as Excel workbooks."""

import datetime
import io
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from coterie.errors import CoterieError
from coterie.io.output.stored import KEY

MAX_SHEET_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
_WIDEST_COLUMN = 70

Sheets = Mapping[str, dict[str, np.ndarray]]


def write_parquet(stream: IO[bytes], columns: dict[str, np.ndarray], facts: str | None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrays = {
        name: values if values.dtype != object else pa.array(_texts(values), pa.string())
        for name, values in columns.items()
    }
    pq.write_table(pa.table(arrays, metadata={KEY: facts} if facts else None), stream)


def write_workbook(
    stream: IO[bytes],
    columns: dict[str, np.ndarray],
    facts: str | None,
    sheets: Sheets | None = None,
) -> None:
    """Write the table, then any ``sheets`` for people to read, then the facts.

    Every cell is written as a number or as text, so none can be a formula.
    """
    from xlsxwriter import Workbook

    if (length := len(next(iter(columns.values())))) > MAX_SHEET_ROWS:
        raise CoterieError(
            f"a sheet holds {MAX_SHEET_ROWS:,} rows, not {length:,}: write .csv or .parquet"
        )
    buffer = io.BytesIO()
    book = Workbook(buffer, {"in_memory": True})
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same bytes on every run
    sheet = _add_sheet(book, "communities" if facts else "table", columns)
    sheet.set_column(0, len(columns) - 1, 16)
    for name, table in (sheets or {}).items():
        _lay_out(book, _add_sheet(book, name, table), table)
    if facts:
        about = book.add_worksheet(KEY)
        for row, start in enumerate(range(0, len(facts), MAX_CELL_CHARACTERS)):
            _write_text(about, row, 0, facts[start : start + MAX_CELL_CHARACTERS])
    book.close()
    stream.write(buffer.getbuffer())


def _add_sheet(book: Any, name: str, columns: dict[str, np.ndarray]) -> Any:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    for column, (name, values) in enumerate(columns.items()):
        _write_text(sheet, 0, column, name)
        finite = values[np.isfinite(values)] if values.dtype.kind in "iuf" else None
        # A spreadsheet keeps 15 digits, so longer ids go as text.
        if finite is None or (values.dtype.kind != "f" and (abs(finite * 1.0) >= 1e15).any()):
            for row, text in enumerate(_texts(values), 1):
                _write_text(sheet, row, column, text or "")
        else:
            for row in np.flatnonzero(np.isfinite(values)).tolist():
                sheet.write_number(row + 1, column, values.item(row))
    return sheet


def _lay_out(book: Any, sheet: Any, columns: dict[str, np.ndarray]) -> None:
    """Make all of a sheet's text show."""
    wrapped = book.add_format({"text_wrap": True, "valign": "top", "align": "left"})
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    for column, (name, values) in enumerate(columns.items()):
        width = max(len(str(value)) for value in (name, *values.tolist()))
        sheet.set_column(column, column, min(width + 3, _WIDEST_COLUMN), wrapped)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > MAX_CELL_CHARACTERS:
        raise CoterieError(
            f"a cell holds {MAX_CELL_CHARACTERS:,} characters, and {text[:20]!r}... has more: "
            "write .csv or .parquet"
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # The library would take it for markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


def _texts(values: np.ndarray) -> list[str | None]:
    return [
        None if value is None else str(value).encode(errors="backslashreplace").decode()
        for value in values.tolist()
    ]
