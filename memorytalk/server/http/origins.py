"""Check the Host and Origin headers, to stop DNS rebinding and requests from other sites' pages."""

import ipaddress
import re
import socket
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.errors import Forbidden

# This matches the origin of a browser extension. No web page can have such an origin.
EXTENSION_ORIGIN = re.compile(r"(chrome|moz|safari-web)-extension://[\w-]+", re.ASCII)


class AllowedOrigins:
    def __init__(self, host: str, allowed_hosts: Collection[str]) -> None:
        allowed = (_hostname(name.rpartition("://")[2]) for name in allowed_hosts)
        self._names = {"localhost", host.lower(), *allowed} - {""}
        self._is_public = not _is_loopback(host)
        if self._is_public:
            self._names.add(socket.gethostname().lower())

    def check(self, headers: Headers, *, allow_extensions: bool) -> None:
        host = headers.get("host", "").lower()
        if not self._is_ours(_hostname(host)):
            raise Forbidden(
                Phrase("request.unknown_host", "This server does not answer to the host {!r}.", shorten(host)),
                hint="Set MEMORY_TALK_PUBLIC_URL, or add the name to MEMORY_TALK_ALLOWED_HOSTS, and restart.",
            )
        # A request with no `Origin`, such as the CLI's, counts as coming from this host.
        origin = headers.get("origin", f"http://{host}").lower()
        if allow_extensions and EXTENSION_ORIGIN.fullmatch(origin):
            return
        if origin not in (f"http://{host}", f"https://{host}"):
            raise Forbidden(
                Phrase("request.other_site", "Requests from other sites are refused."),
                hint="Open the server's own page.",
            )

    def _is_ours(self, name: str) -> bool:
        # A server that listens beyond loopback also accepts any IP address as its host. That is safe because DNS
        # rebinding needs a name: another site makes its own name resolve to this server.
        return name in self._names or _is_loopback(name) or (self._is_public and _address(name) is not None)


def _hostname(host: str) -> str:
    """Return a Host header's name without its port, or "" if the header is malformed."""
    if "@" in host:
        return ""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or ((address := _address(name)) is not None and address.is_loopback)
