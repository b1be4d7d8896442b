"""Readers of the public data sets that the packaged models are fitted to."""

import gzip
import json
from pathlib import Path

import pandas as pd

from musicgalaxy.catalogue.records import MUSIC_CATEGORY
from musicgalaxy.errors import MusicGalaxyError
from musicgalaxy.models.labels import ARTIST, SONG, Example, Span


def trending_videos(data: Path) -> pd.DataFrame:
    """Read ``videos.csv.gz``, and add the column ``music``."""
    path = data / "videos.csv.gz"
    videos = pd.read_csv(path, dtype=str, keep_default_na=False)
    if missing := {"title", "channel_id", "channel_title", "category_id"} - set(videos):
        raise MusicGalaxyError(f"{path} lacks the columns {', '.join(sorted(missing))}")
    return videos.assign(music=videos["category_id"] == MUSIC_CATEGORY)


def vevo_videos(data: Path) -> list[tuple[str, str]]:
    """Give the id and title of each Vevo video, in the order that its links count them."""
    with gzip.open(data / "vevo" / "vevo_en_embeds_60k.txt.gz", "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split(",", 2) for line in lines]
    return [(video, title) for _, video, title in rows]


def vevo_artists(data: Path) -> list[dict]:
    """Give each Vevo artist's name, channel and genre tags."""
    with gzip.open(data / "vevo" / "artist_details.json.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def cover_folds(data: Path) -> list[list[Example]]:
    """Read the five folds of labelled covers. A title is its tokens, joined by spaces."""
    paths = [data / "cover-titles" / f"fold{fold}.IOB" for fold in range(1, 6)]
    return [
        [_cover(block) for block in path.read_text(encoding="utf-8").strip().split("\n\n")]
        for path in paths
    ]


def _cover(block: str) -> Example:
    title = ""
    spans: list[Span] = []
    for line in block.strip("\n").split("\n"):
        token, label = line.split("\t")
        end = len(title) + len(token)
        if label.startswith("B"):
            spans.append(Span(len(title), end, ARTIST if label.endswith("Artist") else SONG))
        elif label.startswith("I") and spans:
            spans[-1] = spans[-1]._replace(end=end)
        title += token + " "
    return Example(title.rstrip(), "", spans, title)
