"""The status page and its files. They hold no data, so they need no key."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from importlib.resources import files

from fastapi import FastAPI, Request, Response

from ringmill_service.api.replies import Reply

_FILES = {
    "/": ("index.html", "text/html; charset=utf-8"),
    "/static/page.css": ("page.css", "text/css; charset=utf-8"),
    **{
        f"/static/{name}.js": (f"{name}.js", "text/javascript; charset=utf-8")
        for name in ("page", "charts", "dom", "engines", "figures", "hashing", "key", "metrics")
    },
    "/static/icon.svg": ("icon.svg", "image/svg+xml"),
}

# The page is given a key, so it may run only its own script and talk only to its own node.
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]


def add_page(app: FastAPI) -> None:
    for path, (name, media_type) in _FILES.items():
        content = (files("ringmill_service") / "static" / name).read_bytes()
        endpoint = _endpoint(content, media_type)
        app.add_api_route(path, endpoint, methods=["GET", "HEAD"], include_in_schema=False)


def _endpoint(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        request.scope.pop("exchange").route = "/"
        reply = Reply(media_type, [content])
        reply.raw_headers += _HEADERS
        return reply

    return endpoint
