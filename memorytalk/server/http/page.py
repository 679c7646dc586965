"""Serve the web page at every path that is not the API's. Files are read from disk, so a rebuild needs no restart."""

import gzip
import mimetypes
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from memorytalk.base.phrases import Phrase
from memorytalk.errors import NotFound

BUILT = Path(__file__).resolve().parents[1] / "page"
_NOT_BUILT = Path(__file__).with_name("no_page.html")
_API_PREFIXES = {"api", "v1", "mcp", "docs", "openapi.json", "static-offline-docs"}
# The system's MIME table may lack these or have them wrong, and `nosniff` stops the browser from guessing.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
_COMPRESSIBLE = {".html", ".js", ".css", ".svg", ".json"}
_POLICY = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # xterm.js writes style elements.
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "frame-src http: https:",  # Users can open other sites in frames, beside their terminals.
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
]
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
}


def install(app: FastAPI) -> None:
    """Serve the page for each request that no route matches.

    This replaces the router's fallback. A catch-all GET route would also match the API's unknown paths, and a POST to
    one of those would then get 405 instead of 404.
    """
    not_found = app.router.default

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].lstrip("/")
        if scope.get("method") not in ("GET", "HEAD") or path.partition("/")[0] in _API_PREFIXES:
            return await not_found(scope, receive, send)
        accepts_gzip = "gzip" in Request(scope).headers.get("accept-encoding", "")
        response = await run_in_threadpool(_respond, path, accepts_gzip)
        return await response(scope, receive, send)

    app.router.default = serve


def _respond(path: str, accepts_gzip: bool) -> Response:
    is_asset = path.startswith("assets/")
    file = _built_file(path)
    if is_asset and not file:
        raise NotFound(
            Phrase("request.no_such_file", "The page has no such file."), hint="It may have been rebuilt. Reload it."
        )
    # Any other path is a route within the page, which `index.html` handles.
    file = file or _built_file("index.html") or _NOT_BUILT
    # An asset can be cached for ever, because its name contains a hash of its content.
    headers = _HEADERS | {"Cache-Control": "public, max-age=31536000, immutable" if is_asset else "no-cache"}
    media_type = _TYPES.get(file.suffix) or mimetypes.guess_type(file)[0]
    content = file.read_bytes()
    if accepts_gzip and file.suffix in _COMPRESSIBLE:
        content = _compressed(content)
        headers["Content-Encoding"] = "gzip"
    return Response(content, media_type=media_type, headers=headers)


def _built_file(path: str) -> Path | None:
    """Return the built file at this path, or None if the page's folder has no such file."""
    with suppress(OSError, ValueError):  # The name may be too long, or contain a NUL.
        file = (BUILT / path).resolve()
        if file.is_relative_to(BUILT) and file.is_file():
            return file
    return None


@lru_cache(maxsize=128)
def _compressed(content: bytes) -> bytes:
    return gzip.compress(content)
