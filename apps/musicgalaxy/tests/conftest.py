import csv
import itertools
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from musicgalaxy.catalogue import browse, search
from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.cli import main
from musicgalaxy.demo import load_sample
from musicgalaxy.importers.files import import_file

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test may reach the user's catalogue, key or proxy, or the real API."""
    monkeypatch.setenv("MUSICGALAXY_DB", str(tmp_path / "catalogue.db"))
    monkeypatch.setenv("MUSICGALAXY_API_URL", "unset://")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.delenv("YOUTUBE_API_KEY", raising=False)
    monkeypatch.delenv("MUSICGALAXY_MODELS", raising=False)


@pytest.fixture(scope="session")
def data():
    """The folder of public music data, which is not part of the project."""
    shared = Path(os.environ.get("COTERIE_SHARED", Path(__file__).parents[4] / "shared"))
    if not (shared / "data" / "music").is_dir():
        pytest.skip("no reference data: set COTERIE_SHARED to its folder")
    return shared / "data" / "music"


class Library(Catalogue):
    """A catalogue with shorthands for filling it and looking inside."""

    numbers = itertools.count()

    def add(self, content, name=None, **options):
        """Import text, or a list of dicts as a table."""
        path = self.path.with_name(name or f"file{next(self.numbers)}.csv")
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8", newline="")
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, content[0])
                writer.writeheader()
                writer.writerows(content)
        return import_file(self, path, **options)

    def rows(self, sql):
        with self.reading() as connection:
            return [tuple(row) for row in run(connection, sql)]

    def column(self, sql):
        return [value for (value,) in self.rows(sql)]

    def video(self, youtube_id):
        with self.reading() as connection:
            return browse.video(connection, youtube_id)

    def find(self, query):
        with self.reading() as connection:
            cards = browse.cards(connection, search.find_videos(connection, query, 999))
        return [card.youtube_id for card in cards]

    def dump(self):
        with closing(sqlite3.connect(self.path)) as connection:
            return "\n".join(connection.iterdump())

    def check_totals(self):
        """Compare all that is kept step by step with the same worked out afresh."""
        for kept, fresh in {
            "SELECT * FROM edges": """SELECT collector, channel, count(*) FROM links
                JOIN videos ON id = video WHERE channel != collector GROUP BY 1, 2""",
            "SELECT id, videos, views, collectors, collects FROM channels": """SELECT id,
                (SELECT count(*) FROM videos WHERE channel = c.id),
                (SELECT total(views) FROM videos WHERE channel = c.id),
                (SELECT count(*) FROM edges WHERE owner = c.id),
                (SELECT count(*) FROM edges WHERE collector = c.id) FROM channels AS c""",
            "SELECT id, videos, views FROM artists": """SELECT artist, sum(NOT original),
                sum(videos.views * (NOT original))
                FROM credits JOIN videos ON id = video GROUP BY 1""",
            "SELECT id FROM songs": "SELECT DISTINCT song FROM videos WHERE song NOTNULL",
            "SELECT rowid & 0xFFFFFFFF FROM search": "SELECT id FROM videos WHERE title NOTNULL",
        }.items():
            assert sorted(self.rows(kept)) == sorted(self.rows(fresh)), kept
        index = "SELECT rowid, words FROM search ORDER BY rowid"
        with self.writing() as connection:
            kept = run(connection, index).all()
            run(connection, "DELETE FROM search")
            search.add(connection, set(self.column("SELECT id FROM videos")))
            assert kept == run(connection, index).all()
            connection.rollback()


@pytest.fixture
def library(tmp_path):
    with closing(Library(tmp_path / "catalogue.db")) as catalogue:
        yield catalogue


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    with closing(Library(tmp_path_factory.mktemp("sample") / "sample.db")) as catalogue:
        load_sample(catalogue)
        yield catalogue


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def command(monkeypatch, capsys):
    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["musicgalaxy", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run_command
