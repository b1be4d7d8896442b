"""Where output goes: standard output, or a file that is replaced whole or not at all."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from coterie.errors import CoterieError

STANDARD = "-"


def check_destinations(outputs: Iterable[str], inputs: Iterable[str] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy data."""
    inputs = list(inputs)
    sources = [_status(name, sys.stdin) for name in inputs]
    folders = {_path(name).resolve() for name in inputs if name != STANDARD}
    taken = set()
    for name in outputs:
        path = _path(name).resolve()
        if path in taken and (name == STANDARD or not _is_stream(name)):
            raise CoterieError(f"two outputs cannot both go to {name}")
        taken.add(path)
        if name == STANDARD or _is_stream(name):
            continue
        if path.is_dir() or name.endswith(("/", os.sep)):
            raise CoterieError(f"cannot write {name!r}: it is a folder; name a file")
        if not path.parent.is_dir():
            raise CoterieError(f"cannot write {name}: the folder {path.parent} does not exist")
        if any(_same(_status(name), source) for source in sources):
            raise CoterieError(f"{name} is the input: choose another name for the output")
        if name.lower().endswith(".parquet") and not folders.isdisjoint(path.parents):
            raise CoterieError(
                f"{name} is inside the input folder, where it would pass for a part of the "
                "input: write it somewhere else"
            )
        if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise CoterieError(f"cannot write {name}: permission denied")


@contextmanager
def opened(name: str) -> Iterator[IO[bytes]]:
    """Open an output. A file takes its name only once the block has ended without an error."""
    if name == STANDARD or _is_standard_output(name):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif _is_stream(name):
        with _path(name).open("ab") as stream:
            yield stream
    else:
        zipped = name.lower().endswith(".gz")
        with (
            _replacing(_path(name).resolve()) as file,
            gzip.GzipFile("", "wb", 1, file, mtime=0) if zipped else nullcontext(file) as stream,
        ):
            yield stream  # type: ignore[misc]


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".coterie-{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # The file may be new, or on a disk without permissions.
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _path(name: str) -> Path:
    return Path(name).expanduser()  # as the readers do


def _is_stream(name: str) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    path = _path(name)
    return path.exists() and not (path.is_file() or path.is_dir())


def _is_standard_output(name: str) -> bool:
    """Whether this is a name such as /dev/stdout, whose file the shell may be appending to."""
    return name.startswith(("/dev/", "/proc/")) and _same(
        _status(name), _status(STANDARD, sys.stdout)
    )


def _status(name: str, standard: IO[str] | None = None) -> os.stat_result | None:
    try:
        return os.fstat(standard.fileno()) if standard and name == STANDARD else _path(name).stat()
    except (OSError, ValueError):
        return None


def _same(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    return first is not None and second is not None and os.path.samestat(first, second)
