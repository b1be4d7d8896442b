"""The accuracy of the classifier and the taggers, on data that they were not fitted to."""

import re
import unicodedata
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support
from youtube_title_parse import get_artist_title

from benchmarks import data_folder
from musicgalaxy.models.labels import ARTIST, SONG, Example, Span
from musicgalaxy.models.tagger import SpanModel, load_model, tag, topic_song
from musicgalaxy.names import TOPIC
from musicgalaxy.training import corpus, datasets, fit

_GUESTS = re.compile(r"(?i),|&|\s(?:x|ft\.?|feat\.?)\s")


def classifier(data: Path) -> None:
    videos = datasets.trending_videos(data)
    videos = videos[~videos["channel_title"].str.endswith(TOPIC)]
    folds = videos["channel_id"].map(lambda channel: zlib.crc32(channel.encode()) % 5)
    music = np.zeros(len(videos), bool)
    for fold in range(5):
        held = videos[folds == fold]
        model = fit.fit_classifier(videos[folds != fold])
        chances = model.probabilities(held["title"].tolist(), held["channel_title"].tolist())
        music[folds == fold] = chances > 0.5
    scores = precision_recall_fscore_support(videos["music"], music, average="binary")
    print("classifier, unseen channels: precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*scores))


def plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def titles(data: Path, labelled: list[Example]) -> None:
    table = pd.read_csv(data / "titles.csv.gz", dtype=str, keep_default_na=False)
    truth = [set(map(plain, artists.split(";"))) for artists in table["artists"]]
    seen = {plain(e.title[a:b]) for e in labelled for a, b, kind in e.spans if kind == ARTIST}
    subsets = {
        "all": np.ones(len(table), bool),
        # Errors in the other quarter were read while the features were chosen.
        "never looked at": np.array([zlib.crc32(a.encode()) % 4 > 0 for a in table["artists"]]),
        "artists not in the training data": np.array([not (names & seen) for names in truth]),
    }
    columns = table["title"].tolist(), table["channel_title"].tolist()
    answers = {name: [t[:2] for t in tag(*columns, load_model(name))] for name in ("crf", "hmm")}
    parsed = (get_artist_title(title) or ("", "") for title in table["title"])
    # It does not split artists, nor take guests or versions off the song. That is done for it.
    answers["youtube-title-parse"] = [
        ([artist, *_GUESTS.split(artist)], topic_song(song)) for artist, song in parsed
    ]
    for name, found in answers.items():
        right = np.array(
            [
                bool(names & set(map(plain, artists))) and plain(song) == plain(true_song)
                for (artists, song), names, true_song in zip(
                    found, truth, table["song"], strict=True
                )
            ]
        )
        print(
            f"{name}, titles:",
            *(f"{key} {right[rows].mean():.3f};" for key, rows in subsets.items()),
        )


def strict_macro_f1(model: SpanModel, examples: list[Example]) -> float:
    """Count a span only if its kind and both ends are right, in the data set's own tokens."""
    texts = [example.title for example in examples]
    found = {
        (row, Span(text.rfind(" ", 0, start) + 1, f"{text} ".find(" ", end), kind))
        for row, (text, spans) in enumerate(
            zip(texts, model.spans(texts, [""] * len(texts)), strict=True)
        )
        for start, end, kind in spans
    }
    truth = {(row, span) for row, example in enumerate(examples) for span in example.spans}

    def count(spans: set[tuple[int, Span]], kind: int) -> int:
        return sum(span.kind == kind for _, span in spans)

    return np.mean(
        [2 * count(found & truth, k) / (count(found, k) + count(truth, k)) for k in (ARTIST, SONG)]
    )


def covers(data: Path, labelled: list[Example]) -> None:
    folds = datasets.cover_folds(data)
    scores: dict[str, list[float]] = {"crf": [], "hmm": []}
    for held in folds:
        others = [cover for fold in folds if fold is not held for cover in fold]
        for name, model in fit.fit_taggers(labelled, others).items():
            scores[name].append(strict_macro_f1(model, held))
    for name, values in scores.items():
        print(
            f"{name}, covers: strict macro F1 {np.mean(values):.3f}, by fold", np.round(values, 3)
        )


if __name__ == "__main__":
    folder = data_folder(__doc__)
    examples = corpus.rule_labelled(folder)
    titles(folder, examples)
    covers(folder, examples)
    classifier(folder)
