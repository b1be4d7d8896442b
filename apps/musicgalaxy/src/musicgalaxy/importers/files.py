"""Telling what kind of file this is, and importing it whole or not at all."""

import csv
import gzip
import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.catalogue.records import Link, Record, Skipped, Subscription, Video, Views
from musicgalaxy.catalogue.store import Authority, store
from musicgalaxy.errors import MusicGalaxyError
from musicgalaxy.importers import tables, takeout, takeout_lists, ytdlp

_RECORDS_AT_ONCE = 60_000
# A history is parsed in memory. Twenty years of heavy watching is about a tenth of this.
_LARGEST_DOCUMENT = 1 << 30
_LINES_PEEKED = 20


class Summary(NamedTuple):
    """What a file held. ``untitled`` counts the whole catalogue's videos known only by id."""

    counts: Counter[str]
    skipped: Counter[str]
    untitled: int


def import_file(
    catalogue: Catalogue,
    path: Path,
    *,
    classify: bool = False,
    progress: Callable[[int], None] = lambda records: None,
) -> Summary:
    """Add a file to the catalogue, in one transaction.

    Parameters
    ----------
    catalogue
        Where it goes.
    path
        A table, a Takeout archive or one of its files, or yt-dlp's JSON. It may be gzipped.
    classify
        Whether the classifier also judges videos that the file puts in another category.
    progress
        Called with the number of records read so far.

    Returns
    -------
    Summary
    """
    nouns = {Views: "view counts", Link: "links", Subscription: "subscriptions"}
    counts: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    videos: set[str] = set()
    records, done = read_records(path), 0
    with catalogue.writing() as connection:
        while batch := list(islice(records, _RECORDS_AT_ONCE)):
            store(connection, _reclassified(batch) if classify else batch)
            videos.update(record.video for record in batch if isinstance(record, Video))
            counts.update(nouns[kind] for kind in map(type, batch) if kind in nouns)
            skipped.update(record.what for record in batch if isinstance(record, Skipped))
            done += len(batch)
            progress(done)
        music = run(
            connection,
            "SELECT count(title) FROM json_each(:ids) JOIN videos ON youtube_id = value",
            ids=videos,
        ).scalar_one()
        sql = "SELECT count(*) FROM videos WHERE authority = :none AND available"
        untitled = run(connection, sql, none=Authority.NONE).scalar_one()
    skipped["videos that are not music"] = len(videos) - music
    return Summary(Counter({"music videos": music}) + counts, +skipped, untitled)


def _reclassified(batch: list[Record]) -> list[Record]:
    from musicgalaxy.models.classifier import is_music

    others = [record for record in batch if isinstance(record, Video) and record.music is False]
    found = [video for video, music in zip(others, is_music(others), strict=True) if music]
    return batch + [video._replace(music=True) for video in found]


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, which may be gzipped, and turn any fault found in it into one message."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file  # type: ignore[misc]
    except UnicodeDecodeError:
        raise MusicGalaxyError(
            f"{path}: it is not UTF-8 text; unpack it, or save it as UTF-8"
        ) from None
    except (EOFError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error) as error:
        raise MusicGalaxyError(f"{path}: it is damaged or cut short ({error})") from None
    except (ValueError, csv.Error, RuntimeError, SyntaxError) as error:
        raise MusicGalaxyError(f"{path}: {error}") from None
    except OSError as error:
        raise MusicGalaxyError(f"{path}: {error.strerror or error}") from None


def decoded(file: IO[bytes]) -> io.TextIOWrapper:
    """Read bytes as UTF-8 text."""
    return io.TextIOWrapper(file, encoding="utf-8-sig", newline="")


def read_records(path: Path) -> Iterator[Record]:
    """Read any file that `import_file` takes."""
    with opened(path) as file:
        if is_archive := path.suffix.lower() == ".zip":
            records = _read_archive(file)
        else:
            records = _read_file(file, PurePath(path.name.removesuffix(".gz")).stem, loose=True)
        first = next(records, None)
        if first is None:
            hint = " from Takeout; unpack any other archive first" if is_archive else ""
            raise ValueError(f"it holds no videos{hint}")
        yield first
        yield from records


def _read_archive(file: IO[bytes]) -> Iterator[Record]:
    with zipfile.ZipFile(file) as archive:
        names = [
            name
            for name in archive.namelist()
            if name.endswith((".json", ".html", ".csv")) and not name.startswith("__MACOSX")
        ]
        # An archive may hold the data of Google's other products too.
        for name in [name for name in names if "youtube" in name.lower()] or names:
            with archive.open(name) as member:
                try:
                    yield from _read_file(member, PurePath(name).stem, loose=False)
                except ValueError as error:
                    raise ValueError(f"{name}: {error}") from None


def _read_file(file: IO[bytes], stem: str, *, loose: bool) -> Iterator[Record]:
    """Read a ``loose`` file of any kind, or an archive's member if it is one of Takeout's."""
    text = decoded(file)
    head = [text.readline(1_000) for _ in range(_LINES_PEEKED)]
    text.seek(0)
    first = "".join(head).lstrip()[:1]
    if first == "<":
        yield from takeout.read_history_page(file)
    elif first == "[":
        entries = _parse(text)
        if takeout.is_history(entries):
            yield from takeout.read_history(entries)
        elif loose:
            yield from ytdlp.read(entries)
    elif first != "{" and takeout_lists.is_list(head):
        yield from takeout_lists.read(text, stem)
    elif loose and first == "{":
        is_indented = "".join(head).lstrip().startswith(("{\n", "{\r"))
        yield from ytdlp.read([_parse(text)] if is_indented else _parse_lines(text))
    elif loose and first:
        yield from tables.read(text)


def _parse(text: IO[str]) -> Any:
    document = text.read(_LARGEST_DOCUMENT)
    if text.read(1):
        raise ValueError("it is over 1 GB of JSON; split it")
    return _loads(document, 0)


def _parse_lines(text: IO[str]) -> Iterator[Any]:
    return (_loads(line.rstrip(), before) for before, line in enumerate(text) if line.strip())


def _loads(document: str, lines_before: int) -> Any:
    try:
        return json.loads(document)
    except json.JSONDecodeError as error:
        line = lines_before + error.lineno
        raise ValueError(f"line {line}: the JSON is damaged or cut short ({error.msg})") from None
