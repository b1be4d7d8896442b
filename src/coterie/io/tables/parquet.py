"""Edges from a Parquet file, or from a folder of them."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coterie.errors import CoterieError
from coterie.io.edges import Edges, listed
from coterie.io.files import Opened
from coterie.io.objects.frames import from_columns, plain_column
from coterie.io.tables import matrix
from coterie.io.tables.columns import SAMPLE_ROWS, Request, choose_columns
from coterie.io.tables.dialect import Row

_BATCH_ROWS = 1 << 20


def read(source: Opened, request: Request) -> Edges:
    """Read the columns of the nodes and the weight, and no other."""
    parts = _parts(source)
    with _explained():
        head = _head(parts)
        names = head.schema.names
        sample = [list(map(_text, column.to_pylist())) for column in head.columns]
        if request.source is None and (rows := _matrix_rows(names, sample)):
            return matrix.from_rows(rows, ",", request)
        chosen = choose_columns(names, sample, request)
        columns, starts = _read_columns(parts, [names[column] for column in chosen.used])

    def place(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"{_prefix(list(parts)[part])}row {row - starts[part] + 1}"

    return from_columns(names, columns, chosen, place)


def read_table(source: Opened) -> pa.Table:
    """All of a small table, with the metadata of its first file."""
    with _explained():
        tables = []
        for part in _parts(source).values():
            with pq.ParquetFile(part) as file:
                tables.append(file.read())
        return pa.concat_tables(tables, promote_options="permissive")


def survey(path: Path) -> tuple[list[Path], pa.Schema]:
    """The files with rows of a file or folder, and a schema that fits them all."""
    parts = _folder_parts(path) if path.is_dir() else {"": path}
    with _explained():
        footers = ((name, pq.read_metadata(part)) for name, part in parts.items())
        schemas = {name: f.schema.to_arrow_schema() for name, f in footers if f.num_rows}
    if not schemas:
        raise CoterieError("there are no edges: the table has no rows")
    try:
        schema = pa.unify_schemas(list(schemas.values()), promote_options="permissive")
    except pa.ArrowException as error:
        raise CoterieError(f"the files' columns do not agree ({error})") from None
    # pandas' note on the first file's types would undo any widening.
    return [parts[name] for name in schemas], schema.remove_metadata()


def _parts(source: Opened) -> dict[str, Any]:
    """What to open, by its name within the folder."""
    if source.path is None or not source.path.is_dir():
        return {"": source.path or pa.BufferReader(source.binary.read())}
    return _folder_parts(source.path)


def _folder_parts(folder: Path) -> dict[str, Path]:
    """Spark and Dask hide their own files, and Hive gives its parts no ending."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*"))
    parts = {
        str(name): folder / name
        for name in names
        if not any(step.startswith((".", "_")) for step in name.parts)
        and _is_parquet(folder / name)
    }
    if not parts:
        raise CoterieError("cannot read a folder that holds no Parquet file")
    return parts


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in (".parquet", ".pq") or file.read(4) == b"PAR1"


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeError) as error:
        if isinstance(error, MemoryError):
            raise
        reason = " ".join(str(error).split())
        raise CoterieError(f"this is not a Parquet table, or it is damaged ({reason})") from None


def _head(parts: dict[str, Any]) -> pa.RecordBatch:
    """The first rows; all of them if the table is square, as a matrix is."""
    for part in parts.values():
        with pq.ParquetFile(part) as file:
            for batch in file.iter_batches(max(SAMPLE_ROWS, len(file.schema_arrow))):
                return batch
    raise CoterieError("there are no edges: the table has no rows")


def _text(value: Any) -> str:
    return "" if value is None else str(value)


def _matrix_rows(names: list[str], sample: list[list[str]]) -> list[Row] | None:
    """The rows of a labelled matrix. pandas stores the labels in the last column."""
    if len(sample[0]) != len(names) - 1:
        return None
    for side in (0, len(names) - 1):
        columns = [[name, *cells] for name, cells in zip(names, sample, strict=True)]
        columns.insert(0, columns.pop(side))
        rows = [Row(n, list(cells), False) for n, cells in enumerate(zip(*columns, strict=True))]
        if matrix.has_labels(rows):
            return rows
    return None


def _read_columns(
    parts: dict[str, Any], wanted: list[str]
) -> tuple[list[pa.ChunkedArray], list[int]]:
    """The wanted columns of all parts, and the row at which each part starts."""
    chunks: list[list[pa.Array]] = [[] for _ in wanted]
    starts = [0]
    for name, part in parts.items():
        with pq.ParquetFile(part, pre_buffer=False) as file:
            there, n_rows = file.schema_arrow.names, file.metadata.num_rows
            if n_rows and any(there.count(column) != 1 for column in wanted):
                raise CoterieError(
                    f"{_prefix(name)}the columns {listed(there)} must hold each of "
                    f"{listed(wanted)} once"
                )
            for batch in file.iter_batches(_BATCH_ROWS, columns=wanted) if n_rows else ():
                for column, kept in zip(wanted, chunks, strict=True):
                    kept += _narrowed(plain_column(batch[column])).chunks
        starts.append(starts[-1] + n_rows)
    return list(map(_joined, wanted, chunks)), starts[:-1]


def _narrowed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.int64() or column.null_count:
        return column
    span = pc.min_max(column).as_py()
    return pc.cast(column, pa.int32()) if span["min"] >= 0 and span["max"] < 2**31 else column


def _joined(name: str, chunks: list[pa.Array]) -> pa.ChunkedArray:
    kinds = {chunk.type for chunk in chunks} - {pa.null()} or {pa.null()}
    if len(kinds) == 1:
        (kind,) = kinds
    elif all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds):
        kind = pa.int64() if all(map(pa.types.is_integer, kinds)) else pa.float64()
    else:
        types = " and ".join(sorted(map(str, kinds)))
        raise CoterieError(f"the files give the column {name!r} different types: {types}")
    return pa.chunked_array([pc.cast(chunk, kind) for chunk in chunks], kind)


def _prefix(part: str) -> str:
    return f"{part}, " if part else ""
