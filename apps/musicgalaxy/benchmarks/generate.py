"""A large catalogue's files, with planted scenes and heavy tails."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from musicgalaxy.demo import SAMPLE

MONDAY = date(2026, 8, 3)
_CHANNELS_IN_A_SCENE = 500
_SUFFIXES = ["", " (Official Video)", " (Official Audio)", " [Lyrics]", " (Live)", " ft. {}"]


class World:
    """Channels of unequal size in planted scenes, with names made of the sample's words."""

    def __init__(self, channels: int, videos: int) -> None:
        self.random = np.random.default_rng(0)
        self.channels = channels
        titles = pd.read_csv(SAMPLE / "videos.csv.gz")["title"]
        self.words = titles.str.findall(r"\b[^\W\d]{3,}\b").explode().value_counts().index[40:]
        self.names = self._phrases(self.random.integers(len(self.words), size=(channels, 2)))
        self.owners = np.append(np.arange(channels), self._skewed(channels, videos - channels))
        self.random.shuffle(self.owners)
        letters = np.frombuffer(
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", "S1"
        )
        self.ids = self.random.choice(letters, (videos, 11)).view("S11").ravel().astype(str)
        self.views = self.random.lognormal(9, 3, videos).astype(np.int64).clip(max=10**10)

    def _skewed(self, limit: int, size: int | tuple[int, int]) -> np.ndarray:
        return (limit * self.random.random(size) ** 3).astype(np.int64)

    def _phrases(self, picks: np.ndarray) -> np.ndarray:
        return np.array([" ".join(row) for row in self.words.to_numpy()[picks]], object)

    def videos(self, rows: slice) -> pd.DataFrame:
        """A trending table. Half of its rows have no category, and go through the classifier."""
        owners = self.owners[rows]
        songs = self._phrases(self._skewed(len(self.words), (len(owners), 2)))
        guests = self.random.choice(self.names, len(owners))
        suffixes = map(str.format, self.random.choice(_SUFFIXES, len(owners)), guests)
        return self.counts(rows, 0).assign(
            title=self.names[owners] + " - " + songs + np.array(list(suffixes), object),
            channel_id=[f"UC{owner:022}" for owner in owners],
            channel_title=self.names[owners],
            category_id=self.random.choice(["10", ""], len(owners)),
            duration=self.random.integers(90, 400, len(owners)),
        )

    def counts(self, rows: slice, day: int) -> pd.DataFrame:
        """The views of some videos, a number of days after the first."""
        growth = 1 + day * (1 + self.random.random(len(self.ids[rows])) / 7) / 100
        return pd.DataFrame(
            {
                "video_id": self.ids[rows],
                "fetched_at": MONDAY + timedelta(day),
                "views": (self.views[rows] * growth).astype(np.int64),
            }
        )

    def links(self, size: int, videos: int) -> pd.DataFrame:
        """Links to the first ``videos`` videos. Four in five stay within a scene."""
        scenes = max(self.channels // _CHANNELS_IN_A_SCENE, 2)
        picks = self.random.integers(videos, size=size)
        strays = self.random.random(size) < 0.2
        scene = np.where(
            strays, self.random.integers(scenes, size=size), self.owners[picks] % scenes
        )
        collectors = (
            self.channels - scenes * (1 + self._skewed(self.channels // scenes, size)) + scene
        )
        return pd.DataFrame(
            {"collector": [f"UC{each:022}" for each in collectors], "video_id": self.ids[picks]}
        )
