"""A stand-in for the YouTube Data API on loopback."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "test-key-0123456789"
DATE = "2026-01-05T10:00:00Z"
_KINDS = {
    "videos": "video",
    "channels": "channel",
    "playlists": "playlist",
    "playlistItems": "playlistItem",
}


class Refusal(Exception):
    """A status, and the API's reason for it."""


class FakeYouTube(HTTPServer):
    """One fan with one playlist of 120 videos. v0 is gaming, and v1 cannot be embedded."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.playlist = [f"v{number}" for number in range(120)]
        self.gone = set()
        self.views = 1_000
        self.channel_title = "SiaVEVO"
        self.token_prefix = "page"
        # What to answer instead, by the number of the request.
        self.faults = {}
        self.log = []

    def video(self, id_):
        return {
            "id": id_,
            "snippet": {
                "title": f"Sia - Song {id_} (Official Video)",
                "channelId": "UCsia",
                "channelTitle": self.channel_title,
                "categoryId": "20" if id_ == "v0" else "10",
                "publishedAt": DATE,
            },
            "statistics": {"viewCount": str(self.views)},
            "contentDetails": {"duration": "PT3M51S"},
            "status": {"embeddable": id_ != "v1", "privacyStatus": "public"},
        }

    def item(self, id_):
        snippet = {"channelId": "UCfan", "channelTitle": "A fan", "publishedAt": DATE}
        snippet["resourceId"] = {"kind": "youtube#video", "videoId": id_}
        return {"snippet": snippet | ({} if id_ in self.gone else {"videoOwnerChannelId": "UCsia"})}

    def items(self, resource, query):
        if resource == "videos":
            ids = query["id"].split(",") if "id" in query else self.playlist[:60]
            if "id" in query and len(ids) > 50:
                raise Refusal(400, "invalidFilters")
            return [self.video(id_) for id_ in ids if id_ not in self.gone]
        if resource == "channels":
            known = query.get("id") == "UCfan" or query.get("forHandle") == "@fan"
            fan = {"id": "UCfan", "contentDetails": {"relatedPlaylists": {"uploads": "UUfan"}}}
            return [fan] if known else []
        if resource == "playlists":
            return [{"id": "PLfan"}, {"id": "PLprivate"}]
        if query["playlistId"] == "PLprivate":
            raise Refusal(403, "playlistItemsNotAccessible")
        if query["playlistId"] != "PLfan":
            raise Refusal(404, "playlistNotFound")
        return list(map(self.item, self.playlist))

    def page(self, resource, query):
        items = self.items(resource, query)
        prefix, _, start = query.get("pageToken", f"{self.token_prefix}-0").partition("-")
        if prefix != self.token_prefix:
            raise Refusal(400, "invalidPageToken")
        stop = int(start) + (50 if "id" in query else int(query.get("maxResults", 5)))
        parts = ["id", *query["part"].split(",")]
        page = {"kind": f"youtube#{_KINDS[resource]}ListResponse"}
        if items:
            page["items"] = [
                {k: v for k, v in item.items() if k in parts} for item in items[int(start) : stop]
            ]
        if stop < len(items):
            page["nextPageToken"] = f"{prefix}-{stop}"
        return page


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query, key = dict(parse_qsl(address.query)), self.headers["X-Goog-Api-Key"]
        fault = self.server.faults.get(len(self.server.log))
        try:
            if isinstance(fault, Refusal):
                raise fault
            if key != KEY:
                raise Refusal(400, "badRequest")
            status, body = 200, self.server.page(address.path.rpartition("/")[2], query)
        except Refusal as refusal:
            status, reason = refusal.args
            body = {
                "error": {"code": status, "message": f"No, {key}", "errors": [{"reason": reason}]}
            }
        self.server.log.append((address.path, query, body))
        if fault == "hang up":
            return
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if fault == "portal" else "application/json")
        self.end_headers()
        self.wfile.write(b"<p>Sign in" if fault == "portal" else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
