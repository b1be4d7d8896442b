"""Read an edge table from text, a block of lines at a time.

Arrow parses a regular block as it stands. A block with comments, empty rows or odd quoting is first
rewritten as a regular one, which is also where a bad row gets its line number.
"""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from coterie.errors import CoterieError
from coterie.io.arrow import integers_if_exact, number_text_columns
from coterie.io.columns import Request
from coterie.io.decimals import parse_weights
from coterie.io.dialect import BLANKS, Row, shown, split_rows
from coterie.io.edges import AUTO, COUNT, Edges, counted
from coterie.io.layout import Layout, find_layout
from coterie.threads import Team

BLOCK_CHARACTERS = 1 << 20
MAX_LINE_CHARACTERS = 1 << 20

_MARKED_LINE = re.compile(r"^[ \t]*(#|%|//)| # ", re.MULTILINE)
_ATTRIBUTES = re.compile(r"[ \t,](\{(?:'.*)?\})$", re.MULTILINE)


class Block(NamedTuple):
    text: str  # whole lines, each with its line break
    lines: range


class Parsed(NamedTuple):
    columns: list[pa.Array]  # source, target and perhaps weight
    lines: Sequence[int]  # of each row


def read_text(stream: IO[str], request: Request) -> Edges:
    """Read all edges. Errors give the line, and the caller adds the file."""
    blocks = _blocks(stream)
    head = next(blocks, Block("", range(0)))
    if _ATTRIBUTES.search(head.text, 0, 10_000):
        request, flatten = _attribute_reader(head.text, request)
        head, blocks = flatten(head), map(flatten, blocks)
    while (layout := find_layout(head.text, request)) is None:
        if (more := next(blocks, None)) is None:
            raise CoterieError("there are no edges: the input is empty, or holds only comments")
        head = Block("\n" * len(head.lines) + more.text, range(1, more.lines.stop))
    body = "".join(head.text.split("\n", layout.first_line - 1)[layout.first_line - 1 :])
    parts = _parse_all(chain([Block(body, head.lines[layout.first_line - 1 :])], blocks), layout)

    starts = list(accumulate((len(part.lines) for part in parts), initial=0))

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return f"line {parts[index].lines[row - starts[index]]}"

    weights = None
    if layout.columns.weight is not None:
        cells = pa.chunked_array([part.columns.pop() for part in parts], pa.string())
        weights = parse_weights(cells, layout.delimiter, place)
    edges = Edges(
        *number_text_columns([p.columns[0] for p in parts], [p.columns[1] for p in parts]),
        weights,
        layout.columns.notes,
        layout.columns.count_rows,
    )
    if layout.first_row_in_doubt and len(edges.source):
        _confirm_first_row(edges, place(0))
    return edges


def _blocks(stream: IO[str]) -> Iterator[Block]:
    line = 1
    while text := stream.read(BLOCK_CHARACTERS):
        text += (rest := stream.readline(MAX_LINE_CHARACTERS))
        if '"' in text and text.count('"') % 2:  # A quoted cell may hold line breaks.
            for _ in range(1000):
                text += (rest := stream.readline(MAX_LINE_CHARACTERS))
                if not rest or rest.count('"') % 2 or len(rest) == MAX_LINE_CHARACTERS:
                    break
        _check_characters(text, line)
        if len(rest) == MAX_LINE_CHARACTERS:
            line += text.count("\n", 0, -1)
            raise CoterieError(f"line {line}: longer than the limit of {len(rest):,} characters")
        text = text.removeprefix("\ufeff") + ("" if text.endswith("\n") else "\n")
        lines = range(line, line + text.count("\n"))
        yield Block(text, lines)
        line = lines.stop


def _check_characters(text: str, first_line: int) -> None:
    bad = text.find("\0")
    if bad < 0 and not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            bad = error.start
    if bad >= 0:
        line = first_line + text.count("\n", 0, bad)
        raise CoterieError(
            f"line {line}: the byte 0x{ord(text[bad]) & 0xFF:02x} is not text in this encoding. "
            "Name the right one with encoding= (--encoding), such as cp1252 or utf-16-le"
        )


def _attribute_reader(head: str, request: Request) -> tuple[Request, Callable[[Block], Block]]:
    """NetworkX ends each line with a dictionary: put the weight in its place, as a third column."""
    key = "weight" if request.weight == AUTO else request.weight
    entry = re.compile(rf"[{{ ]'{re.escape(str(key))}': (?:np\.\w+\()?([^,)}}]*)")
    is_weighted = key is not None and entry.search(head) is not None
    if not is_weighted and request.weight not in (AUTO, COUNT, None):
        return request, lambda block: block

    def weight_cell(attributes: re.Match[str]) -> str:
        found = entry.search(attributes[1])
        return attributes[0][0] + (found[1] if found else "1")

    def flatten(block: Block) -> Block:
        return block._replace(text=_ATTRIBUTES.sub(weight_cell if is_weighted else "", block.text))

    return Request(3 if is_weighted else request.weight, 1, 2, header=False), flatten


def _parse_all(blocks: Iterator[Block], layout: Layout) -> list[Parsed]:
    """Parse a batch of blocks while the next is read. The earliest bad line is the one reported."""
    parts: list[Parsed] = []
    with Team() as team:
        batch = list(islice(blocks, 2))
        while batch:
            tasks: list[Callable[[], Any]] = [lambda: list(islice(blocks, 4 * team.size))]
            tasks += [partial(_parse, block, layout) for block in batch]
            outcomes: list[Any] = [None] * len(tasks)
            pending = iter(list(enumerate(tasks)))
            team.run(partial(_work, pending, outcomes), min(team.size, len(batch)))
            for outcome in [*outcomes[1:], outcomes[0]]:
                if isinstance(outcome, CoterieError):
                    raise outcome
            batch = outcomes[0]
            parts += [part for part in outcomes[1:] if part is not None]
    return parts


def _work(pending: Iterator[tuple[int, Callable[[], Any]]], outcomes: list[Any], _: int) -> None:
    for index, task in pending:
        try:
            outcomes[index] = task()
        except CoterieError as error:
            outcomes[index] = error


def _parse(block: Block, layout: Layout) -> Parsed | None:
    lines: Sequence[int] = block.lines
    columns = _parse_regular(block, layout)
    if columns is None:
        rows = list(_edge_rows(block, layout))
        if not rows:
            return None
        regular = io.StringIO()
        csv.writer(regular).writerows([row.cells[c] for c in layout.columns.used] for row in rows)
        used = range(len(layout.columns.used))
        columns = _split_columns(regular.getvalue(), ",", len(used), used)
        lines = np.array([row.line for row in rows]).data
    return Parsed([*map(integers_if_exact, columns[:2]), *columns[2:]], lines)


def _parse_regular(block: Block, layout: Layout) -> list[pa.Array] | None:
    """The columns, if each line of the block is one edge that needs no second look."""
    text, delimiter = block.text, layout.delimiter
    if any(mark in text for mark in "#%/") and _MARKED_LINE.search(text):
        return None
    if delimiter == BLANKS and "\t" in text:
        if '"' in text:
            return None
        text = text.replace("\t", " ")
    if '"' in text:
        edges = (f'{delimiter}"', f'"{delimiter}', '\n"', '"\n')
        if text.count('"') != text.startswith('"') + sum(map(text.count, edges)):
            return None
    if "\ufeff" in text or (layout.header and _repeats_header(text, layout.header)):
        return None
    columns = _full_columns(text, len(block.lines), layout)
    if columns is None and delimiter == BLANKS and '"' not in text:
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")
        columns = _full_columns(text, len(block.lines), layout)
    return columns


def _repeats_header(text: str, header: list[str]) -> bool:
    """Whether a line may be the header again, as in files that were joined."""
    if not all(name[:1] in text and name in text for name in header):
        return False
    return re.search(r"\W+".join(re.escape(name) for name in header if name), text) is not None


def _full_columns(text: str, n_lines: int, layout: Layout) -> list[pa.Array] | None:
    width = layout.width
    if layout.delimiter != BLANKS:  # Spreadsheets pad every row with the same empty cells.
        first = text[: text.find("\n")]
        width += (
            len(first) - len(first.rstrip(layout.delimiter))
            if first.count(layout.delimiter) >= width
            else 0
        )
    try:
        used = [*layout.columns.used, *range(layout.width, width)]
        columns = _split_columns(text, layout.delimiter, width, used)
    except pa.ArrowInvalid:
        return None
    if (
        not text.isascii()
        or any(blank in text for blank in " \t\v\f" if blank != layout.delimiter)
        or '"' in text
    ):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    lengths = [pc.min_max(pc.binary_length(column)).as_py() for column in columns]
    n_used = len(layout.columns.used)
    is_full = all(span["min"] for span in lengths[:n_used])
    is_padding = not any(span["max"] for span in lengths[n_used:])
    return columns[:n_used] if is_full and is_padding and len(columns[0]) == n_lines else None


def _split_columns(text: str, delimiter: str, width: int, used: Sequence[int]) -> list[pa.Array]:
    data = text.encode()
    names = [str(column) for column in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[column] for column in used],
            check_utf8=False,
        ),
    )
    return [column.chunk(0) for column in table.combine_chunks().columns]


def _edge_rows(block: Block, layout: Layout) -> Iterator[Row]:
    """The rows that are edges, each of which has its two nodes and its weight."""
    for row in split_rows(block.text, layout.delimiter, block.lines.start):
        cells = row.cells
        if cells == layout.header:
            continue
        if row.is_marked:
            if (
                layout.marked == "comment"
                or not max(layout.columns.used) < len(cells) <= layout.width
            ):
                continue
            if layout.marked == "unclear":
                raise _bad_row(
                    row,
                    layout,
                    f"could be a comment or an edge: put a space after the {cells[0][0]}, or "
                    "quotes around the name",
                )
        if len(cells) > layout.width:
            raise _bad_row(
                row,
                layout,
                f"has {counted(len(cells), 'cell')}, and the table {layout.width} columns. "
                "A cell that holds the delimiter needs quotes",
            )
        for column, role in zip(layout.columns.used, ("source", "target", "weight"), strict=False):
            if column >= len(cells) or not cells[column]:
                fix = "; weight=None (--no-weight) ignores weights" if role == "weight" else ""
                raise _bad_row(row, layout, f"has no {role}{fix}")
        yield row


def _bad_row(row: Row, layout: Layout, fault: str) -> CoterieError:
    return CoterieError(f"line {row.line}: {shown(layout.delimiter.join(row.cells))} {fault}")


def _confirm_first_row(edges: Edges, place: str) -> None:
    ends = [edges.source[0], edges.target[0]]
    if len(edges.source) == 1 or any(
        (column[1:] == node).any() for column in (edges.source, edges.target) for node in ends
    ):
        return
    first, second = edges.nodes[ends].tolist()
    raise CoterieError(
        f"{place}: {first!r} and {second!r} appear nowhere else, so they could be column names or "
        "an edge. Say which with header=True (--header) or header=False (--no-header)"
    )
