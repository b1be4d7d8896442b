import gzip
import json
import signal
import subprocess
import sys
import zipfile

import pytest

from builders import video
from musicgalaxy.errors import MusicGalaxyError
from musicgalaxy.importers import files
from musicgalaxy.importers.files import import_file

SIA = "UC" + "s" * 22
TITLE = "Sia - Chandelier (Official Video)"
GAMING = "I Survived 100 Days in Hardcore Minecraft"
TRENDING = f"""\
video_id,country,fetched_at,title,channel_title,channel_id,category_id,embeddable,views
aaaaaaaaaaa,US,2026-03-02 05:00:00+00:00,{TITLE},SiaVEVO,{SIA},10,False,1000
aaaaaaaaaaa,NA,2026-03-04 05:00:00+00:00,{TITLE},SiaVEVO,{SIA},10,False,1234567
bbbbbbbbbbb,US,2026-03-02 05:00:00+00:00,{GAMING},Blocky,UCb,20,False,5
"""
LINKS = """SELECT name, youtube_id FROM links JOIN channels ON channels.id = collector
    JOIN videos ON videos.id = video ORDER BY 1, 2"""


def watched(id_, title, channel=None, wording="Watched {}"):
    entry = {
        "title": wording.format(title),
        "titleUrl": f"https://www.youtube.com/watch?v={id_}",
        "time": "2026-03-01T10:00:00.123Z",
    }
    url = f"https://www.youtube.com/channel/{SIA}"
    return entry | ({"subtitles": [{"name": channel, "url": url}]} if channel else {})


HISTORY = [
    watched("aaaaaaaaaaa", TITLE, "SiaVEVO"),
    watched("bbbbbbbbbbb", GAMING),
    watched("ccccccccccc", "https://www.youtube.com/watch?v=ccccccccccc"),
    watched("ddddddddddd", "Buy - Now (Official Video)")
    | {"details": [{"name": "From Google Ads"}]},
    {
        "title": "Viewed a post",
        "titleUrl": "https://www.youtube.com/post/x",
        "time": "2026-03-01T10:00:00Z",
    },
    {"title": "Watched a video that has been removed", "time": "2026-03-01T10:00:00Z"},
]
PAGE = f"""<html><body><div class="outer-cell mdl-cell"><div class="content-cell">Watched&nbsp;
<a href="https://music.youtube.com/watch?v=aaaaaaaaaaa"
>Beyoncé &amp; Sia - Halo (Official Video)</a><br>
<a href="https://www.youtube.com/channel/{SIA}">SiaVEVO</a><br>1 Mar 2026, 10:00:00 GMT</div></div>
<div class="outer-cell"><div class="content-cell">
<a href="https://youtu.be/ddddddddddd">Buy - Now</a></div>
<div class="content-cell mdl-typography--caption"><b>Details:</b> From Google Ads</div>
</div></body></html>"""
PLAYLIST = "Video ID,Playlist Video Creation Timestamp\neeeeeeeeeee ,2026-01-01T00:00:00+00:00\n\n"
DUMPED = {
    "id": "aaaaaaaaaaa",
    "title": TITLE,
    "channel": "SiaVEVO",
    "channel_id": SIA,
    "categories": ["Music"],
    "view_count": 7,
    "epoch": 1_770_000_000,
    "upload_date": "20140506",
    "duration": 231.0,
    "playable_in_embed": False,
    "playlist_channel_id": "UCfan",
    "playlist_channel": "A fan",
}


def test_a_trending_table(library):
    summary = library.add(TRENDING)
    assert summary.counts == {"music videos": 1, "view counts": 3, "links": 3}
    assert summary.skipped == {"videos that are not music": 1}
    card = library.video("aaaaaaaaaaa")
    assert (card.song, card.artists[0].name, card.views) == ("Chandelier", "Sia", 1_234_567)
    assert card.embeddable  # These tables say False of every video.
    assert ("Trending in Namibia", "aaaaaaaaaaa") in library.rows(LINKS)
    assert "Minecraft" not in library.dump() and "Blocky" not in library.dump()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TRENDING.replace("\n", "\r\n"),
        TRENDING.replace(",", ";"),
        TRENDING.replace(TITLE, TITLE.replace(" ", "\u00a0")),
        TRENDING.replace(",", "\t"),
        "Trending videos\n\n" + TRENDING + ",,,,,,,,\n",
        TRENDING.replace("video_id", "Video ID").replace("channel_title", "channelTitle"),
        TRENDING.replace("1234567", '"1,234,567"'),
        TRENDING.replace("05:00:00+00:00", "06:00:00+01:00"),
        TRENDING.replace("aaaaaaaaaaa", "https://youtu.be/aaaaaaaaaaa"),
    ],
)
def test_a_table_as_people_save_it_adds_nothing_to_the_clean_one(library, saved):
    clean = library.add(TRENDING)
    before = library.dump()
    assert library.add(saved) == clean
    assert library.dump() == before


def test_kaggles_dates_are_year_day_month(library):
    library.add([video("a", trending_date="17.01.12", views=5)])
    assert library.column("SELECT date(at, 'unixepoch') FROM views") == ["2017-12-01"]


def test_a_category_is_trusted_unless_the_classifier_is_asked_for(library):
    rows = [video("a", TITLE, category=22), video("b", GAMING, "Blocky", 20)]
    assert library.add(rows).counts["music videos"] == 0
    assert library.add(rows, classify=True).counts["music videos"] == 1
    assert library.video("a")


def test_a_watch_history(library):
    summary = library.add(json.dumps(HISTORY), "watch-history.json")
    assert library.rows("SELECT youtube_id, title FROM videos WHERE title NOTNULL") == [
        ("aaaaaaaaaaa", TITLE)
    ]
    assert summary.skipped == {
        "adverts": 1,
        "entries that are not videos": 2,
        "videos that are not music": 1,
    }
    assert summary.untitled == 1
    assert "Minecraft" not in library.dump()


@pytest.mark.parametrize(
    "wording", ["{} angesehen", "Vous avez regardé {}", "Obejrzano: {}", "{} izlendi"]
)
def test_a_history_in_another_language(library, wording):
    titles = [TITLE, "Adele - Hello [Lyrics]"]
    entries = [watched(f"v{n}", title, "VEVO", wording) for n, title in enumerate(titles)]
    library.add(json.dumps(entries), "history.json")
    assert library.column("SELECT title FROM videos ORDER BY youtube_id") == titles


def test_a_takeout_archive(library, tmp_path):
    folder = "Takeout/YouTube and YouTube Music"
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as archive:
        archive.writestr(f"{folder}/history/watch-history.html", PAGE)
        archive.writestr(f"{folder}/playlists/Road trip-videos.csv", PLAYLIST)
        archive.writestr(
            f"{folder}/Abos/Abos.csv",
            f"Kanal-ID,Kanal-URL,Kanaltitel\n{SIA},http://www.youtube.com/channel/{SIA},SiaVEVO\n",
        )
        archive.writestr(
            f"{folder}/comments/comments.csv", "Comment ID,Video ID,Title\nx,fffffffffff,y\n"
        )
        archive.writestr("Takeout/Chrome/History.json", json.dumps([watched("ggggggggggg", TITLE)]))
    summary = import_file(library, tmp_path / "takeout.zip")
    assert summary.skipped == {"adverts": 1}
    assert library.video("aaaaaaaaaaa").title == "Beyoncé & Sia - Halo (Official Video)"
    assert library.rows(LINKS) == [
        ("Playlist: Road trip", "eeeeeeeeeee"),
        ("Watch history", "aaaaaaaaaaa"),
    ]
    assert library.rows("SELECT * FROM sources") == [("channel", SIA)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(DUMPED) + "\n",
        json.dumps(DUMPED, indent=2),
        json.dumps({"entries": [None, DUMPED]}),
    ],
)
def test_yt_dlp(library, text):
    library.add(text, "dump.json")
    card = library.video("aaaaaaaaaaa")
    assert (card.views, card.duration, card.published_at, card.embeddable) == (
        7,
        231,
        1_399_334_400,
        False,
    )
    assert library.rows(LINKS) == [("A fan", "aaaaaaaaaaa")]


def test_a_flat_playlist_gives_no_rounded_counts_and_no_placeholder_titles(library):
    entries = [DUMPED | {"_type": "url"}, {"id": "p", "title": "[Private video]"}]
    library.add("\n".join(map(json.dumps, entries)), "flat.json")
    assert library.column("SELECT title FROM videos") == [TITLE]
    assert library.rows("SELECT * FROM views") == []


def test_a_playlist_counts_the_rows_that_a_spreadsheet_spoiled(library):
    summary = library.add(PLAYLIST.replace("\ne", "\n#NAME?,2026-01-01\n e"))
    assert (summary.counts["links"], summary.skipped.total()) == (1, 1)


@pytest.mark.parametrize(
    "saved",
    [
        "Playlist Video Creation Timestamp,Video ID\n{at},{id}\n",
        "Note,video id,playlist video creation timestamp\nunbeatables,{id},{at}\n",
        '"Video ID";"Note";"Playlist Video Creation Timestamp"\r\n{id};"a\r\nb";{at}\r\n',
        "Playlist Id,Title\nPL1,Trip\n\nVideo Id,Time Added\n{id},2026-01-01 00:00:00 UTC\n",
        "Zeitstempel;Video-ID\n{at};{id}\n",
        "{id},{at}\n",
    ],
)
def test_a_playlists_columns_may_be_moved_or_added_to(library, saved):
    summary = library.add(saved.format(id="e" * 11, at="2026-01-01T00:00:00+00:00"), "Trip.csv")
    assert not summary.skipped
    assert library.rows(LINKS) == [("Playlist: Trip", "e" * 11)]
    assert library.column("SELECT at FROM links") == [1_767_225_600]


def test_a_playlist_with_titles_and_no_dates_gives_links_and_titles(library):
    library.add(
        f"Title,Video ID,Playlist Video Creation Timestamp\n{TITLE},aaaaaaaaaaa,\n", "A.csv"
    )
    assert library.rows(LINKS) == [("Playlist: A", "aaaaaaaaaaa")]
    assert library.video("aaaaaaaaaaa").title == TITLE


@pytest.mark.parametrize(
    "saved",
    [
        "Channel Title,Channel Id,Channel Url\n{name},{id},{url}\n",
        "Note,Channel Url,Channel Title,Channel Id\ngood,{url},{name},{id}\n",
        "Kanaltitel;Kanal-URL;Kanal-ID\n{name};{url};{id}\n",
    ],
)
def test_the_subscriptions_columns_may_be_moved_or_added_to(library, saved):
    url = f"http://www.youtube.com/channel/{SIA}"
    library.add(saved.format(name='"Sia, live"', id=SIA, url=url))
    assert library.rows("SELECT * FROM sources") == [("channel", SIA)]
    assert library.rows("SELECT key, name FROM channels") == [(SIA, "Sia, live")]


def test_a_table_under_a_note_is_not_taken_for_a_playlist(library):
    rows = "aaaaaaaaaaa,2026-03-02,\naaaaaaaaaaa,2026-03-03,7\n"
    library.add("My counts\nvideo_id,date,views\n" + rows)
    assert library.column("SELECT total FROM views") == [7]
    assert library.rows(LINKS) == []


def test_links_may_come_before_their_videos(library):
    assert library.add("collector,video\nAnn,aaaaaaaaaaa\nBo,aaaaaaaaaaa\n").untitled == 1
    library.add(TRENDING)
    assert library.column(f"SELECT collectors FROM channels WHERE key = '{SIA}'") == [4]
    library.check_totals()


def test_the_latest_details_win_in_any_order(library):
    library.add([video("a", "Adele - Hello", "Adele", fetched_at="2026-02-01")])
    library.add([video("a", "Sia - Alive", "Sia", fetched_at="2026-01-01")])
    assert library.video("a").song == "Hello"
    library.add([video("a", "Sia - Alive", "Sia", fetched_at="2026-03-01")])
    assert library.column("SELECT name FROM artists") == ["Sia"]
    library.check_totals()


def test_a_channel_keeps_its_latest_name_in_any_order(library):
    old = video("a", channel="Sia Furler", channel_id=SIA, fetched_at="2026-01-01")
    new = video("b", channel="Sia", channel_id=SIA, fetched_at="2026-02-01")
    library.add([old])
    library.add([new])
    before = library.dump()
    for rows in ([old], [new, old]):
        library.add(rows)
        assert library.column("SELECT name FROM channels") == ["Sia"]
        assert library.dump() == before


def test_importing_twice_changes_nothing(library):
    contents = [TRENDING, json.dumps(HISTORY), PAGE, PLAYLIST, json.dumps(DUMPED)]
    dumps = []
    for _ in range(2):
        for number, content in enumerate(contents):
            library.add(content, f"{number}.txt")
        dumps.append(library.dump())
    assert dumps[0] == dumps[1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            TRENDING.replace("False,5", "False,1.2E+08"),
            "line 4: '1.2E\\+08' is not a count",
        ),
        (
            "a.csv",
            TRENDING.replace("2026-03-04 05:00:00+00:00", "04/03/2026"),
            "line 3: cannot read '04/03",
        ),
        ("a.csv", TRENDING[:-20], "line 4: it has 5 cells"),
        ("a.csv", TRENDING.replace(GAMING, '"open'), "line 4"),
        ("a.csv", TRENDING.encode("utf-16"), "not UTF-8"),
        ("a.csv", "name,age\nAnn,3\n", "column video_id"),
        ("a.csv", "", "holds no videos"),
        ("a.csv.gz", gzip.compress(TRENDING.encode())[:-12], "cut short"),
        ("a.zip", b"PK nonsense", "damaged"),
        ("a.json", json.dumps(HISTORY)[:-30], "cut short"),
        ("a.json", json.dumps(DUMPED) + '\n{"id": "x", "ti', "line 2"),
        ("a.json", "[1, 2]", "object 1"),
        ("a.json", json.dumps([*HISTORY, {"title": 3}]), "entry 7"),
        ("a.html", "<html><p>Hello</p></html>", "holds no videos"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_is_named_and_changes_nothing(
    library, tmp_path, monkeypatch, name, content, message
):
    monkeypatch.setattr(files, "_RECORDS_AT_ONCE", 2)
    library.add([video("kept")])
    before = library.dump()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(MusicGalaxyError, match=f"{name}: .*{message}"):
        import_file(library, tmp_path / name)
    assert library.dump() == before


def test_a_kill_in_the_middle_of_an_import_changes_nothing(library, tmp_path):
    library.add([video("kept")])
    before = library.dump()
    (tmp_path / "links.csv").write_text("collector,video\nAnn,kept\n")
    script = """
import os, signal, sys
from pathlib import Path
from musicgalaxy.importers.files import Catalogue, import_file
database, path = map(Path, sys.argv[1:])
import_file(Catalogue(database), path, progress=lambda _: os.kill(os.getpid(), signal.SIGKILL))
"""
    code = subprocess.call([sys.executable, "-c", script, library.path, tmp_path / "links.csv"])
    assert code == -signal.SIGKILL
    assert library.dump() == before
    assert import_file(library, tmp_path / "links.csv").counts["links"] == 1
