"""The scenes of Vevo's artists against their genre tags, beside Leiden on the same network."""

import random
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks import data_folder
from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.importers.files import import_file
from musicgalaxy.models.tagger import tag
from musicgalaxy.names import name_key
from musicgalaxy.scenes.keeper import read_edges
from musicgalaxy.scenes.similar import similar_channels
from musicgalaxy.scenes.upkeep import update_scenes
from musicgalaxy.training import datasets

GENRES = [
    *("pop", "rock", "hip hop", "country", "r&b", "soul", "electronic", "metal", "jazz", "folk"),
    *("reggae", "punk", "indie", "blues", "classical", "latin", "gospel", "christian", "dance"),
]


def collector_table(data: Path) -> pd.DataFrame:
    """Let each artist be a channel, which collects the videos that its own link to."""
    ids, titles = map(np.array, zip(*datasets.vevo_videos(data), strict=True))
    tags = tag(titles.tolist(), [""] * len(titles))
    artists = np.array([name_key(each.artists[0]) if each.artists else "" for each in tags])
    source, target = pd.read_csv(data / "vevo" / "persistent_network.csv.gz").to_numpy().T
    columns = {"video_id": ids, "title": titles, "channel_title": artists}
    table = pd.DataFrame(columns).iloc[target]
    return table.assign(collector=artists[source], category_id=10)


def classes(data: Path) -> dict[str, dict[str, str]]:
    """Two readings of the tags: each artist's most voted tag, and most voted broad genre."""
    votes = {
        name_key(artist["artist_name"]): artist["tag-dict"]
        for artist in datasets.vevo_artists(data)
        if artist.get("tag-dict")
    }
    uses = Counter(name for tags in votes.values() for name in tags)
    top, broad = {}, {}
    for artist, tags in votes.items():
        top[artist] = max((count, uses[name], name) for name, count in tags.items())[2]
        totals = {genre: sum(n for name, n in tags.items() if genre in name) for genre in GENRES}
        if any(totals.values()):
            broad[artist] = max(totals, key=totals.get)
    return {"top tag": top, "broad genre": broad}


def main(data: Path, folder: Path) -> None:
    collector_table(data).to_csv(folder / "links.csv", index=False)
    with closing(Catalogue(folder / "vevo.db")) as catalogue:
        import_file(catalogue, folder / "links.csv")
        update_scenes(catalogue)
        with catalogue.reading() as connection:
            edges = read_edges(connection)
            channels = {row.id: row for row in run(connection, "SELECT * FROM channels")}
            similar = [
                (row.key, each.channel.key)
                for row in channels.values()
                for each in similar_channels(connection, row, 5)
            ]
    graph = igraph.Graph.TupleList(edges.tolist(), weights=True).simplify(combine_edges="sum")
    # Outside the largest component lie pairs and triples, on which methods cannot differ.
    graph = graph.connected_components().giant()
    rows = [channels[name] for name in graph.vs["name"]]
    leiden = []
    for seed in range(20):
        random.seed(seed)
        leiden.append(graph.community_leiden("modularity", "weight", n_iterations=-1).membership)
    # The artists in no scene count as one more group.
    scenes = np.array([row.scene or 0 for row in rows])
    print(f"{len(rows):,} artists, {len(set(scenes) - {0})} scenes, {sum(scenes == 0)} in none")

    for name, truth in classes(data).items():
        known = np.array([row.key in truth for row in rows])
        labels = [truth[row.key] for row in rows if row.key in truth]
        peer = [adjusted_mutual_info_score(labels, np.array(each)[known]) for each in leiden]
        alike = [truth[a] == truth[b] for a, b in similar if a in truth and b in truth]
        chance = (pd.Series(labels).value_counts(normalize=True) ** 2).sum()
        print(
            f"{name}, {len(labels):,} artists:",
            f"AMI {adjusted_mutual_info_score(labels, scenes[known]):.3f},",
            f"Leiden {np.mean(peer):.3f} ({min(peer):.3f} to {max(peer):.3f});",
            f"similar channels alike {np.mean(alike):.2f}, chance {chance:.2f}",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(data_folder(__doc__), Path(scratch))
