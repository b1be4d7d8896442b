"""Cut the packaged sample from the trending data: python scripts/make_sample.py DATA."""

import sys
from pathlib import Path

import pandas as pd

from musicgalaxy.demo import SAMPLE
from musicgalaxy.training.datasets import trending_videos

FIRST_DAY, LAST_DAY = "2026-07-06", "2026-08-16"

if __name__ == "__main__":
    data = Path(sys.argv[1])
    videos = trending_videos(data).query("music")
    views = pd.read_csv(data / "daily-views.csv.gz", dtype=str, keep_default_na=False)
    views = views[views["fetched_at"].str[:10].between(FIRST_DAY, LAST_DAY)]
    views = views[views["video_id"].isin(videos["video_id"])]
    videos = videos[videos["video_id"].isin(views["video_id"])]
    videos = videos.drop(columns=["music", "embeddable", "made_for_kids"])
    for name, table in {"videos": videos, "daily-views": views}.items():
        compression = {"method": "gzip", "mtime": 0}
        table.to_csv(SAMPLE / f"{name}.csv.gz", index=False, compression=compression)
