"""Where output goes: standard output, or files that are replaced whole or not at all."""

import gzip
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from coterie.errors import CoterieError

STANDARD = "-"
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

Output = tuple[str, Callable[[Any], object]]  # a name, and what writes to its binary stream


def check_destinations(outputs: Iterable[str], inputs: Iterable[str] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy data."""
    inputs = list(inputs)
    sources = [_status(name, sys.stdin) for name in inputs]
    folders = {_path(name).resolve() for name in inputs if name != STANDARD}
    taken = set()
    for name in outputs:
        path = _path(name).resolve()
        if path in taken and (name == STANDARD or not _is_device(name)):
            raise CoterieError(f"two outputs cannot both go to {name}")
        taken.add(path)
        if name == STANDARD or _is_device(name):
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


def write_outputs(*outputs: Output) -> None:
    """Write the outputs of one run. No file is replaced until all of them are written."""
    streams = [output for output in outputs if _is_stream(output[0])]
    closed_pipe = None
    with _drafts() as drafts:
        for name, write in outputs:
            if (name, write) not in streams:
                path = _path(name).resolve()
                drafts[path] = path.with_name(f".coterie-{uuid4().hex}.tmp")
                _write_draft(drafts[path], name, write)
        try:
            for name, write in streams:  # Last, as these cannot be taken back.
                _write_stream(name, write)
        except BrokenPipeError as error:  # A reader such as `head` has all that it wants.
            closed_pipe = error
        for path, draft in drafts.items():
            draft.replace(path)
    if closed_pipe:
        raise closed_pipe


@contextmanager
def _drafts() -> Iterator[dict[Path, Path]]:
    """A draft for each path. They are removed at the end, or before a signal ends the process."""
    drafts: dict[Path, Path] = {}

    def remove() -> None:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)

    def end(number: int, _: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # A container's first process outlives the signal.

    # Only the main thread can catch a signal, and a program's own handler is left to it.
    is_main = threading.current_thread() is threading.main_thread()
    caught = [it for it in _ENDINGS if is_main and signal.getsignal(it) == signal.SIG_DFL]
    try:
        for number in caught:
            signal.signal(number, end)
        yield drafts
    finally:
        remove()
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _write_draft(draft: Path, name: str, write: Callable[[Any], object]) -> None:
    with draft.open("xb") as file:
        with suppress(OSError):  # The file may be new, or on a disk without permissions.
            shutil.copymode(_path(name), draft)
        zipped = name.lower().endswith(".gz")
        with gzip.GzipFile("", "wb", 1, file, mtime=0) if zipped else nullcontext(file) as stream:
            write(stream)
        file.flush()
        os.fsync(file.fileno())


def _write_stream(name: str, write: Callable[[Any], object]) -> None:
    if _is_standard_output(name):
        write(sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        with _path(name).open("ab") as stream:
            write(stream)


def _path(name: str) -> Path:
    return Path(name).expanduser()  # as the readers do


def _is_stream(name: str) -> bool:
    return _is_standard_output(name) or _is_device(name)


def _is_device(name: str) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    path = _path(name)
    return path.exists() and not (path.is_file() or path.is_dir())


def _is_standard_output(name: str) -> bool:
    """Whether this is ``-``, or a name such as /dev/stdout, whose file may be appended to."""
    is_special = name.startswith(("/dev/", "/proc/"))
    return name == STANDARD or (is_special and _same(_status(name), _status(STANDARD, sys.stdout)))


def _status(name: str, standard: IO[str] | None = None) -> os.stat_result | None:
    try:
        return os.fstat(standard.fileno()) if standard and name == STANDARD else _path(name).stat()
    except (OSError, ValueError):
        return None


def _same(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    return first is not None and second is not None and os.path.samestat(first, second)
