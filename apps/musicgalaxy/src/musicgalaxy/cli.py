"""The command line. Each command imports what it needs, so that all start quickly."""

import gc
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import platformdirs
import typer
from sqlalchemy.exc import DBAPIError

from musicgalaxy.catalogue.database import Catalogue
from musicgalaxy.catalogue.expiry import expire
from musicgalaxy.errors import MusicGalaxyError

app = typer.Typer(
    help="Your YouTube music by artist and song, with a weekly chart and scenes to explore.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's tracebacks can show local variables, and one of them is the API key.
    pretty_exceptions_enable=False,
)

_OBJECTS_BETWEEN_SWEEPS = 200_000
DEFAULT_DATABASE = platformdirs.user_data_path("musicgalaxy") / "catalogue.db"
Database = Annotated[
    Path, typer.Option("--db", envvar="MUSICGALAXY_DB", dir_okay=False, help="The catalogue.")
]
Port = Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")]
Titles = Annotated[Path, typer.Argument(metavar="FILE", help="A table of title and channel_title.")]
Output = Annotated[
    Path | None, typer.Option("-o", "--output", dir_okay=False, help="By default, standard output.")
]


class Tagger(StrEnum):
    CRF = "crf"
    HMM = "hmm"


@app.command()
def demo(port: Port = 8000) -> None:
    """Serve the packaged sample on loopback. It needs no key and no network."""
    from musicgalaxy.demo import load_sample

    _say("Loading the sample. The first run also compiles, which can take a minute.")
    with tempfile.TemporaryDirectory() as folder, _opened(Path(folder) / "sample.db") as catalogue:
        load_sample(catalogue)
        _say("Countries' trending lists stand in for collectors.")
        _serve(catalogue, "127.0.0.1", port)


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    db: Database = DEFAULT_DATABASE,
    classify: Annotated[
        bool, typer.Option("--classify", help="Also keep music filed under another category.")
    ] = False,
) -> None:
    """Add trending tables, Google Takeout, yt-dlp's JSON, or tables of collector and video."""
    from rich.console import Console

    from musicgalaxy.importers.files import import_file
    from musicgalaxy.scenes.upkeep import update_scenes

    failed, untitled = False, 0
    with _opened(db) as catalogue:
        for path in files:
            try:
                with Console(stderr=True).status("Importing") as spinner:
                    summary = import_file(
                        catalogue,
                        path,
                        classify=classify,
                        progress=lambda done: spinner.update(f"Importing: {done:,} records"),
                    )
            except MusicGalaxyError as error:
                _say(f"Error: {error}. Nothing of this file was imported.")
                failed = True
                continue
            untitled = summary.untitled
            print(f"{path}: {_listed(summary.counts)}")
            if summary.skipped:
                print(f"  Left out: {_listed(summary.skipped)}")
        if untitled:
            print(
                f"Videos known only by id: {untitled:,}. `musicgalaxy sync` fetches their titles."
            )
        update_scenes(catalogue)
    raise typer.Exit(failed)


@app.command()
def sync(
    db: Database = DEFAULT_DATABASE,
    channel: Annotated[
        list[str] | None,
        typer.Option(help="Follow a channel's uploads and playlists: UC… or @name."),
    ] = None,
    playlist: Annotated[list[str] | None, typer.Option(help="Follow a playlist, by id.")] = None,
    region: Annotated[
        list[str] | None, typer.Option(help="Follow a country's popular music, such as US.")
    ] = None,
    forget: Annotated[list[str] | None, typer.Option(help="Stop following one of these.")] = None,
    budget: Annotated[int, typer.Option(min=0, help="The most quota to spend in a day.")] = 10_000,
    api_url: Annotated[
        str, typer.Option(envvar="MUSICGALAXY_API_URL", help="The API's root.")
    ] = "https://youtube.googleapis.com/",
) -> None:
    """Fetch titles, views and playlists from the YouTube Data API, with YOUTUBE_API_KEY."""
    from musicgalaxy.scenes.upkeep import update_scenes
    from musicgalaxy.youtube import sources
    from musicgalaxy.youtube.client import Client
    from musicgalaxy.youtube.sync import sync as run_sync

    key = os.environ.get("YOUTUBE_API_KEY", "").strip()
    given = {"channel": channel, "playlist": playlist, "region": region}
    new = [sources.parse(kind, text) for kind, texts in given.items() for text in texts or []]
    with (
        _opened(db) as catalogue,
        closing(Client(catalogue, key, api_url, budget, time.time)) as api,
    ):
        sources.follow(catalogue, new, forget or [])
        if not forget and sources.is_blank(catalogue):
            _say("Nothing is followed yet, so following --region US.")
            sources.follow(catalogue, [sources.Source("region", "US")])
        finished = run_sync(catalogue, api, _say)
        update_scenes(catalogue)
    ending = (
        "Up to date." if finished else "Today's quota is spent; the next run goes on from here."
    )
    print(f"Requests made: {api.requests:,}. {ending}")


@app.command()
def serve(
    db: Database = DEFAULT_DATABASE,
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(help="Others can read the site unless this is loopback.")
    ] = "127.0.0.1",
) -> None:
    """Serve the catalogue."""
    with _opened(db) as catalogue:
        _serve(catalogue, host, port)


@app.command()
def chart(
    db: Database = DEFAULT_DATABASE,
    week: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Any day; by default the latest."),
    ] = None,
) -> None:
    """Print a week's top 100 as CSV. A week runs from Monday, in UTC."""
    from musicgalaxy.catalogue import browse
    from musicgalaxy.catalogue.chart import top, week_of, weeks
    from musicgalaxy.output import as_text, write_csv

    if not db.exists():
        raise MusicGalaxyError(f"there is no catalogue at {db}; `musicgalaxy import` makes one")
    with _opened(db) as catalogue, catalogue.reading() as connection:
        entries = top(
            connection, week_of(week.date()) if week else max(weeks(connection), default=0)
        )
        cards = browse.cards(connection, (entry.video for entry in entries))
    rows: list[list[object]] = [["rank", "video_id", "title", "artist", "song", "views_gained"]]
    for entry, card in zip(entries, cards, strict=True):
        texts = card.title, ";".join(artist.name for artist in card.artists), card.song or ""
        rows.append([entry.rank, card.youtube_id, *map(as_text, texts), entry.gain])
    write_csv(rows, None)
    if not entries:
        _say("No video is known to have gained views in this week.")


@app.command()
def classify(file: Titles, output: Output = None) -> None:
    """Add the column music: the probability that each video is music."""
    from musicgalaxy.annotate import annotate
    from musicgalaxy.models.classifier import default_classifier

    def answers(titles: list[str], channels: list[str]) -> list[list[str]]:
        return [[f"{p:.4f}"] for p in default_classifier().probabilities(titles, channels)]

    annotate(file, output, ["music"], answers)


@app.command()
def tag(
    file: Titles,
    output: Output = None,
    model: Annotated[Tagger, typer.Option(help="hmm is the dissertation's.")] = Tagger.CRF,
) -> None:
    """Add the columns artists, joined by ";", and song."""
    from musicgalaxy.annotate import annotate
    from musicgalaxy.models import tagger

    def answers(titles: list[str], channels: list[str]) -> list[list[str]]:
        tags = tagger.tag(titles, channels, tagger.load_model(model))
        return [[";".join(each.artists), each.song] for each in tags]

    annotate(file, output, ["artists", "song"], answers)


@app.command()
def fit(
    data: Annotated[
        Path, typer.Argument(help="The folder of videos.csv.gz, vevo and cover-titles.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", file_okay=False, help="A folder.")],
) -> None:
    """Fit the classifier and the taggers again."""
    from musicgalaxy.training.fit import fit_all

    fit_all(data, output, _say)
    print(f"To use these models, set MUSICGALAXY_MODELS={output}")


@contextmanager
def _opened(path: Path) -> Iterator[Catalogue]:
    """Open a catalogue, without the API's data that has grown too old."""
    try:
        with closing(Catalogue(path)) as catalogue:
            expire(catalogue, int(time.time()))
            yield catalogue
    except DBAPIError as error:
        raise MusicGalaxyError(f"{path}: {error.orig}") from None


def _serve(catalogue: Catalogue, host: str, port: int) -> None:
    from musicgalaxy.web import app as web

    # A service manager stops the site with SIGTERM, which would otherwise skip the cleaning up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    web.serve(catalogue, host, port, lambda url: print(f"Serving {url} (Ctrl-C stops)", flush=True))


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{what} {count:,}" for what, count in counts.items())


def _say(message: str) -> None:
    """Write to standard error. A message may quote a file, so control characters are left out."""
    print("".join(char for char in message if char.isprintable()), file=sys.stderr)


def main() -> None:
    """Run the command line, with one line for each error that the user can mend."""
    # An import holds many small tuples and no cycles. Frequent sweeps slow it by a sixth.
    gc.set_threshold(_OBJECTS_BETWEEN_SWEEPS)
    try:
        app(prog_name="musicgalaxy")
    except (MusicGalaxyError, OSError) as error:
        _say(f"Error: {error}")
        sys.exit(1)
