"""One run of `musicgalaxy sync`.

A round turns the followed sources into tasks. Each page is stored together with its task's next
page token, so a run that stops for any reason is taken up by the next.
"""

from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import Connection, Row

from musicgalaxy.catalogue.database import Catalogue, run
from musicgalaxy.catalogue.expiry import DAY, expire, withdraw
from musicgalaxy.catalogue.records import MUSIC_CATEGORY, Link, Record, Video, Views
from musicgalaxy.catalogue.store import Authority, store
from musicgalaxy.importers import values
from musicgalaxy.youtube.client import PAGE_SIZE, ApiError, Client, QuotaSpent
from musicgalaxy.youtube.sources import Source

_VIDEO_PARTS = "snippet,statistics,contentDetails,status"
# Videos this close to expiry are refreshed before anything new is fetched.
_AGEING = 20 * DAY
# Less than a day, so that a daily run that starts a little early still counts views.
_STALE = DAY * 5 // 6
# These concern one source. Any other refusal, such as a bad key, would repeat for all.
_UNREADABLE = {
    "channelClosed",
    "channelSuspended",
    "invalidRegionCode",
    "playlistForbidden",
    "playlistItemsNotAccessible",
    "playlistOperationUnsupported",
    "videoChartNotFound",
}


def sync(catalogue: Catalogue, client: Client, warn: Callable[[str], None]) -> bool:
    """Fetch the followed sources, and refresh the catalogue's videos.

    Parameters
    ----------
    catalogue, client
        Where data goes, and where it comes from.
    warn
        Called with a line for each source that cannot be read.

    Returns
    -------
    bool
        Whether all was done before the quota ran out.
    """
    try:
        _refresh(catalogue, client, "authority = :api AND api_at < :now - :ageing")
        _refresh(catalogue, client, "authority = :none AND api_at ISNULL")
        _begin_round(catalogue)
        _work_through_tasks(catalogue, client, warn)
        _refresh(
            catalogue,
            client,
            "(title NOTNULL OR authority = :none) AND coalesce(api_at, 0) < :now - :stale",
        )
    except QuotaSpent:
        return False
    finally:
        expire(catalogue, client.now())
    return True


def _begin_round(catalogue: Catalogue) -> None:
    """Start a round, or add new sources to the one that is under way."""
    with catalogue.writing() as connection:
        run(connection, "INSERT OR IGNORE INTO tasks (kind, target) SELECT * FROM sources")


def _work_through_tasks(catalogue: Catalogue, client: Client, warn: Callable[[str], None]) -> None:
    restarted = set()
    while True:
        with catalogue.reading() as connection:
            sql = "SELECT * FROM tasks WHERE done = 0 ORDER BY rowid LIMIT 1"
            task = run(connection, sql).first()
        if task is None:
            break
        try:
            _fetch_page(catalogue, client, task, warn)
        except ApiError as error:
            if error.reason != "invalidPageToken":
                raise
            # A token from an earlier run may have lapsed, so the task starts again, once.
            if failed_twice := task[:2] in restarted:
                warn(f"Skipped the rest of {task.kind} {task.target}: {error}")
            restarted.add(task[:2])
            with catalogue.writing() as connection:
                _advance(connection, task, None, done=failed_twice)
    with catalogue.writing() as connection:
        run(connection, "DELETE FROM tasks")


def _fetch_page(
    catalogue: Catalogue, client: Client, task: Row, warn: Callable[[str], None]
) -> None:
    try:
        page = _request(client, task)
    except ApiError as error:
        if error.status != 404 and error.reason not in _UNREADABLE:
            raise
        warn(f"Skipped {task.kind} {task.target}: {error}")
        page = {}
    items = page.get("items", [])
    if task.kind == "channel" and page and not items:
        warn(f"Skipped channel {task.target}: YouTube has no such channel")
    links = [link for item in items if task.kind == "playlist" and (link := _link(item))]
    with catalogue.writing() as connection:
        store(connection, links, api_at=client.now())
        if task.kind == "region":
            _store_videos(connection, [item["id"] for item in items], items, client.now())
        for kind, target in _further_tasks(task.kind, items):
            sql = "INSERT OR IGNORE INTO tasks (kind, target) VALUES (:kind, :target)"
            run(connection, sql, kind=kind, target=target)
        token = page.get("nextPageToken")
        _advance(connection, task, token, done=not token)
    if links:
        among = "youtube_id IN (SELECT value FROM json_each(:ids))"
        condition = f"{among} AND authority <= :unlisted AND api_at ISNULL"
        _refresh(catalogue, client, condition, [link.video for link in links])


def _request(client: Client, task: Row) -> dict[str, Any]:
    paging = {"maxResults": PAGE_SIZE, "pageToken": task.page_token}
    if task.kind == "region":
        chart = {"chart": "mostPopular", "videoCategoryId": MUSIC_CATEGORY}
        return client.list("videos", part=_VIDEO_PARTS, regionCode=task.target, **chart, **paging)
    if task.kind == "channel":
        selector = "forHandle" if task.target.startswith("@") else "id"
        return client.list("channels", part="contentDetails", **{selector: task.target})
    if task.kind == "playlists":
        return client.list("playlists", part="id", channelId=task.target, **paging)
    return client.list("playlistItems", part="snippet", playlistId=task.target, **paging)


def _further_tasks(kind: str, items: list[dict[str, Any]]) -> Iterable[Source]:
    for item in items:
        if kind == "playlists":
            yield Source("playlist", item["id"])
        elif kind == "channel":
            yield Source("playlists", item["id"])
            if uploads := item.get("contentDetails", {}).get("relatedPlaylists", {}).get("uploads"):
                yield Source("playlist", uploads)


def _advance(connection: Connection, task: Row, token: str | None, *, done: bool) -> None:
    run(
        connection,
        """UPDATE tasks SET page_token = :token, done = :done
        WHERE kind = :kind AND target = :target""",
        token=token,
        done=done,
        kind=task.kind,
        target=task.target,
    )


def _link(item: dict[str, Any]) -> Link | None:
    """Read a playlist item. That of a deleted or private video has no owner."""
    snippet = item["snippet"]
    collector = values.channel(snippet.get("channelId"), snippet.get("channelTitle"))
    if not collector or "videoOwnerChannelId" not in snippet:
        return None
    return Link(snippet["resourceId"]["videoId"], collector, values.time(snippet["publishedAt"]))


def _refresh(catalogue: Catalogue, client: Client, condition: str, ids: Iterable[str] = ()) -> None:
    """Ask about the videos that meet a condition, the longest unasked first."""
    with catalogue.reading() as connection:
        due = run(
            connection,
            f"SELECT youtube_id FROM videos WHERE {condition} ORDER BY api_at",
            now=client.now(),
            ageing=_AGEING,
            stale=_STALE,
            none=Authority.NONE,
            unlisted=Authority.CLASSIFIED_OTHER,
            api=Authority.API,
            ids=list(ids),
        )
        videos = list(due.scalars())
    for start in range(0, len(videos), PAGE_SIZE):
        asked = videos[start : start + PAGE_SIZE]
        page = client.list("videos", part=_VIDEO_PARTS, id=",".join(asked))
        with catalogue.writing() as connection:
            _store_videos(connection, asked, page.get("items", []), client.now())


def _store_videos(
    connection: Connection, asked: list[str], items: list[dict[str, Any]], now: int
) -> None:
    """Store the API's answer. It says nothing at all of a deleted or private video."""
    store(connection, [record for item in items for record in _records(item, now)], api_at=now)
    found = {item["id"] for item in items}
    rows = run(
        connection,
        """UPDATE videos SET api_at = :now, available = true,
            embeddable = youtube_id NOT IN (SELECT value FROM json_each(:blocked))
        WHERE youtube_id IN (SELECT value FROM json_each(:asked)) RETURNING id, youtube_id""",
        now=now,
        asked=asked,
        blocked=[item["id"] for item in items if item.get("status", {}).get("embeddable") is False],
    )
    withdraw(connection, {id_ for id_, youtube_id in rows.all() if youtube_id not in found})


def _records(item: dict[str, Any], now: int) -> Iterable[Record]:
    snippet = item["snippet"]
    yield Video(
        item["id"],
        values.text(snippet["title"]),
        values.channel(snippet.get("channelId"), snippet.get("channelTitle")),
        snippet.get("categoryId") == MUSIC_CATEGORY,
        now,
        values.time(snippet["publishedAt"]),
        values.duration(item.get("contentDetails", {}).get("duration", "")),
    )
    if views := item.get("statistics", {}).get("viewCount"):
        yield Views(item["id"], now, int(views))
