"""Edges from a Parquet file, or from a folder of them."""

import json
import os
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coterie.errors import CoterieError
from coterie.io.edges import Edges
from coterie.io.files import Opened
from coterie.io.names import INTEGER
from coterie.io.objects.frames import from_columns, index_width, plain_column
from coterie.io.request import Request
from coterie.io.tables import matrix
from coterie.io.tables.arrow import to_list
from coterie.io.tables.columns import SAMPLE_ROWS, choose_columns
from coterie.io.tables.node_rows import column_rows
from coterie.runtime.threads import ThreadPool

_BATCH_ROWS = 1 << 20
# In these tables a log says which files and rows count. Each is known by its log.
_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


class Part(NamedTuple):
    name: str  # within the folder
    n_rows: int
    batches: Callable[..., Iterator[pa.RecordBatch]]  # takes batch_size and columns


def read(source: Opened, request: Request) -> Edges:
    """Read the columns of the nodes and the weight, and no other."""
    with _explained():
        schema, parts = _parts(source)
        names, n_index = schema.names, index_width(schema)
        head = next(filter(len, parts[0].batches(batch_size=SAMPLE_ROWS)))
        cells = [to_list(column) for column in head.columns]
        sample = [["" if value is None else str(value) for value in values] for values in cells]
        order = [(column - n_index) % len(names) for column in range(len(names))]
        top = column_rows([names[c] for c in order], [cells[c] for c in order])
        if matrix.is_matrix(top, request):
            table = _whole(schema, parts).select(order)
            rows = column_rows(table.schema.names, map(to_list, table.columns))
            return matrix.from_rows(rows, request)
        chosen = choose_columns(names, sample, request, n_index)
        jobs = [partial(_column, part, names[c]) for c in chosen.used for part in parts]
        starts = list(accumulate((part.n_rows for part in parts), initial=0))
        with ThreadPool() as pool:
            pieces = pool.run_each(jobs, starts[-1])
        columns = [_joined(pieces[at : at + len(parts)]) for at in range(0, len(jobs), len(parts))]

    def place(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"{parts[part].name}, row {row - starts[part] + 1}".removeprefix(", ")

    return from_columns(names, columns, chosen, request, place)


def read_table(source: Opened) -> pa.Table:
    """All of a small table, with the metadata of its first file."""
    with _explained():
        return _whole(*_parts(source))


def open_dataset(path: Path) -> Any:
    """The files with rows, under a schema that fits them all and has the keys of Hive's folders."""
    import pyarrow.dataset as ds  # It loads pandas, which one file can do without.

    for log, kind in _LOGS.items():
        if any(path.glob(log)) or any(path.glob(f"*/{log}")):
            raise CoterieError(
                f"this is a {kind} table, whose files also hold deleted rows. Export it as plain "
                f"Parquet, or load it with a {kind} reader and pass the table to Graph"
            )
    names = [file.relative_to(path) for file in sorted(path.rglob("*"))]
    names = [name for name in names if _is_part(path, name)] if path.is_dir() else [Path()]
    if not names:
        raise CoterieError("cannot read a folder that holds no Parquet file")
    with _explained():
        every = ds.dataset([str(path / name) for name in names]).get_fragments()
        files = [file for file in every if file.count_rows()]
        if not files:
            raise CoterieError("there are no edges: the table has no rows")
        try:
            schemas = [file.physical_schema for file in files]
            schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise CoterieError(f"the files give a column different types ({error})") from None
        keys = [step.split("=", 1) for name in names for step in name.parts[:-1] if "=" in step]
        for key in dict.fromkeys(key for key, _ in keys if key not in schema.names):
            is_whole = all(INTEGER.fullmatch(value) for other, value in keys if other == key)
            field = pa.field(key, pa.int64() if is_whole else pa.string())
            schema = schema.insert(len(schema) - index_width(schema), field)
        paths = [file.path for file in files]
        return ds.dataset(paths, schema, partitioning="hive", partition_base_dir=str(path))


def _is_part(folder: Path, name: Path) -> bool:
    """Spark and Dask hide their own files, and Hive gives its parts no ending."""
    if not (folder / name).is_file() or any(step.startswith((".", "_")) for step in name.parts):
        return False
    with (folder / name).open("rb") as file:
        return name.suffix.lower() in (".parquet", ".pq") or file.read(4) == b"PAR1"


def _parts(source: Opened) -> tuple[pa.Schema, list[Part]]:
    if source.path and source.path.is_dir():
        dataset, parts = open_dataset(source.path), []
        for file in dataset.get_fragments():
            scan = partial(file.to_batches, dataset.schema, use_threads=False)
            parts.append(Part(os.path.relpath(file.path, source.path), file.count_rows(), scan))
        return dataset.schema, parts
    data = source.path or pa.py_buffer(source.binary.read())

    def batches(**options: Any) -> Iterator[pa.RecordBatch]:
        with pq.ParquetFile(data, pre_buffer=False) as file:
            yield from file.iter_batches(use_threads=False, **options)

    with pq.ParquetFile(data) as file:
        if not file.metadata.num_rows:
            raise CoterieError("there are no edges: the table has no rows")
        return file.schema_arrow, [Part("", file.metadata.num_rows, batches)]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeError, json.JSONDecodeError, StopIteration) as error:
        if isinstance(error, MemoryError):
            raise
        reason = " ".join(str(error).split())
        raise CoterieError(f"this is not a Parquet table, or it is damaged ({reason})") from None


def _whole(schema: pa.Schema, parts: list[Part]) -> pa.Table:
    return pa.Table.from_batches([batch for part in parts for batch in part.batches()], schema)


def _column(part: Part, name: str) -> list[pa.Array]:
    """One column, a batch at a time. Integers that fit 32 bits take no more."""
    chunks = []
    for batch in part.batches(batch_size=_BATCH_ROWS, columns=[name]):
        column = plain_column(batch[0])
        if column.type == pa.int64() and len(column) and not column.null_count:
            span = pc.min_max(column).as_py()
            if 0 <= span["min"] <= span["max"] < 2**31:
                column = pc.cast(column, pa.int32())
        chunks += column.chunks
    return chunks


def _joined(pieces: list[list[pa.Array]]) -> pa.ChunkedArray:
    tables = [pa.table([chunk], ["values"]) for chunks in pieces for chunk in chunks]
    return pa.concat_tables(tables, promote_options="permissive")[0]
