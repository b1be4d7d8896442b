import random
import time

import httpx
import pandas as pd

from builders import planted, serving, video
from musicgalaxy.catalogue.database import run
from musicgalaxy.scenes.keeper import match_scenes
from musicgalaxy.scenes.similar import similar_channels
from musicgalaxy.scenes.upkeep import scenes_are_current, update_scenes


def scene_of_each_group(library):
    pairs = library.rows("SELECT DISTINCT substr(name, 1, 1), scene FROM channels")
    assert len(pairs) == len(dict(pairs)) == len({scene for _, scene in pairs})
    return dict(pairs)


def test_planted_scenes_are_found_and_keep_their_addresses(library):
    library.add(planted("mno"))
    update_scenes(library)
    before = scene_of_each_group(library)
    library.add(planted("a") + planted("a", prefix="a") + planted("o", prefix="o"))
    update_scenes(library)
    assert scene_of_each_group(library) == before | {"a": 4}
    assert sorted(library.column("SELECT size FROM scenes")) == [20, 20, 28, 28]


def test_random_collecting_makes_no_scenes(library):
    draw = random.Random(0)
    pairs = [(draw.randrange(300), draw.randrange(150)) for _ in range(3_000)]
    library.add(
        [video(f"v{band}", channel=f"band{band}", collector=f"fan{fan}") for band, fan in pairs]
    )
    update_scenes(library)
    assert scenes_are_current(library)
    assert library.rows("SELECT * FROM scenes") == []


def test_one_collector_makes_no_scenes(library):
    library.add([video(f"v{band}", channel=f"band{band}", collector="me") for band in range(50)])
    update_scenes(library)
    assert library.rows("SELECT * FROM scenes") == []


def test_a_merge_leaves_a_successor_and_a_split_takes_a_new_id():
    old = pd.Series([1, 1, 1, 2, 2, 3, 3, 3])
    scenes, successors = match_scenes(old, pd.Series([7, 7, 7, 7, 7, 8, 8, 9]), first_unused=6)
    assert scenes.tolist() == [1, 1, 1, 1, 1, 3, 3, 6]
    assert successors.to_dict() == {2: 1}


def test_similar_channels_come_with_true_reasons(library):
    library.add([*planted("ab"), video("b0", "Band b0 - Song", "b-band0", collector="a-fan0")])
    update_scenes(library)
    edges = set(library.rows("SELECT collector, owner FROM edges"))
    for name, role in {"a-band1": "owner", "a-fan0": "collector"}.items():
        with library.reading() as connection:
            channel = run(connection, "SELECT * FROM channels WHERE name = :name", name=name).one()
            similar = similar_channels(connection, channel, 6)
        assert len(similar) == 6
        for each in similar:
            assert each.channel.name[:5] == name[:5] and each.channel.name != name
            assert each.role == role and each.same_scene and len(each.shared) == 2
            pairs = {(via.id, end) for via in each.shared for end in (channel.id, each.channel.id)}
            assert {pair if role == "owner" else pair[::-1] for pair in pairs} <= edges


def test_scenes_follow_new_data_while_the_site_serves(library):
    with serving("serve", "--db", library.path) as address:
        assert address.startswith("http://127.0.0.1:")
        assert "No scenes yet" in httpx.get(f"{address}/scenes").text
        assert httpx.get(address, headers={"Host": "elsewhere.example"}).status_code == 400
        for groups in ["abc", "abcd"]:
            library.add(planted(groups))
            deadline = time.monotonic() + 200
            while not scenes_are_current(library) and time.monotonic() < deadline:
                time.sleep(0.05)
            assert httpx.get(f"{address}/scenes").text.count('href="/scenes/') == len(groups)
        assert "d-band" in httpx.get(f"{address}/scenes/4").text
