"""Finding the header of a delimited table, and reading the rows under it."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

# Titles and notes may come before the header.
_LINES_SEARCHED = 20

# Our name for a column, then the names that it has in files, without case or punctuation.
_ALIASES = {
    "video": "videoid video videourl youtubeid url id",
    "title": "title videotitle",
    "channel": "channelid channelurl",
    "channel_url": "channelurl",
    "channel_name": "channeltitle channelname channel",
    "category": "categoryid category categoryname",
    "published_at": "publishedat publishtime publishdate",
    "duration": "duration",
    "views": "views viewcount",
    "at": "fetchedat trendingdate snapshotdate addedat collectedat date time timestamp",
    "in_playlist_at": "playlistvideocreationtimestamp timeadded",
    "collector": "collectorid collectorchannelid collector collectortitle collectorname",
    "collector_name": "collectortitle collectorname collector",
    "countries": "countries country",
}


class Table(NamedTuple):
    """A header, where each known column is in it, and the rows with their line numbers."""

    header: list[str]
    columns: dict[str, int]
    rows: Iterator[tuple[int, list[str]]]


def read_table(file: Iterator[str], is_header: Callable[[dict[str, int]], bool]) -> Table | None:
    """Read a table with commas, semicolons, tabs or bars.

    Parameters
    ----------
    file
        Opened with ``newline=""``.
    is_header
        Whether a line with these known columns is the header.

    Returns
    -------
    Table or None
        None if no early line is the header. Its rows raise `ValueError` at a malformed one.
    """
    head = list(islice(file, _LINES_SEARCHED))
    for number, line in enumerate(head, 1):
        splits = {mark: next(csv.reader([line], delimiter=mark), []) for mark in ",;\t|"}
        delimiter = max(splits, key=lambda mark: len(splits[mark]))
        header = splits[delimiter]
        if is_header(columns := _known_columns(header)):
            lines = chain(head[number:], file)
            return Table(header, columns, _rows(lines, delimiter, header, number))
    return None


def _known_columns(header: list[str]) -> dict[str, int]:
    names = [re.sub("[^a-z]", "", name.lower()) for name in header]
    columns = {}
    for column, aliases in _ALIASES.items():
        if found := [alias for alias in aliases.split() if alias in names]:
            columns[column] = names.index(found[0])
    return columns


def _rows(
    lines: Iterator[str], delimiter: str, header: list[str], header_line: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    width = len(header)
    # Spreadsheets add empty columns after the last, which some rows have and others lack.
    named = max(place for place, name in enumerate(header, 1) if name.strip())
    try:
        for row in reader:
            if row == header or not any(map(str.strip, row)):
                continue
            if len(row) != width:
                if len(row) < named or any(map(str.strip, row[width:])):
                    raise csv.Error(f"it has {len(row)} cells, and the header has {width}")
                row = (row + [""] * width)[:width]
            yield header_line + reader.line_num, row
    except csv.Error as error:
        raise ValueError(f"line {header_line + reader.line_num}: {error}") from None
