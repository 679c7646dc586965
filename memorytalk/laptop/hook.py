"""Answer an agent's hook on a laptop, by asking the remote server. `memorytalk.hook` calls this module.

Connecting takes two round trips, and Python needs about as long to load the code that builds the request. So this
module imports little, and the rest is loaded while the connection opens.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from memorytalk.base.hook_events import with_usual_event_name
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.server_connection import ServerConnection

# After a failure, tool calls do not wait for the server again for this long.
_PAUSE_SECONDS = 20


def answer(home: Path, agent: str, given: dict[str, Any], work: str | None, deadline: float) -> bytes:
    """Record the event locally, send it if its project may be sent, and return what the hook is to print."""
    if (link := ServerLink.read(home)) is None:
        return b""
    given = with_usual_event_name(given)
    directory, failed = Path(given.get("cwd") or Path.cwd()), home / "unreachable"
    is_covered = _is_covered(link, agent, directory, home)
    is_paused = "tool_name" in given and _is_recent(failed)
    connection = ServerConnection(link.server, deadline) if is_covered and not is_paused else None

    from memorytalk.laptop.hook_request import HookRequest

    request = HookRequest(home, link, agent, given, directory, work)
    request.record_locally(is_covered=is_covered)
    if connection is None:
        return b""
    try:
        printed = request.send(connection)
    except OSError:
        failed.touch()
        raise
    failed.unlink(missing_ok=True)
    return printed


def _is_covered(link: ServerLink, agent: str, directory: Path, home: Path) -> bool:
    """Return whether events from this directory may be sent. Git is consulted only if the agent has a project limit."""
    if link.covers(agent, None):
        return True
    from memorytalk.base.repositories import as_told_to_a_server

    return link.covers(agent, as_told_to_a_server(directory, home))


def _is_recent(failed: Path) -> bool:
    with suppress(OSError):
        return failed.stat().st_mtime > time.time() - _PAUSE_SECONDS
    return False
