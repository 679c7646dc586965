"""Normalise git remote URLs, so that the different addresses of one repository compare equal."""

import re
import subprocess
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote, urlsplit

_SCP_STYLE = re.compile(r"(?:[^@/]+@)?([^:/]+):(?!//)(.*)")
# Each pattern matches an alternative address at a hosting service, and maps to the usual one. They apply in order.
_SPELLINGS = {
    r"(?:ssh|altssh|www)\.((?:github|gitlab)\.com|bitbucket\.org)/(.+)": r"\1/\2",
    r"(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/(.+)": r"dev.azure.com/\1",
    r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?(.+/_git/.+|_git/.+)": r"dev.azure.com/\1/\2",
    r"(dev\.azure\.com/[^/]+)/_git/(.+)": r"\1/\2/\2",
    r"(dev\.azure\.com/.+)/_git/(.+)": r"\1/\2",
    r"([^/]+)/(?:bitbucket/)?scm/([^/]+/[^/]+)": r"\1/\2",  # Bitbucket Server.
}


def network_remote(url: str) -> str | None:
    """Return a remote as `host/owner/name`, without any password. Return None for a local path."""
    if match := _SCP_STYLE.fullmatch(url):
        host, path = _resolve_ssh_alias(match[1]), match[2]
    else:
        try:
            parts = urlsplit(url)
        except ValueError:
            return None
        host, path = parts.hostname or "", parts.path
        host = _resolve_ssh_alias(host) if host and "ssh" in parts.scheme else host
    return plainly(f"{host}/{path.strip('/').removesuffix('.git')}".lower()) if host else None


def plainly(remote: str) -> str:
    """Rewrite a hosting service's alternative host names and paths to its usual ones."""
    for spelling, plain in _SPELLINGS.items():
        if found := re.fullmatch(spelling, remote):
            remote = found.expand(plain)
    return unquote(remote)


@lru_cache(maxsize=100)
def _resolve_ssh_alias(host: str) -> str:
    """Resolve an SSH host alias. `ssh -G` only reads the user's configuration, and connects to nothing."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        settings = subprocess.check_output(
            ["ssh", "-G", "--", host], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=2
        )
        return next(
            (line.removeprefix("hostname ") for line in settings.decode().splitlines() if line.startswith("hostname ")),
            host,
        )
    return host
