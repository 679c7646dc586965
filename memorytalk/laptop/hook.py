"""The hook where the server is elsewhere. Only what the server needs leaves this machine, and it is masked first."""

import json
import os
import site
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from memorytalk.base.hook_events import with_usual_event_name
from memorytalk.base.masking import mask
from memorytalk.base.notice import NOTICES_HEADER, copy_choice
from memorytalk.base.repositories import Identity, as_told_to_a_server, header_for
from memorytalk.base.stays import Sighting, Stay
from memorytalk.laptop.edited_files import describe_files
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.lookups import LookupFolder, start_detached
from memorytalk.laptop.outbox import Note, Outbox

_SENT = (
    "hook_event_name",
    "session_id",
    "cwd",
    "source",
    "prompt",
    "submitted_prompt",
    "agent_id",
    "tool_name",
    "tool_input",
    "stop_hook_active",
    "shows_toasts",
)
_FOLDERS = ("HOME", "KIMI_CODE_HOME", "COPILOT_HOME", "XDG_DATA_HOME")
# After a failure, tool calls do not wait for the server again for this long.
_PAUSE_SECONDS = 20


def answer(home: Path, agent: str, given: dict[str, Any], work: str | None, deadline: float) -> bytes:
    given = with_usual_event_name(given)
    directory = Path(given.get("cwd") or Path.cwd())
    link, repository = ServerLink.read(home), as_told_to_a_server(directory, home)
    if link is None:
        return b""
    is_tool, failed = "tool_name" in given, home / "unreachable"
    is_covered = link.covers(agent, repository)
    is_delegated = False
    if "session_id" in given and not (is_tool or given.get("agent_id")):
        process, is_delegated = _agent_process(home, agent, given)
        stay = Stay(user=link.user, work=work, directory=str(directory), process=process)
        # A conversation that has gone to a project which is not sent must not seem to be still where it was.
        if is_covered or Outbox(home).has(agent, given["session_id"]):
            with suppress(OSError):  # A full disk must not cost the agent its brief.
                _note_conversation(home, link, agent, given, stay, repository)
    if not is_covered:
        return b""
    lookups = LookupFolder(home, agent, given.get("session_id"))
    if repository:
        with suppress(OSError):
            lookups.hear(given, directory)
    with suppress(OSError):
        if is_tool and failed.stat().st_mtime > time.time() - _PAUSE_SECONDS:
            return b""
    body = _masked({key: given[key] for key in _SENT if key in given} | describe_files(given, directory, home))
    body |= {"is_delegated": True} if is_delegated else {}
    answers = lookups.answers(given)
    if findings := [each for each in answers.values() if each["found"]]:
        body["findings"] = _masked(findings)
    headers = {
        "Authorization": f"Bearer {link.token}",
        **header_for(repository),
        **({"X-Memory-Talk-Work": quote(work)} if work else {}),
    }
    try:
        printed = _ask(home, link, agent, json.dumps(body).encode(), headers, deadline)
    except OSError:
        failed.touch()
        raise
    failed.unlink(missing_ok=True)
    for sent in answers:
        lookups.forget(sent)
    return printed


def _note_conversation(
    home: Path, link: ServerLink, agent: str, given: dict[str, Any], stay: Stay, repository: Identity | None
) -> None:
    note = Note(
        server=link.server,
        user=link.user,
        agent=agent,
        payload={key: given[key] for key in ("session_id", "transcript_path") if key in given},
        environment={name: os.environ[name] for name in _FOLDERS if name in os.environ},
        repositories={str(stay.directory): repository} if repository else {},
    )
    event, source = (str(given.get(key) or "") for key in ("hook_event_name", "source"))
    Outbox(home).add(note, Sighting(stay=stay, at_ns=time.time_ns(), event=event, source=source))
    start_detached("memorytalk.laptop.sending", str(home), after_seconds=1)


def _agent_process(home: Path, agent: str, given: dict[str, Any]) -> tuple[str | None, bool]:
    """Record the agent's process, and return its key and whether another agent started it.

    It is done once a session, since importing psutil would slow every prompt.
    """
    if given["hook_event_name"] != "SessionStart" and Outbox(home).has(agent, given["session_id"]):
        return None, False
    site.main()  # The hook's Python starts without the installed packages.
    with suppress(ImportError):  # A light install may lack psutil, and must still get its briefs.
        from memorytalk.base.agent_processes import AgentProcesses

        processes = AgentProcesses(home)
        return processes.hear_from(agent, os.getpid()), processes.is_delegated(os.getpid())
    return None, False


def _ask(home: Path, link: ServerLink, agent: str, body: bytes, headers: dict[str, str], deadline: float) -> bytes:
    url = urlsplit(link.server)
    connection = (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc)
    began = time.time()
    connection.connect()
    # The request and its answer take no longer than connecting did.
    headers["X-Memory-Talk-Patience"] = f"{deadline - time.time() - (time.time() - began):.3f}"
    connection.request("POST", f"{url.path}/api/hooks/{quote(agent)}", body, headers)
    response = connection.getresponse()
    if response.status >= 500 or response.status == 401:  # A proxy whose server is down, or a revoked key.
        raise ConnectionError(f"The server answered with status {response.status}.")
    if response.status != 200 or "text/plain" not in response.getheader("content-type", ""):
        return b""
    copy_choice(str(home), link.user, notices=response.getheader(NOTICES_HEADER) != "off")
    return response.read()


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(inner) for key, inner in value.items()}
    return list(map(_masked, value)) if isinstance(value, list) else mask(value) if isinstance(value, str) else value
