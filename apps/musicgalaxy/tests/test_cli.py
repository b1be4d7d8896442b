import csv
import gzip
import io
import shutil
import socket

import pytest

from builders import video
from musicgalaxy.demo import SAMPLE
from musicgalaxy.models.classifier import Classifier
from musicgalaxy.models.crf import ConditionalRandomField
from musicgalaxy.models.labels import ARTIST, SONG, Span
from musicgalaxy.models.storage import load

TITLES = """video_id,title,channel_title
-a,"Jeremih - Planez (Audio) ft. J. Cole",JeremihVEVO
b,I Survived 100 Days in Hardcore Minecraft,Blocky
c,=1+1,@Sum - Topic
"""


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def titles(tmp_path):
    path = tmp_path / "titles.csv"
    path.write_text(TITLES)
    return path


def test_tag(command, titles):
    first, _, last = table(command("tag", titles).out)
    assert first == table(TITLES)[0] | {"artists": "Jeremih;J. Cole", "song": "Planez"}
    assert (last["title"], last["artists"], last["song"]) == ("'=1+1", "'@Sum", "'=1+1")
    assert table(command("tag", titles, "--model", "hmm").out)[0]["song"] == "Planez"


def test_classify_may_write_over_its_input(command, titles):
    for _ in range(2):
        assert command("classify", titles, "-o", titles).code == 0
    assert titles.read_text().startswith("video_id,title,channel_title,music\n")
    assert [float(row["music"]) > 0.5 for row in table(titles.read_text())] == [True, False, True]


def test_a_failed_run_leaves_its_output_whole(command, titles, tmp_path):
    (tmp_path / "bad.csv").write_text("name\nSia\n")
    outcome = command("tag", tmp_path / "bad.csv", "-o", titles)
    assert outcome.code == 1 and "column title" in outcome.err
    assert titles.read_text() == TITLES


def test_chart(command, library):
    library.add(
        [
            video("-a", "=1+1", "Sia - Topic", fetched_at=f"2026-03-0{n}", views=n * n)
            for n in (3, 5)
        ]
    )
    expected = "rank,video_id,title,artist,song,views_gained\n1,-a,'=1+1,Sia,'=1+1,16\n"
    assert command("chart").out == command("chart", "--week", "2026-03-08").out == expected
    assert table(command("chart", "--week", "2026-03-09").out) == []


def test_import_goes_on_after_a_bad_file(command, library, titles, tmp_path):
    outcome = command("import", tmp_path / "missing.csv", titles)
    assert outcome.code == 1
    assert "missing.csv: No such file" in outcome.err and "music videos 2" in outcome.out
    assert library.video("-a")


def test_errors_take_one_line(command, titles, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in {
            ("chart", "--db", tmp_path / "none.db"): "no catalogue",
            ("import", titles, "--db", titles): "not a database",
            ("tag", titles, "-o", tmp_path / "no" / "out.csv"): "folder does not exist",
            ("serve", "--port", taken.getsockname()[1]): "cannot listen",
            ("fit", tmp_path, "-o", tmp_path): "No such file",
        }.items():
            outcome = command(*arguments)
            assert outcome.code == 1 and message in outcome.err and outcome.err.count("\n") == 1
    assert titles.read_text() == TITLES


def test_fit_writes_models_that_work(command, tmp_path, monkeypatch):
    (tmp_path / "vevo").mkdir()
    (tmp_path / "cover-titles").mkdir()
    shutil.copy(SAMPLE / "videos.csv.gz", tmp_path)
    games = "".join(f"g{n},Minecraft but part {n},UCg,Blocky,20,,\n" for n in range(300))
    with gzip.open(tmp_path / "videos.csv.gz", "at") as file:
        file.write(games)
    (tmp_path / "vevo" / "vevo_en_embeds_60k.txt.gz").write_bytes(
        gzip.compress(b"0,a,Sia - Alive\n")
    )
    (tmp_path / "vevo" / "artist_details.json.gz").write_bytes(
        gzip.compress(b'{"artist_name": "sia"}\n')
    )
    for fold in range(1, 6):
        (tmp_path / "cover-titles" / f"fold{fold}.IOB").write_text(
            "nazz\tB-Artist\n-\tO\nkiddie\tB-WoA\nboy\tI-WoA\n"
        )

    assert command("fit", tmp_path, "-o", tmp_path / "models").code == 0
    monkeypatch.setenv("MUSICGALAXY_MODELS", str(tmp_path / "models"))
    tagger = load(ConditionalRandomField, "crf")
    assert tagger.spans(["Mira - Lanterns (Official Video)"], ["Mira"]) == [
        [Span(0, 4, ARTIST), Span(7, 15, SONG)]
    ]
    chances = load(Classifier, "classifier").probabilities(
        ["Minecraft but part 999", "Mira - Lanterns"], ["Blocky", "Mira"]
    )
    assert chances[0] < 0.5 < chances[1]


def test_a_carriage_return_in_a_title_starts_no_row(command, tmp_path):
    (tmp_path / "titles.csv").write_bytes(b'title,channel_title\n"Hello\r=1+1",Adele\n')
    command("classify", tmp_path / "titles.csv", "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["title", "Hello\n=1+1"]


def test_a_mistyped_api_address_gets_one_line(command, monkeypatch):
    monkeypatch.setenv("YOUTUBE_API_KEY", "key")
    outcome = command("sync", "--api-url", "http://127.0.0.1:port/")
    assert outcome.code == 1 and outcome.err.startswith("Error: --api-url is no address")
