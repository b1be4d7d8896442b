"""Writing files and tables."""

import csv
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from musicgalaxy.errors import MusicGalaxyError

_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of ``path`` only if all goes well."""
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device cannot be replaced.
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise MusicGalaxyError(f"cannot write {path}: its folder does not exist")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        if path.exists():
            draft.touch(path.stat().st_mode)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula.

    >>> as_text("=1+1"), as_text("Sia")
    ("'=1+1", 'Sia')
    """
    # The csv module may leave a lone carriage return unquoted, which would start a row.
    cell = re.sub("\r(?!\n)", "\n", cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write_csv(rows: Iterable[Sequence[object]], path: Path | None) -> None:
    """Write rows as UTF-8 to a file, or to standard output if there is none."""
    if path is None:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
