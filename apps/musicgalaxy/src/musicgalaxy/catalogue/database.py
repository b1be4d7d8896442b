"""Opening a catalogue, and the few ways in which the rest of the package talks to it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, CursorResult, Engine, create_engine, event, inspect, text

from musicgalaxy.errors import MusicGalaxyError

# The newest migration. Knowing it saves loading Alembic on most runs.
SCHEMA_REVISION = "2"
MIGRATIONS = Path(__file__).parent / "migrations"
_WAIT_SECONDS = 600
_statement = cache(text)


class Catalogue:
    """A catalogue file. Readers see whole transactions, and never wait for a writer.

    Parameters
    ----------
    path
        The SQLite file. It is created, or migrated, if need be.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self._readers = _engine(path, "BEGIN", ["query_only = ON", "mmap_size = 2147418112"])
        self._writers = _engine(
            path,
            "BEGIN IMMEDIATE",
            [
                "journal_mode = WAL",
                "foreign_keys = ON",
                "cache_size = -400000",
                "temp_store = MEMORY",
                "journal_size_limit = 16000000",
            ],
        )
        with self.reading() as connection:
            revision = self._revision(connection)
        if revision != SCHEMA_REVISION:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Give a connection that sees one state of the catalogue and cannot change it."""
        with self._readers.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Give a connection whose changes are all kept, or on any error all dropped."""
        with self._writers.begin() as connection:
            yield connection

    def close(self) -> None:
        """Close every connection."""
        self._readers.dispose()
        self._writers.dispose()

    def _revision(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if tables and not {"alembic_version", "videos", "gains"} <= set(tables):
            raise MusicGalaxyError(f"{self.path} is some other program's database")
        return run(connection, "SELECT * FROM alembic_version").scalar() if tables else None

    def _migrate(self) -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing() as connection:
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise MusicGalaxyError(f"{self.path} needs a newer MusicGalaxy") from error


def _engine(path: Path, begin: str, pragmas: list[str]) -> Engine:
    # The driver's own transactions would begin too late, and leave out changes to the schema.
    options = {"timeout": _WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args=options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def run(connection: Connection, sql: str, /, **values: Any) -> CursorResult:
    """Run a statement. A list or set is passed as JSON, for ``json_each`` to read."""
    for name, value in values.items():
        if isinstance(value, list | set):
            values[name] = json.dumps(list(value), ensure_ascii=False)
    return connection.execute(_statement(sql), values)


@contextmanager
def staged(connection: Connection, columns: str, rows: Iterable[Sequence[Any]]) -> Iterator[None]:
    """Hold rows in the temporary table ``staged``.

    One statement over many rows is several times faster than one for each, where triggers run.
    """
    connection.exec_driver_sql(f"CREATE TEMP TABLE staged ({columns})")
    if values := [tuple(row) for row in rows]:
        marks = ", ".join("?" * len(values[0]))
        connection.exec_driver_sql(f"INSERT INTO staged VALUES ({marks})", values)
    yield
    connection.exec_driver_sql("DROP TABLE staged")
