"""Refitting every packaged model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from musicgalaxy.models.classifier import Classifier
from musicgalaxy.models.crf import ConditionalRandomField
from musicgalaxy.models.hmm import HiddenMarkovModel
from musicgalaxy.models.labels import Example
from musicgalaxy.names import TOPIC
from musicgalaxy.output import replacing
from musicgalaxy.training import corpus, datasets


def fit_classifier(videos: pd.DataFrame) -> Classifier:
    """Fit the classifier to rows of `datasets.trending_videos`."""
    videos = videos[~videos["channel_title"].str.endswith(TOPIC)]
    return Classifier.fit(
        videos["title"].tolist(), videos["channel_title"].tolist(), videos["music"].to_numpy()
    )


def fit_taggers(labelled: Sequence[Example], covers: Sequence[Example]) -> dict[str, Any]:
    """Fit both taggers, by name, to titles labelled by rule and to labelled covers."""
    titles = corpus.training_titles(labelled, covers)
    return {
        "crf": ConditionalRandomField.fit(titles, [*labelled, *covers]),
        "hmm": HiddenMarkovModel.fit(titles),
    }


def fit_all(data: Path, folder: Path, report: Callable[[str], None]) -> None:
    """Fit the classifier and both taggers.

    Parameters
    ----------
    data
        The folder of ``videos.csv.gz``, ``vevo`` and ``cover-titles``.
    folder
        Where the models are written.
    report
        Called with a line for each step.
    """
    covers = [cover for fold in datasets.cover_folds(data) for cover in fold]
    report("Fitting the taggers")
    models = fit_taggers(corpus.rule_labelled(data), covers)
    report("Fitting the classifier")
    models["classifier"] = fit_classifier(datasets.trending_videos(data))
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        with replacing(folder / f"{name}.npz") as draft:
            np.savez_compressed(draft, **vars(model))
