"""Read an edge table from text, a block of lines at a time.

Arrow parses a regular block as it stands. A block with comments, empty rows or odd quoting is first
rewritten as a regular one, which is also where a bad row gets its line number.
"""

import csv
import io
import re
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, islice
from operator import itemgetter
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from coterie.errors import CoterieError
from coterie.io.edges import AUTO, COUNT, Edges
from coterie.io.files import Opened
from coterie.io.names import SPREADSHEET_ERROR, gaps_among_integers
from coterie.io.request import Request
from coterie.io.tables import matrix
from coterie.io.tables.arrow import integers_if_exact, number_text_columns
from coterie.io.tables.columns import AS_ADJACENCY
from coterie.io.tables.decimals import parse_weights
from coterie.io.tables.dialect import (
    BLANKS,
    COMMENT,
    Row,
    find_delimiter,
    given_delimiter,
    shown,
    split_rows,
)
from coterie.io.tables.layout import Layout, find_layout
from coterie.phrases import counted
from coterie.runtime.threads import ThreadPool

BLOCK_CHARACTERS = 1 << 20
MAX_LINE_CHARACTERS = 1 << 20

_MARKED_LINE = re.compile(r"^[ \t]*(#|%|//)", re.MULTILINE)
_COLONS = re.compile(r"\d+(::[-\d.]+)+\n")  # as MovieLens has
_ATTRIBUTES = re.compile(r"[ \t,](\{(?:'.*)?\})$", re.MULTILINE)
_FIRST_EDGE_HAS_ATTRIBUTES = re.compile(r"(#.*\n|\n)*+(?P<ends>.*?)[ \t,]\{('.*)?\}\n")


class Block(NamedTuple):
    text: str  # whole lines, each with its line break
    lines: range


class Parsed(NamedTuple):
    columns: list[pa.Array]  # those that the layout uses
    lines: Sequence[int] | np.ndarray  # of each row


def read(source: Opened, request: Request) -> Edges:
    """Read an edge table, or a matrix with labels."""
    return read_text(source.text, request)


def read_two_mode(source: Opened, request: Request) -> Edges:
    """Read KONECT's ``bip``, or any table in which each column has ids of its own."""
    return read(source, request._replace(two_mode=request.two_mode is not False))


def read_text(stream: IO[str], request: Request) -> Edges:
    """Read all edges. Errors give the line, and the caller adds the file."""
    blocks = _blocks(stream)
    head = next(blocks, Block("", range(0)))
    delimiter = given_delimiter(request.delimiter) or ("::" if _COLONS.match(head.text) else None)
    if delimiter and len(delimiter.encode()) > 1:  # Parsers take a delimiter of one byte.
        long, delimiter = delimiter, "\t"
        blocks = (b._replace(text=b.text.replace(long, "\t")) for b in chain([head], blocks))
        head = next(blocks)
    if first := _FIRST_EDGE_HAS_ATTRIBUTES.match(head.text[:10_000]):
        if len(first["ends"].split(first.string[first.end("ends")])) != 2:
            raise CoterieError(
                f"it is not clear which two nodes {shown(first['ends'])} names: "
                "save the edges with a delimiter that no name holds, such as a tab"
            )
        request, flatten = _attribute_reader(head.text, request)
        head, blocks = flatten(head), map(flatten, blocks)
    while True:
        between = delimiter or find_delimiter(head.text)
        request = request._replace(delimiter=between)
        if matrix.is_matrix(split_rows(head.text, between), request):
            rows = (split_rows(b.text, between, b.lines.start) for b in chain([head], blocks))
            return matrix.from_rows(chain.from_iterable(rows), request)
        if (layout := find_layout(head.text, request, between)) is not None:
            break
        if (more := next(blocks, None)) is None:
            raise CoterieError("there are no edges: the input is empty, or holds only comments")
        head = Block("\n" * len(head.lines) + more.text, range(1, more.lines.stop))
    body = "".join(head.text.split("\n", layout.first_line - 1)[layout.first_line - 1 :])
    blocks = chain([Block(body, head.lines[layout.first_line - 1 :])], blocks)
    parts = list(filter(None, _parse_all(blocks, layout)))
    starts = list(accumulate((len(part.lines) for part in parts), initial=0))

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return f"line {parts[index].lines[row - starts[index]]}"

    whole = {
        column: pa.chunked_array([part.columns.pop() for part in parts], pa.string())
        for column in layout.columns.used[:1:-1]
    }
    chosen = layout.columns.settled(whole)
    cells = {role: whole[column] for role, column in chosen.roles.items() if column in whole}
    del whole
    if "weight" in cells:
        cells["weight"] = parse_weights(cells["weight"], request, place)
    numbered = number_text_columns([p.columns[0] for p in parts], [p.columns[1] for p in parts])
    edges = chosen.edges(numbered, cells, request, place)
    _refuse_missing_ids(edges, place)
    if layout.first_row_in_doubt and len(edges.source):
        _confirm_first_row(edges, place(0))
    if layout.header is None and request.header is None and len(edges.source) > 1:
        _refuse_count_line(edges, place(0))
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
    if request.layer is not None or (request.weight is not None and "'sign': " in head):
        raise CoterieError("signs and layers are not read from dictionaries: save them as columns")
    counts_rows = request.weight == COUNT and "'count': " not in head
    key = "weight" if request.weight == AUTO or counts_rows else request.weight
    entry = re.compile(rf"[{{ ]'{re.escape(str(key))}': (?:np\.\w+\()?([^,)}}]*)")
    is_weighted = key is not None and entry.search(head) is not None
    if not is_weighted and request.weight not in (AUTO, COUNT, None):
        return request, lambda block: block

    def weight_cell(attributes: re.Match[str]) -> str:
        found = entry.search(attributes[1])
        return attributes[0][0] + (found[1] if found else "1")

    def flatten(block: Block) -> Block:
        return block._replace(text=_ATTRIBUTES.sub(weight_cell if is_weighted else "", block.text))

    weight = 3 if is_weighted and not counts_rows else request.weight
    return request._replace(weight=weight, source=1, target=2, header=False), flatten


def _parse_all(blocks: Iterator[Block], layout: Layout) -> Iterator[Parsed | None]:
    """Parse blocks on other threads while this one reads. A single block needs none."""
    first = list(islice(blocks, 2))
    if len(first) < 2 or (threads := ThreadPool().size) == 1:
        yield from (_parse(block, layout) for block in chain(first, blocks))
        return
    with ThreadPoolExecutor(threads) as pool:
        jobs = (pool.submit(_parse, block, layout) for block in chain(first, blocks))
        waiting = deque(islice(jobs, 2 * threads))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(islice(jobs, 1))


def _parse(block: Block, layout: Layout) -> Parsed | None:
    parsed = _parse_regular(block, layout) or _parse_by_row(block, layout)
    if parsed is not None:
        parsed.columns[:2] = map(integers_if_exact, parsed.columns[:2])
    return parsed


def _parse_by_row(block: Block, layout: Layout) -> Parsed | None:
    regular, lines, used = io.StringIO(), array("q"), layout.columns.used
    write, pick = csv.writer(regular).writerow, itemgetter(*used)
    for row in _edge_rows(block, layout):
        write(pick(row.cells + [""] * (layout.width - len(row.cells))))
        lines.append(row.line)
    if not lines:
        return None
    return Parsed(_split_columns(regular.getvalue(), ",", len(used), range(len(used))), lines)


def _parse_regular(block: Block, layout: Layout) -> Parsed | None:
    """Parse a block if each of its lines is empty, or one edge that needs no second look."""
    text, delimiter = block.text, layout.delimiter
    if _may_hold_comments(text, layout) or "\ufeff" in text or _repeats_header(text, layout):
        return None
    if '"' in text:
        borders = (f'{delimiter}"', f'"{delimiter}', '\n"', '"\n')
        are_at_borders = text.count('"') == text.startswith('"') + sum(map(text.count, borders))
        if not are_at_borders or (delimiter == BLANKS and "\t" in text):
            return None
    elif delimiter == BLANKS:
        text = text.replace("\t", " ")
    columns = _full_columns(text, layout)
    if columns is None and delimiter == BLANKS and '"' not in text:
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")
        columns = _full_columns(text, layout)
    if columns is None:
        return None
    if len(columns[0]) == len(block.lines):
        return Parsed(columns, block.lines)
    breaks = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n"))
    lines = block.lines.start + np.flatnonzero(np.diff(breaks, prepend=-1) > 1)
    return Parsed(columns, lines) if len(columns[0]) == len(lines) else None


def _may_hold_comments(text: str, layout: Layout) -> bool:
    if not any(mark in text for mark in "#%/"):
        return False
    if "#" in text and (" # " in text or " #\n" in text or SPREADSHEET_ERROR.search(text)):
        return True
    return (COMMENT if layout.marked == "edge" else _MARKED_LINE).search(text) is not None


def _repeats_header(text: str, layout: Layout) -> bool:
    """Whether a line may be the header again, as in files that were joined."""
    header = layout.repeated_header
    if not header or not all(name[:1] in text and name in text for name in header):
        return False
    return re.search(r"\W+".join(re.escape(name) for name in header if name), text) is not None


def _full_columns(text: str, layout: Layout) -> list[pa.Array] | None:
    """The columns in use, if all rows have one width and a value for each role."""
    used, delimiter = layout.columns.used, layout.delimiter
    width = layout.width
    if delimiter != BLANKS:  # Spreadsheets pad every row with the same empty cells.
        first = text[: text.find("\n")]
        if first.endswith(delimiter):
            width = max(width, first.count(delimiter) + 1)
    try:
        columns = _split_columns(text, delimiter, width, [*used, *range(layout.width, width)])
    except pa.ArrowInvalid:
        return None
    if not text.isascii() or any(mark in text for mark in ' \t\v\f"' if mark != delimiter):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    lengths = [pc.min_max(pc.binary_length(column)).as_py() for column in columns]
    is_full = all(span["min"] for span in lengths[: len(layout.columns.roles)])
    is_padding = not any(span["max"] for span in lengths[len(used) :])
    return columns[: len(used)] if is_full and is_padding else None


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
    roles, last = layout.columns.roles.items(), max(layout.columns.roles.values())
    source, target = layout.columns.used[:2]
    for row in split_rows(block.text, layout.delimiter, block.lines.start):
        cells = row.cells
        if cells == layout.repeated_header:
            continue
        if row.is_marked:
            if SPREADSHEET_ERROR.fullmatch(cells[0]):
                raise _bad_row(row, layout, "starts with a spreadsheet's error in place of a value")
            if layout.marked == "comment" or not last < len(cells) <= layout.width:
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
                f"A cell that holds the delimiter needs quotes. {AS_ADJACENCY}",
            )
        for role, column in roles:
            if column >= len(cells) or not cells[column]:
                fix = "; weight=None (--no-weight) ignores weights" if role == "weight" else ""
                raise _bad_row(row, layout, f"has no {role}{fix}")
        for end in cells[source], cells[target]:
            if end[0] == "#" and SPREADSHEET_ERROR.fullmatch(end):
                raise CoterieError(f"line {row.line}: the node {end!r} is a spreadsheet's error")
        yield row


def _bad_row(row: Row, layout: Layout, fault: str) -> CoterieError:
    return CoterieError(f"line {row.line}: {shown(layout.delimiter.join(row.cells))} {fault}")


def _refuse_missing_ids(edges: Edges, place: Callable[[int], str]) -> None:
    """Among integer ids, NA or NULL is a gap, and as a node it would be a false hub."""
    if edges.nodes.dtype != object:
        return
    gaps = gaps_among_integers(edges.nodes)
    if gaps and len(edges.nodes) > 2 * len(gaps):
        row = int(np.argmax(np.isin(edges.source, gaps) | np.isin(edges.target, gaps)))
        end = edges.source[row] if edges.source[row] in gaps else edges.target[row]
        raise CoterieError(
            f"{place(row)}: {edges.nodes[end]!r} looks like a missing value, as the other nodes "
            "are numbers. Remove such rows, or rename the node if it is one"
        )


def _confirm_first_row(edges: Edges, place: str) -> None:
    ends = [edges.source[0], edges.target[0]]
    if any((column[1:] == node).any() for column in (edges.source, edges.target) for node in ends):
        return
    first, second = edges.nodes[ends].tolist()
    raise CoterieError(
        f"{place}: {first!r} and {second!r} appear nowhere else, so they could be column names or "
        "an edge. Say which with header=True (--header) or header=False (--no-header)"
    )


def _refuse_count_line(edges: Edges, place: str) -> None:
    """Refuse a first row ``n m`` above m edges (or each in both directions) among n nodes."""
    n, m = map(str, edges.nodes[[edges.source[0], edges.target[0]]])
    source, target = edges.source[1:], edges.target[1:]
    if not n.isdecimal() or len(n) > 18 or m not in (f"{len(source)}", f"{len(source) / 2:.15g}"):
        return
    below = edges.nodes[np.union1d(source, target)]
    # Ids that run from 0 or 1 to n may leave out the nodes without edges.
    if len(below) == int(n) or (below.dtype.kind == "i" and below.max() <= int(n)):
        raise CoterieError(
            f"{place}: {n} and {m} match the numbers of nodes and edges below, so they could be "
            "counts or an edge. Skip the line with header=True (--header), or read it as an edge "
            "with header=False (--no-header)"
        )
