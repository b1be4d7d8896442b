"""Similar channels, with reasons."""

import heapq
import math
from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import Connection, Row

from musicgalaxy.catalogue.browse import PICTURE
from musicgalaxy.catalogue.database import run

# Each of the two steps follows only the heaviest edges, so that a hub's page is as quick as any.
_FIRST_STEPS, _SECOND_STEPS = 16, 32
_SAME_SCENE_BONUS = 2.0
_NAMED = 2
_DEGREE = {"owner": "collectors", "collector": "collects"}


class Similar(NamedTuple):
    """A similar channel, and why.

    ``shared`` names the collectors that both have if ``role`` is "owner", and the channels that
    both collect if it is "collector". ``has_more`` says that others were found.
    """

    channel: Row
    role: str
    shared: list[Row]
    has_more: bool
    same_scene: bool


def similar_channels(connection: Connection, channel: Row, limit: int) -> list[Similar]:
    """Find the channels that share a channel's collectors, or its taste.

    A shared neighbour counts for more if it has few others, and a candidate for less if it is
    linked to everyone. Candidates in the channel's own scene count double.

    Parameters
    ----------
    connection
        To the catalogue.
    channel
        Its row of ``channels``.
    limit
        The most to give.

    Returns
    -------
    list of Similar
        The most similar first.
    """
    is_owner = channel.collectors >= channel.collects
    role, other = ("owner", "collector") if is_owner else ("collector", "owner")
    paths = run(
        connection,
        f"""WITH first AS MATERIALIZED (
            SELECT id, edges.videos, {_DEGREE[other]} AS degree
            FROM edges CROSS JOIN channels ON id = {other}
            WHERE {role} = :channel ORDER BY edges.videos DESC LIMIT {_FIRST_STEPS}
        )
        SELECT candidate.id, candidate.{_DEGREE[role]}, candidate.scene, first.id,
            first.videos * second.videos, first.degree
        FROM first CROSS JOIN edges AS second ON second.{other} = first.id AND second.{role} IN (
            SELECT {role} FROM edges WHERE {other} = first.id
            ORDER BY videos DESC LIMIT {_SECOND_STEPS}
        ) CROSS JOIN channels AS candidate ON candidate.id = second.{role}
        WHERE candidate.id != :channel""",
        channel=channel.id,
    ).all()
    scores: dict[int, float] = defaultdict(float)
    routes = defaultdict(list)
    # Reading a row's field by name is slow, and there are up to 512 paths.
    own_scene, own_degree = channel.scene, channel._mapping[_DEGREE[role]]
    for candidate, degree, scene, via, videos, via_degree in paths:
        weight = math.log1p(videos) / math.log1p(via_degree)
        bonus = _SAME_SCENE_BONUS if scene and scene == own_scene else 1.0
        scores[candidate] += bonus * weight / math.sqrt(degree + own_degree)
        routes[candidate].append((weight, via))
    best = heapq.nlargest(limit, scores, key=scores.__getitem__)
    shared = {each: [via for _, via in heapq.nlargest(_NAMED, routes[each])] for each in best}
    rows = run(
        connection,
        f"""SELECT id, key, name, scene, ({PICTURE["channels"]}) AS picture
        FROM channels WHERE id IN (SELECT value FROM json_each(:ids))""",
        ids=set(best).union(*shared.values()),
    )
    channels = {row.id: row for row in rows}
    return [
        Similar(
            channels[each],
            role,
            [channels[via] for via in shared[each]],
            len(routes[each]) > _NAMED,
            channel.scene is not None and channels[each].scene == channel.scene,
        )
        for each in best
    ]
