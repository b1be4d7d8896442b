import json
import threading
from contextlib import closing
from datetime import datetime

import pytest
from tenacity import wait_none

from builders import video
from fake_youtube import KEY, FakeYouTube, Refusal
from musicgalaxy.catalogue.expiry import DAY, expire
from musicgalaxy.youtube.client import ApiError, Client
from musicgalaxy.youtube.sources import Source, follow
from musicgalaxy.youtube.sync import sync

# A Monday, at 23:00 in California.
START = int(datetime.fromisoformat("2026-03-02T23:00-08:00").timestamp())
LISTED = "SELECT count(title) FROM videos"


@pytest.fixture
def youtube(monkeypatch):
    with FakeYouTube() as server:
        monkeypatch.setenv("MUSICGALAXY_API_URL", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def synced(library, youtube):
    """Follow the fan, and give a function that runs a sync some days after the start."""
    follow(library, [Source("channel", "@fan")])

    def run_sync(days=0, budget=10_000):
        with closing(
            Client(library, KEY, youtube.url, budget, lambda: START + days * DAY)
        ) as client:
            client.retrying = client.retrying.copy(wait=wait_none())
            return sync(library, client, run_sync.warnings.append)

    run_sync.warnings = []
    return run_sync


def test_a_channel_is_fetched_page_by_page(library, youtube, synced):
    assert synced()
    assert library.column(LISTED) == [119]
    assert library.video("v0") is None  # It looks like music, but YouTube's category decides.
    assert not library.video("v1").embeddable
    assert (library.video("v119").duration, library.video("v119").views) == (231, 1_000)
    assert library.column("SELECT videos FROM edges") == [119]
    assert len(synced.warnings) == 2  # The uploads are missing, and one playlist is private.
    assert library.column("SELECT used FROM quota") == [len(youtube.log)] == [10]


def test_requests_and_answers_follow_the_discovery_document(data, library, youtube, synced):
    document = json.loads((data / "youtube.v3.json").read_text(encoding="utf-8"))
    schemas = document["schemas"]

    def check(value, schema):
        schema = schemas.get(schema.get("$ref"), schema)
        assert (
            type(value)
            is {"object": dict, "array": list, "string": str, "boolean": bool}[schema["type"]]
        )
        assert value in schema.get("enum", [value])
        if isinstance(value, dict):
            for name, part in value.items():
                check(part, schema["properties"][name])
        elif isinstance(value, list):
            for part in value:
                check(part, schema["items"])

    follow(library, [Source("region", "US"), Source("channel", "UCfan")])
    synced()
    assert len({path for path, _, _ in youtube.log}) == 4
    for path, query, body in youtube.log:
        method = document["resources"][path.rpartition("/")[2]]["methods"]["list"]
        assert (path, "GET") == (f"/{method['path']}", method["httpMethod"])
        parameters = method["parameters"]
        assert {name for name, p in parameters.items() if p.get("required")} <= query.keys()
        for name, value in query.items():
            assert value in parameters[name].get("enum", [value])
            assert "maximum" not in parameters[name] or int(value) <= int(
                parameters[name]["maximum"]
            )
        item = schemas[method["response"]["$ref"]]["properties"]["items"]["items"]["$ref"]
        assert set(query["part"].split(",")) <= schemas[item]["properties"].keys()
        if "error" not in body:
            check(body, method["response"])


def test_the_budget_holds_across_runs_until_midnight_in_california(library, youtube, synced):
    assert not synced(budget=6)
    assert not synced(days=0.5 / 24, budget=6)
    assert len(youtube.log) == 6
    assert synced(days=1.5 / 24, budget=6)
    assert len(youtube.log) == 10  # No page was fetched twice.
    assert library.column(LISTED) == [119]


def test_a_run_resumes_after_the_quota_ends_and_its_token_lapses(library, youtube, synced):
    youtube.faults[5] = Refusal(403, "quotaExceeded")
    assert not synced()
    assert library.column(LISTED) == [49]
    youtube.token_prefix = "fresh"
    assert synced(days=0.1)
    assert library.column(LISTED) == [119]


@pytest.mark.parametrize(
    "fault", [Refusal(503, "backendError"), Refusal(403, "rateLimitExceeded"), "hang up", "portal"]
)
def test_passing_faults_are_retried_and_cost_quota(library, youtube, synced, fault):
    youtube.faults = {4: fault, 5: fault}
    assert synced()
    assert library.column(LISTED) == [119]
    assert library.column("SELECT used FROM quota") == [12]


def test_a_lasting_fault_keeps_what_was_fetched(library, youtube, synced):
    youtube.faults = dict.fromkeys(range(5, 10), Refusal(500, "backendError"))
    with pytest.raises(ApiError, match="500"):
        synced()
    assert library.column(LISTED) == [49]
    assert synced()
    assert library.column(LISTED) == [119]


def test_deleted_and_private_videos(library, youtube, synced):
    library.add([video("v3", "Adele - Hello", "Adele")])
    synced()
    youtube.gone = {"v2", "v3"}
    synced(days=1)
    assert library.video("v2") is None and "Song v2 " not in library.dump()
    assert (library.video("v3").title, library.video("v3").available) == ("Adele - Hello", False)
    library.check_totals()
    youtube.gone = set()
    synced(days=2)
    assert library.video("v2") and library.video("v3").available


def test_daily_runs_make_a_chart_and_keep_videos_alive(library, youtube, synced):
    synced()
    youtube.views = 1_500
    synced(days=1)
    assert set(library.column("SELECT gain FROM gains")) == {500}
    synced(days=25)
    expire(library, START + 40 * DAY)
    assert library.column(LISTED) == [119]
    assert library.column("SELECT DISTINCT at FROM views") == [START + 25 * DAY]


def test_only_the_apis_data_expires(library, synced):
    library.add(
        [video("v3", "Adele - Hello", "Adele", collector="Ann", fetched_at="2026-01-01", views=7)]
    )
    library.add("collector,video\nAnn,v4\n")
    synced()
    expire(library, START + 28 * DAY)
    assert library.column(LISTED) == [119]
    expire(library, START + 30 * DAY)
    assert library.rows("SELECT youtube_id, title, views FROM videos") == [
        ("v3", "Adele - Hello", 7),
        ("v4", None, 0),
    ]
    assert sorted(
        library.column("SELECT name FROM channels UNION ALL SELECT name FROM artists")
    ) == ["Adele", "Adele", "Ann"]
    assert library.column("SELECT count(*) FROM links") == [2]
    library.check_totals()


def test_search_follows_a_name_that_the_api_gives_changes_and_lets_expire(library, youtube, synced):
    library.add([video("filed", "Adele - Hello", "", channel_id="UCsia")])
    youtube.gone = {"filed"}
    synced()
    assert library.find("hello siavevo") == ["filed"]
    youtube.channel_title = "Lantern"
    synced(days=1)
    assert (len(library.find("lantern")), library.find("siavevo")) == (120, [])
    expire(library, START + 31 * DAY)
    assert (library.find("hello"), library.find("lantern")) == (["filed"], [])
    library.check_totals()


@pytest.mark.parametrize("key", [KEY, "wrong-key-0123456789"])
def test_the_key_is_in_no_output_address_or_file(
    command, youtube, monkeypatch, tmp_path, caplog, key
):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("YOUTUBE_API_KEY", key)
    outcome = command("sync", "--channel", "https://www.youtube.com/@fan/videos")
    assert (outcome.code, "Up to date" in outcome.out) == ((0, True) if key == KEY else (1, False))
    assert key not in outcome.out + outcome.err + caplog.text + str(
        [entry[:2] for entry in youtube.log]
    )
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_what_is_followed(command, library, youtube, monkeypatch):
    assert "YOUTUBE_API_KEY" in command("sync").err
    monkeypatch.setenv("YOUTUBE_API_KEY", KEY)
    assert "two letters" in command("sync", "--region", "Peru").err
    assert youtube.log == []
    command("sync")
    assert library.column(LISTED) == [59]
    command("sync", "--forget", "us", "--playlist", "PLfan")
    assert library.rows("SELECT * FROM sources") == [("playlist", "PLfan")]
