"""Tables with a row for each node, from text, a workbook or Parquet, as rows of text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from coterie.errors import CoterieError
from coterie.io.tables.dialect import Row, find_delimiter, split_rows
from coterie.io.tables.headings import column_key
from coterie.phrases import listed


def text_rows(text: str, delimiter: str | None = None) -> Iterator[Row]:
    text = re.sub(r"\r\n?", "\n", text)
    if delimiter and len(delimiter) > 1:
        text, delimiter = text.replace(delimiter, "\t"), "\t"
    return split_rows(text, delimiter or find_delimiter(text))


def column_rows(names: Sequence[Any], columns: Iterable[Sequence[Any]]) -> Iterator[Row]:
    """A header, then rows numbered from 1. A missing value is an empty cell."""
    yield Row(0, list(map(str, names)), False)
    for number, values in enumerate(zip(*columns, strict=True), 1):
        yield Row(number, ["" if v is None or v != v else str(v) for v in values], False)


@contextmanager
def sheet_rows(sheets: list[Any], usual_names: str) -> Iterator[Iterator[Row]]:
    """The rows of the only sheet, or of the one with a usual name."""
    from coterie.io.tables.spreadsheet import naming

    named = [sheet for sheet in sheets if column_key(sheet.name) in usual_names.split()]
    if len(found := named or sheets) > 1:
        raise CoterieError(
            f"it is not clear which of the sheets {listed([sheet.name for sheet in sheets])} to "
            f"read: name it {usual_names.split()[0]!r}"
        )
    with naming(found[0]):
        yield found[0].rows()


def find_named(cells: Iterable[str], words: str) -> int | None:
    """The column that one of the words heads. Earlier words win."""
    keys = list(map(column_key, cells))
    wanted = (word + ending for word in words.split() for ending in ("", "id", "s"))
    return next((keys.index(key) for key in wanted if key in keys), None)
