"""Import speed, page times during an import, and the delay of scenes, on a generated catalogue."""

import argparse
import http.client
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
import psutil

from benchmarks.generate import MONDAY, World
from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.scenes.upkeep import scenes_are_current

VISITORS = 10
COMMAND = [sys.executable, "-m", "musicgalaxy"]


def start_import(table: pd.DataFrame, database: Path) -> subprocess.Popen:
    path = database.with_name("table.csv")
    table.to_csv(path, index=False)
    return subprocess.Popen([*COMMAND, "import", path, "--db", database], stdout=subprocess.DEVNULL)


def timed_import(name: str, table: pd.DataFrame, database: Path) -> None:
    process, start = start_import(table, database), time.perf_counter()
    before = psutil.Process().cpu_times()
    assert process.wait() == 0
    seconds, after = time.perf_counter() - start, psutil.Process().cpu_times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(
        f"import {len(table):,} {name}: {seconds:.1f} s, {len(table) / seconds:,.0f} a second"
        f" ({cpu:.1f} s of CPU)",
        flush=True,
    )


def addresses(catalogue: Catalogue, world: World) -> dict[str, list[str]]:
    """Pages of each kind: half of them the largest of their kind, and half drawn at random."""

    def pick(prefix: str, column: str, source: str, size: str) -> list[str]:
        with catalogue.reading() as connection:
            sql = f"SELECT {column} FROM {source} ORDER BY {{}} LIMIT 100"
            rows = [
                run(connection, sql.format(order)).all() for order in (f"{size} DESC", "random()")
            ]
        return [f"/{prefix}/{value}" for (value,) in rows[0] + rows[1]]

    words = ["official", "official video", "live", *world.words[:50], *world.names[:50]]
    words += [word[:3] for word in world.words[:20]]
    return {
        "home": ["/"],
        "chart": ["/chart", f"/chart?week={MONDAY}"],
        "search": [f"/search?q={quote(word)}" for word in words],
        "watch": pick("watch", "youtube_id", "videos WHERE title NOTNULL", "views"),
        "artist": pick("artists", "id", "artists", "videos"),
        "song": pick("songs", "song", "videos WHERE song NOTNULL GROUP BY song", "count(*)"),
        "channel": pick("channels", "id", "channels", "collectors + collects"),
        "scene": pick("scenes", "id", "scenes WHERE size > 0", "size"),
        "lists": ["/artists", "/artists?page=200", "/channels", "/channels?page=50", "/scenes"],
    }


def visit(port: int, pages: dict[str, list[str]], importer: subprocess.Popen, seed: int) -> list:
    """Ask for one page after another, with no pause, for as long as the import runs."""
    draw, timings = random.Random(seed), []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        while importer.poll() is None:
            kind = draw.choice(list(pages))
            start = time.perf_counter()
            connection.request("GET", draw.choice(pages[kind]))
            response = connection.getresponse()
            response.read()
            timings.append((kind, response.status, time.perf_counter() - start))
    return timings


def load_test(
    server: psutil.Process, port: int, pages: dict[str, list[str]], importer: subprocess.Popen
) -> None:
    before, start = sum(server.cpu_times()[:2]), time.perf_counter()
    with ThreadPoolExecutor(VISITORS) as pool:
        visits = pool.map(lambda seed: visit(port, pages, importer, seed), range(VISITORS))
        timings = [timing for visitor in visits for timing in visitor]
    assert importer.returncode == 0
    cpu = sum(server.cpu_times()[:2]) - before
    share = cpu / (time.perf_counter() - start)
    print(f"server: {1_000 * cpu / len(timings):.1f} ms of CPU a page, {share:.0%} of a core")
    by_kind = defaultdict(list)
    for kind, _, seconds in timings:
        by_kind[kind].append(1_000 * seconds)
    print(f"{len(timings):,} pages, {sum(status >= 400 for _, status, _ in timings)} errors")
    for kind, times in sorted(by_kind.items()):
        median, high = np.percentile(times, [50, 95])
        print(f"  {kind}: median {median:.0f} ms, 95th percentile {high:.0f} ms", flush=True)


def wait_for_scenes(catalogue: Catalogue) -> None:
    deadline = time.monotonic() + 300
    while not scenes_are_current(catalogue):
        assert time.monotonic() < deadline, "the scenes did not catch up"
        time.sleep(0.02)


def time_scenes(catalogue: Catalogue, world: World, videos: int) -> None:
    delays = []
    for _ in range(5):
        wait_for_scenes(catalogue)
        importer, start = (
            start_import(world.links(1_000, videos), catalogue.path),
            time.perf_counter(),
        )
        while scenes_are_current(catalogue) and importer.poll() is None:
            time.sleep(0.02)
        stored = time.perf_counter()
        wait_for_scenes(catalogue)
        delays.append((time.perf_counter() - stored, time.perf_counter() - start))
        assert importer.wait() == 0
    print(
        f"scenes current {np.median(delays, axis=0)[0]:.2f} s after 1,000 links are stored,",
        f"{np.median(delays, axis=0)[1]:.2f} s after the command starts (medians of 5)",
    )


def main(folder: Path, videos: int) -> None:
    world = World(videos // 10, videos + videos // 10)
    database = folder / "catalogue.db"
    timed_import("videos", world.videos(slice(videos)), database)
    later = [world.counts(slice(videos // 10), day) for day in (6, 13)]
    timed_import("view counts", pd.concat(later), database)
    timed_import("links, and find the scenes", world.links(videos, videos), database)
    with closing(Catalogue(database)) as catalogue:
        with catalogue.reading() as connection:
            sql = """SELECT count(title), (SELECT count(*) FROM channels),
                (SELECT count(*) FROM edges), (SELECT count(*) FROM scenes) FROM videos"""
            print(
                "{:,} music videos, {:,} channels, {:,} edges, {:,} scenes".format(
                    *run(connection, sql).one()
                )
            )
        print(f"{database.stat().st_size / 1e6:,.0f} MB")
        pages = addresses(catalogue, world)
        serve = [*COMMAND, "serve", "--db", database, "--port", "0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(server.stdout.readline().split()[1].rpartition(":")[2])
                importer = start_import(world.videos(slice(videos, None)), database)
                load_test(psutil.Process(server.pid), port, pages, importer)
                time_scenes(catalogue, world, videos)
            finally:
                server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=1_000_000, help="a tenth as many channels")
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the catalogue")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.keep or Path(scratch), options.videos)
