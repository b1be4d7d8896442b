"""What each page shows. A page reads the catalogue and returns the values for its template."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row
from starlette.exceptions import HTTPException
from starlette.requests import Request

from musicgalaxy.catalogue import browse, chart, search
from musicgalaxy.scenes.similar import similar_channels

Values = dict[str, Any]

PAGE_SIZE = 24
LAST_PAGE = 200
_SHELF = 8
_LONGEST_QUERY = 200
_LARGEST_ID = 2**63 - 1


class Page(NamedTuple):
    """One page of a long list."""

    rows: list[Any]
    number: int
    has_next: bool


def home(connection: Connection, request: Request) -> Values:
    weeks = chart.weeks(connection)
    return {
        "week": weeks[0] if weeks else None,
        "entries": _entries(connection, weeks[0], 10) if weeks else [],
        "scenes": _with_members(connection, browse.scenes(connection, 6)),
        "artists": browse.most_viewed(connection, "artists", 12),
        "videos": browse.cards(connection, search.most_viewed(connection, _SHELF)),
    }


def weekly_chart(connection: Connection, request: Request) -> Values:
    weeks = chart.weeks(connection)
    week = weeks[0] if weeks else None
    if asked := request.query_params.get("week"):
        try:
            week = chart.week_of(min(date.fromisoformat(asked), date(9998, 1, 1)))
        except ValueError:
            raise HTTPException(400, "Write the week as a date, such as 2026-01-31.") from None
    if week is None:
        return {"week": None, "entries": []}
    return {
        "week": week,
        "weeks": weeks,
        "earlier": max((other for other in weeks if other < week), default=None),
        "later": min((other for other in weeks if other > week), default=None),
        "entries": _entries(connection, week, chart.CHART_SIZE),
    }


def results(connection: Connection, request: Request) -> Values:
    query = request.query_params.get("q", "").strip()[:_LONGEST_QUERY]
    page = _page(request, partial(search.find_videos, connection, query))
    is_first = bool(query) and page.number == 1
    return {
        "query": query,
        "page": page._replace(rows=browse.cards(connection, page.rows)),
        "artists": browse.named(connection, "artists", query, 6) if is_first else [],
        "channels": browse.named(connection, "channels", query, 6) if is_first else [],
    }


def watch(connection: Connection, request: Request) -> Values:
    video = browse.video(connection, request.path_params["id"])
    if video is None:
        raise HTTPException(404, "This video is not in the catalogue.")
    versions, namesakes = browse.versions(connection, video, _SHELF)
    shown = {video.id, *(version.id for version in versions)}
    by_artist = []
    for credit in video.artists[:2]:
        cards = browse.by_artist(connection, credit.id, _SHELF + len(shown))
        if more := [card for card in cards if card.id not in shown][:_SHELF]:
            by_artist.append((credit, more))
            shown.update(card.id for card in more)
    channel = browse.one(connection, "channels", video.channel_id or 0)
    return {
        "video": video,
        "versions": versions,
        "namesakes": namesakes,
        "by_artist": by_artist,
        "gains": chart.history(connection, video.id, 6),
        **_discovery(connection, channel, 5),
    }


def artists(connection: Connection, request: Request) -> Values:
    return {"page": _page(request, partial(browse.most_viewed, connection, "artists"))}


def artist(connection: Connection, request: Request) -> Values:
    row = _row(connection, request, "artists")
    page = _page(request, partial(browse.by_artist, connection, row.id))
    is_first = page.number == 1
    return {
        "artist": row,
        "page": page,
        "songs": browse.songs_of(connection, row.id, 12) if is_first else [],
        "covers": browse.by_artist(connection, row.id, _SHELF, covered=True) if is_first else [],
    }


def song(connection: Connection, request: Request) -> Values:
    row = _row(connection, request, "songs")
    return {"song": row, "page": _page(request, partial(browse.of_song, connection, row.id))}


def channels(connection: Connection, request: Request) -> Values:
    return {"page": _page(request, partial(browse.most_viewed, connection, "channels"))}


def channel(connection: Connection, request: Request) -> Values:
    row = _row(connection, request, "channels")
    shows_collected = request.query_params.get("show") == "collected" or not row.videos
    videos = browse.collected if shows_collected else browse.uploads
    return {
        "shows_collected": shows_collected,
        "page": _page(request, partial(videos, connection, row.id)),
        "collectors": browse.collectors(connection, row.id, 12),
        **_discovery(connection, row, _SHELF),
    }


def scenes(connection: Connection, request: Request) -> Values:
    page = _page(request, partial(browse.scenes, connection))
    return {"page": page._replace(rows=_with_members(connection, page.rows))}


def scene(connection: Connection, request: Request) -> Values:
    row = _row(connection, request, "scenes")
    if row.successor:
        raise HTTPException(302, headers={"Location": f"/scenes/{row.successor}"})
    if not row.size:
        raise HTTPException(410, "This scene's channels no longer hold together.")
    leaders = browse.members(connection, row.id, _SHELF)
    return {
        "scene": row,
        "leaders": leaders,
        "videos": browse.best_videos(connection, [leader.id for leader in leaders]),
        "page": _page(request, partial(browse.members, connection, row.id)),
    }


ROUTES: dict[str, Callable[[Connection, Request], Values]] = {
    "/": home,
    "/chart": weekly_chart,
    "/search": results,
    "/watch/{id}": watch,
    "/artists": artists,
    "/artists/{id:int}": artist,
    "/songs/{id:int}": song,
    "/channels": channels,
    "/channels/{id:int}": channel,
    "/scenes": scenes,
    "/scenes/{id:int}": scene,
}


def _row(connection: Connection, request: Request, table: str) -> Row:
    row = browse.one(connection, table, min(request.path_params["id"], _LARGEST_ID))
    if row is None:
        raise HTTPException(404, f"This {table.removesuffix('s')} is not in the catalogue.")
    return row


def _page(request: Request, fetch: Callable[[int, int], list[Any]]) -> Page:
    asked = request.query_params.get("page", "1")
    number = int(asked) if asked.isdecimal() and len(asked) < 9 else 0
    if not 1 <= number <= LAST_PAGE:
        raise HTTPException(400, f"The page must be a number from 1 to {LAST_PAGE}.")
    rows = fetch(PAGE_SIZE + 1, (number - 1) * PAGE_SIZE)
    if number > 1 and not rows:
        raise HTTPException(404, "The list ends before this page.")
    return Page(rows[:PAGE_SIZE], number, len(rows) > PAGE_SIZE and number < LAST_PAGE)


def _entries(connection: Connection, week: int, limit: int) -> list[tuple]:
    entries = chart.top(connection, week)[:limit]
    return list(zip(entries, browse.cards(connection, (e.video for e in entries)), strict=True))


def _with_members(connection: Connection, scenes: list[Row]) -> list[tuple]:
    return [(scene, tuple(browse.members(connection, scene.id, _SHELF))) for scene in scenes]


def _discovery(connection: Connection, channel: Row | None, limit: int) -> Values:
    """Give a channel with its scene's leaders and its similar channels."""
    return {
        "channel": channel,
        "leaders": browse.members(connection, channel.scene, _SHELF)
        if channel and channel.scene
        else [],
        "similar": similar_channels(connection, channel, limit) if channel else [],
    }
