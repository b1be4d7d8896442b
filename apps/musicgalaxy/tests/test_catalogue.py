import random
import sqlite3
from contextlib import closing
from datetime import date

import pandas as pd
import pytest
from alembic.script import ScriptDirectory
from sqlalchemy.exc import OperationalError

from builders import video
from musicgalaxy.catalogue import browse, chart
from musicgalaxy.catalogue.database import MIGRATIONS, SCHEMA_REVISION, Catalogue, run
from musicgalaxy.demo import SAMPLE
from musicgalaxy.errors import MusicGalaxyError

LABEL = "UC" + "l" * 22


def top(catalogue, day):
    with catalogue.reading() as connection:
        entries = chart.top(connection, chart.week_of(day))
        cards = browse.cards(connection, [entry.video for entry in entries])
    return [(card.youtube_id, e.gain, e.previous) for card, e in zip(cards, entries, strict=True)]


def test_the_chart_equals_a_calculation_from_the_daily_views(sample):
    views = pd.read_csv(SAMPLE / "daily-views.csv.gz", parse_dates=["fetched_at"]).sort_values(
        "fetched_at"
    )
    week = views["fetched_at"].dt.to_period("W-SUN")
    ranks = {}
    for period in week.unique():
        now, before = (views[week == p].groupby("video_id")["views"] for p in (period, period - 1))
        gains = now.last() - before.last().reindex(now.last().index).fillna(now.first())
        best = sorted(gains.items(), key=lambda pair: (-pair[1], pair[0]))[:100]
        assert top(sample, period.end_time.date()) == [
            (id_, gain, ranks.get(id_)) for id_, gain in best
        ]
        ranks = {id_: rank for rank, (id_, _) in enumerate(best, 1)}
    assert len(ranks) == 100


def test_the_chart_at_its_edges(library):
    counts = {
        "first-seen": {"2026-03-03": 10**9, "2026-03-04": 10**9 + 5},
        "seen-once": {"2026-03-03": 10**9},
        "carried": {"2026-03-01T23:59:59": 100, "2026-03-08T23:59:59": 130, "2026-03-09": 999},
        "other-zone": {"2026-03-02T00:30+01:00": 0, "2026-03-09T00:30+01:00": 7},
        "long-gap": {"2026-01-01": 1, "2026-03-02": 5_000, "2026-03-03": 5_005},
        "corrected-down": {"2026-03-02": 50, "2026-03-03": 40},
    }
    rows = [video(id_, fetched_at=at, views=n) for id_ in counts for at, n in counts[id_].items()]
    rows += [video("game", category=20, fetched_at=f"2026-03-0{n}", views=n**9) for n in (3, 4)]
    for row in reversed(rows):
        library.add([row])
    expected = [("carried", 30), ("other-zone", 7), ("first-seen", 5), ("long-gap", 5)]
    assert [entry[:2] for entry in top(library, date(2026, 3, 5))] == expected
    assert top(library, date(2026, 3, 9)) == [("carried", 869, 1)]


def test_totals_stay_right_through_any_changes(library):
    draw = random.Random(1)
    names = ["Sia", "Adele", "Muse"]
    for _ in range(25):
        library.add(
            [
                video(
                    draw.choice("abcdef"),
                    f"{draw.choice(names)} - {draw.choice(['Hello', 'Alive (Muse cover)'])}",
                    draw.choice(names),
                    draw.choice([10, 10, 20]),
                    fetched_at=f"2026-03-{draw.randint(10, 30)}",
                    views=draw.randrange(10**6),
                    collector=draw.choice([*names, "Ann"]),
                )
                for _ in range(3)
            ]
        )
        library.check_totals()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("halo", ["popular", "rare"]),
        ("BEYONCE halo", ["popular"]),
        ("beyon", ["popular"]),
        ("acdc", ["rock"]),
        ("its a long", ["rock"]),
        ("駆ける", ["kana"]),
        ('halo" OR (NEAR *', []),
        ("*", []),
    ],
)
def test_search(library, query, expected):
    titles = {
        "rare": "Starset - Halo",
        "popular": "Beyoncé - Halo",
        "rock": "AC/DC - It's A Long Way",
        "kana": "YOASOBI「夜に駆ける」",
    }
    views = dict.fromkeys(titles, 1_000) | {"popular": 1_000_000}
    library.add(
        [
            video(id_, title, channel="", fetched_at="2026-03-01", views=views[id_])
            for id_, title in titles.items()
        ]
    )
    assert library.find(query) == expected


@pytest.mark.parametrize(
    "renaming",
    [
        video("a", channel="Lantern", channel_id=LABEL, fetched_at="2026-02-01"),
        video("c", "Muse - Uprising", "Lantern", channel_id=LABEL, fetched_at="2026-02-01"),
        {"video_id": "c", "collector": LABEL, "collector_title": "Lantern"},
        {"Channel Id": LABEL, "Channel Url": "", "Channel Title": "Lantern"},
    ],
    ids=["same video", "other video", "collector", "subscription"],
)
@pytest.mark.parametrize("old_name", ["Harbour", ""])
def test_search_follows_a_channels_name(library, old_name, renaming):
    library.add([video(id_, channel=old_name, channel_id=LABEL) for id_ in "ab"])
    library.add([renaming])
    assert library.find("lantern chandelier") == ["a", "b"]
    assert library.find("harbour") == []
    library.check_totals()


def test_versions_share_an_artist_and_namesakes_do_not(library):
    library.add(
        [
            video("own", "Adele - Hello", "Adele"),
            video("live", "ADELE - HELLO (Live at the BBC)", "BBC"),
            video("cover", "Jane Doe - Hello (Adele cover)", "Jane Doe"),
            video("other", "Lionel Richie - Hello", "Lionel Richie"),
        ]
    )
    with library.reading() as connection:
        versions, namesakes = browse.versions(connection, library.video("own"), 9)
    assert {card.youtube_id for card in versions} == {"live", "cover"}
    assert [card.youtube_id for card in namesakes] == ["other"]
    assert library.rows("SELECT name, videos FROM artists WHERE key = 'adele'") == [("Adele", 2)]


def test_a_reader_cannot_write(library):
    with library.reading() as connection, pytest.raises(OperationalError, match="readonly"):
        run(connection, "DELETE FROM videos")


def test_the_known_revision_is_the_newest_migration():
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == SCHEMA_REVISION


def test_a_catalogue_of_the_first_revision_opens_whole_with_its_index_mended(library):
    library.add(
        [
            video("a", channel="Harbour", collector="Ann", fetched_at=f"2026-03-0{n}", views=n)
            for n in (3, 4)
        ]
    )
    # The first revision had the same tables, and renamed channels without the index.
    with library.writing() as connection:
        run(connection, "UPDATE alembic_version SET version_num = '1'")
        run(connection, "UPDATE channels SET name = 'Lantern' WHERE name = 'Harbour'")
    tables = library.column(
        """SELECT name FROM sqlite_master
        WHERE type = 'table' AND name NOT LIKE 'search%' AND name != 'alembic_version'"""
    )
    before = {table: library.rows(f"SELECT * FROM {table}") for table in tables}
    Catalogue(library.path).close()
    assert {table: library.rows(f"SELECT * FROM {table}") for table in tables} == before
    assert library.column("SELECT * FROM alembic_version") == [SCHEMA_REVISION]
    assert (library.find("lantern"), library.find("harbour")) == (["a"], [])
    library.check_totals()


def test_a_newer_or_foreign_database_is_left_alone(library, tmp_path):
    with library.writing() as connection:
        run(connection, "UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(MusicGalaxyError, match="newer"):
        Catalogue(library.path)
    other = tmp_path / "other.db"
    with closing(sqlite3.connect(other)) as connection:
        connection.execute("CREATE TABLE notes (text)")
    before = other.read_bytes()
    with pytest.raises(MusicGalaxyError, match="other program"):
        Catalogue(other)
    assert other.read_bytes() == before
