"""Answer an agent's hook on a laptop, by asking the remote server. `memorytalk.hook` calls this module.

A hook is a command that an agent runs at an event such as a prompt, and whose output the agent reads. A laptop is any
machine whose server is elsewhere.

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

# After a request fails, the hooks of tool calls skip the server for this long, so that each does not wait for it again.
_PAUSE_SECONDS = 20


def answer(home: Path, agent: str, payload: dict[str, Any], work: str | None, deadline: float) -> bytes:
    """Record the event locally, send it if its project may be sent, and return what the hook is to print."""
    if (link := ServerLink.read(home)) is None:
        return b""
    payload = with_usual_event_name(payload)
    directory = Path(payload.get("cwd") or Path.cwd())
    failure_marker = home / "unreachable"  # Its modification time is when a request last failed.
    is_covered = _may_send_from(link, agent, directory, home)
    is_tool_call = "tool_name" in payload
    is_paused = is_tool_call and _is_recent(failure_marker)
    connection = ServerConnection(link.server, deadline) if is_covered and not is_paused else None

    # Import this only now, so that it loads while the connection opens in the background.
    from memorytalk.laptop.hook_request import HookRequest

    request = HookRequest(home, link, agent, payload, directory, work)
    request.record_locally(is_covered=is_covered)
    if connection is None:
        return b""
    try:
        output = request.send(connection)
    except OSError:
        failure_marker.touch()
        raise
    failure_marker.unlink(missing_ok=True)
    return output


def _may_send_from(link: ServerLink, agent: str, directory: Path, home: Path) -> bool:
    """Return whether this directory's events may be sent. `connect --project` may limit that to some projects."""
    if link.covers(agent, repository=None):  # The agent has no such limit, so there is no need to run git.
        return True
    from memorytalk.base.repositories import identify_for_server

    repository = identify_for_server(directory, home)  # This is its identity, or None outside git.
    return link.covers(agent, repository)


def _is_recent(marker: Path) -> bool:
    with suppress(OSError):
        return marker.stat().st_mtime > time.time() - _PAUSE_SECONDS
    return False
