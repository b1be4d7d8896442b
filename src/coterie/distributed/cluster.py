"""Reaching or starting a cluster, and reading Parquet on it, for the command line."""

import logging
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import numpy as np

from coterie.errors import CoterieError

_PATIENCE_SECONDS = 5

_PIECE_BYTES = 1 << 25  # of a Parquet file, for one task


@contextmanager
def connected(
    scheduler: str | None, workers: int | None, memory_limit: str = "auto"
) -> Iterator[None]:
    """Make the current client one for ``scheduler``, or for so many new processes on loopback."""
    try:
        import dask
        import distributed
    except ImportError:
        raise CoterieError(
            'a cluster needs Dask: run pip install ".[dask]" in a clone of Coterie'
        ) from None
    with ExitStack() as stack:
        # A task's error reaches the user as one line, so the workers need not print it too.
        stack.enter_context(dask.config.set({"logging.distributed": "critical"}))
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        address: Any = scheduler
        if scheduler is None:
            with _interrupts_held():
                address = distributed.LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    memory_limit=memory_limit,
                    host="127.0.0.1",
                    # With no dashboard there is still a web server, by default facing the network.
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
                    silence_logs=logging.CRITICAL,
                )
                stack.enter_context(address)
        try:
            client = stack.enter_context(distributed.Client(address, timeout=_PATIENCE_SECONDS))
        except (OSError, ValueError) as error:
            raise CoterieError(f"cannot reach a Dask scheduler at {scheduler!r}: {error}") from None
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise CoterieError(f"the Dask scheduler at {scheduler!r} has no workers") from None
        try:
            yield
        except distributed.KilledWorker:
            raise CoterieError(
                "the same task killed several workers: give each more memory"
            ) from None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start in this block never hear Ctrl-C: we close them, with no traceback."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    resource_tracker.ensure_running()  # Its start would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def read_parquet(path: str) -> Any:
    """A Dask table of a Parquet file or folder, which every worker must find at this path."""
    import dask.dataframe

    from coterie.io.tables.parquet import open_dataset

    place = Path(path).expanduser().absolute()
    if not place.exists():
        raise CoterieError(f"{path}: no such file or folder; a cluster reads Parquet from a path")
    try:
        dataset = open_dataset(place)
    except CoterieError as error:
        raise CoterieError(f"{path}: a cluster reads only Parquet: {error}") from None
    pieces = []
    for file in dataset.get_fragments():
        sizes = np.cumsum([0, *(group.total_byte_size for group in file.row_groups)])[:-1]
        piece = sizes // _PIECE_BYTES
        pieces += [
            file.subset(row_group_ids=np.flatnonzero(piece == p).tolist()) for p in np.unique(piece)
        ]
    meta = _as_frame(dataset.schema.empty_table())
    return dask.dataframe.from_map(
        _read_piece, pieces, schema=dataset.schema, meta=meta, enforce_metadata=False
    )


def _read_piece(piece: Any, schema: Any, columns: list[str] | None = None) -> Any:
    """Dask passes ``columns`` to read only those that are used."""
    return _as_frame(piece.to_table(schema, columns=columns, use_threads=False))


def _as_frame(table: Any) -> Any:
    import pandas as pd

    # pandas' note on the first file's types would undo any widening, and hide an index.
    return table.to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype)
