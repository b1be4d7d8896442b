"""Keeping the stored scenes current, and each at its address."""

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from musicgalaxy.catalogue.database import Catalogue, run, staged
from musicgalaxy.scenes.communities import Communities

# A scene is something to browse, so it needs a few channels that have music of their own.
_FEWEST_OWNERS = 3
_NONE = 0


class SceneKeeper:
    """Updates a catalogue's scenes. Each update after the first revisits only what changed."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._communities = Communities()

    def prepare(self) -> None:
        """Search the network as it is, so that the next update is a quick one."""
        with self._catalogue.reading() as connection:
            edges, stored = read_edges(connection), _read_scenes(connection)
        self._communities.find(edges, stored)

    def update(self) -> None:
        """Find the scenes of the network as it is now, and store them."""
        with self._catalogue.reading() as connection:
            revision = run(connection, "SELECT edges_revision FROM status").scalar_one()
            edges, stored = read_edges(connection), _read_scenes(connection)
        labels = self._communities.find(edges, stored)
        sizes = labels[labels.index.isin(edges[:, 1])].value_counts()
        labels = labels[labels.isin(sizes.index[sizes >= _FEWEST_OWNERS])]
        with self._catalogue.writing() as connection:
            _store(connection, labels)
            run(connection, "UPDATE status SET scenes_revision = :revision", revision=revision)


def read_edges(connection: Connection) -> np.ndarray:
    """Give a row for each collector and owner, with the number of videos between them."""
    return _integers(connection, "edges", ["collector", "owner", "videos"])


def _read_scenes(connection: Connection) -> pd.Series:
    channels, scenes = _integers(connection, "channels WHERE scene NOTNULL", ["id", "scene"]).T
    return pd.Series(scenes, index=channels)


def _integers(connection: Connection, source: str, columns: list[str]) -> np.ndarray:
    # A column as one string is several times faster to fetch than a Python object for each cell.
    joined = ", ".join(f"coalesce(group_concat({column}), '')" for column in columns)
    strings = run(connection, f"SELECT {joined} FROM {source}").one()
    return np.column_stack([np.fromstring(string, np.int64, sep=",") for string in strings])


def match_scenes(old: pd.Series, new: pd.Series, first_unused: int) -> tuple[pd.Series, pd.Series]:
    """Give communities the ids of the scenes that they continue.

    Parameters
    ----------
    old, new
        The stored scene and the new community, by channel.
    first_unused
        The lowest id that no scene has ever had.

    Returns
    -------
    scenes : pandas.Series
        Each channel's scene. The largest overlaps choose their ids first.
    successors : pandas.Series
        For each scene that has ended, the one that took most of its channels.
    """
    overlaps = pd.DataFrame({"old": old, "new": new}).dropna().astype(np.int64).value_counts()
    ids: dict[int, int] = {}
    heirs: dict[int, int] = {}
    continued = set()
    for scene, community in overlaps.index:
        heirs.setdefault(scene, community)
        if scene not in continued and community not in ids:
            ids[community] = scene
            continued.add(scene)
    born = [community for community in new.value_counts().index if community not in ids]
    ids.update((community, scene) for scene, community in enumerate(born, first_unused))
    successors = {scene: ids[heir] for scene, heir in heirs.items() if scene not in continued}
    return new.map(ids).astype(np.int64), pd.Series(successors, dtype=np.int64)


def _store(connection: Connection, labels: pd.Series) -> None:
    old = _read_scenes(connection)
    first_unused = run(connection, "SELECT coalesce(max(id), 0) + 1 FROM scenes").scalar_one()
    scenes, successors = match_scenes(old, labels, first_unused)

    run(connection, "UPDATE scenes SET size = 0 WHERE size > 0")
    with staged(connection, "id, size", scenes.value_counts().items()):
        run(
            connection,
            """INSERT INTO scenes (id, size) SELECT * FROM staged WHERE true
            ON CONFLICT DO UPDATE SET size = excluded.size""",
        )
    # Scenes that ended earlier follow their successor, so that no address takes two steps.
    for ended, heir in successors.items():
        sql = "UPDATE scenes SET successor = :heir WHERE id = :ended OR successor = :ended"
        run(connection, sql, ended=ended, heir=heir)
    before, after = old.align(scenes, fill_value=_NONE)
    with staged(connection, "channel, scene", after[after != before].astype(np.int64).items()):
        run(
            connection,
            """UPDATE channels SET scene = nullif(staged.scene, :none)
            FROM staged WHERE id = channel""",
            none=_NONE,
        )
