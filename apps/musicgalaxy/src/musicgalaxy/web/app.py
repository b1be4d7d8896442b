"""The web application and its server."""

import ipaddress
import socket
from collections.abc import Callable, Hashable
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

import jinja2
import uvicorn
from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from musicgalaxy.catalogue import browse
from musicgalaxy.catalogue.database import Catalogue
from musicgalaxy.errors import MusicGalaxyError
from musicgalaxy.scenes.upkeep import upkeep
from musicgalaxy.web import formats, pages

_FOLDER = Path(__file__).parent
# More threads would only take turns at Python's lock, and slow every page.
_PAGES_AT_ONCE = 2
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self';"
        " img-src 'self' https://i.ytimg.com; frame-src https://www.youtube-nocookie.com;"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Thumbnails and links tell YouTube nothing of the site. The player asks for an exception.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


@lru_cache(maxsize=20_000)
def _remembered(macro: Callable[..., str], *values: Hashable) -> str:
    """Render an item of a list once. All that it shows is in the key, so it is never stale."""
    return macro(*values)


def create_app(catalogue: Catalogue, hosts: list[str] | None = None) -> Starlette:
    """Build the site.

    Parameters
    ----------
    catalogue
        What it shows. The pages only read it.
    hosts
        The host names that it answers to; by default any.

    Returns
    -------
    starlette.applications.Starlette
    """
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update({function.__name__: function for function in formats.FILTERS})
    templates.globals["remembered"] = _remembered
    limiter = CapacityLimiter(_PAGES_AT_ONCE)

    def render(name: str, request: Request, values: pages.Values, **options: Any) -> Response:
        html = templates.get_template(f"{name}.html").render(request=request, **values)
        response = HTMLResponse(html, **options)
        response.headers.update(_HEADERS)
        return response

    def route(path: str, page: Callable[..., pages.Values]) -> Route:
        def respond(request: Request) -> Response:
            with catalogue.reading() as connection:
                values = {"status": browse.status(connection), **page(connection, request)}
            return render(page.__name__, request, values)

        async def endpoint(request: Request) -> Response:
            return await to_thread.run_sync(respond, request, limiter=limiter)

        return Route(path, endpoint)

    async def show_error(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            error = HTTPException(500, "The page could not be made. The server's log says why.")
        heading = HTTPStatus(error.status_code).phrase
        values = {"heading": heading, "error": error}
        return render(
            "error", request, values, status_code=error.status_code, headers=error.headers
        )

    return Starlette(
        routes=[
            *(route(path, page) for path, page in pages.ROUTES.items()),
            Mount("/static", StaticFiles(directory=_FOLDER / "static")),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts)],
        exception_handlers={HTTPException: show_error, Exception: show_error},
    )


def serve(catalogue: Catalogue, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve the site until interrupted, and keep its scenes current.

    Parameters
    ----------
    catalogue
        What it shows.
    host, port
        Where it listens. Port 0 takes any free one.
    announce
        Called with the site's address once it can be visited.
    """
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise MusicGalaxyError(
            f"cannot listen on {name}:{port} ({error.strerror}); try another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    # On loopback, another site could otherwise read these pages by pointing its own name here.
    hosts = ["localhost", name, address] if ipaddress.ip_address(address).is_loopback else None
    config = uvicorn.Config(create_app(catalogue, hosts), log_level="warning")
    with listener, upkeep(catalogue.path):
        announce(f"http://{name}:{port}")
        uvicorn.Server(config).run([listener])
