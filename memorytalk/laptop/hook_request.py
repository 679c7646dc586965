"""Record a hook's event on the laptop, and send it. Only the fields that the server needs are sent, masked."""

import json
import os
import site
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memorytalk.base.masking import mask
from memorytalk.base.notice import NOTICES_HEADER, copy_choice
from memorytalk.base.repositories import as_told_to_a_server, header_for
from memorytalk.base.stays import HookLocation, Stay
from memorytalk.laptop.edited_files import describe_files
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.lookups import LookupFolder, start_detached
from memorytalk.laptop.outbox import Note, Outbox
from memorytalk.laptop.server_connection import ServerConnection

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


class HookRequest:
    def __init__(
        self, home: Path, link: ServerLink, agent: str, given: dict[str, Any], directory: Path, work: str | None
    ) -> None:
        self._home, self._link, self._agent, self._given = home, link, agent, given
        self._directory, self._work = directory, work
        self._repository = as_told_to_a_server(directory, home)
        self._outbox, self._lookups = Outbox(home), LookupFolder(home, agent, given.get("session_id"))
        self._is_delegated = False

    def record_locally(self, *, is_covered: bool) -> None:
        """Note where the conversation is, and start the lookup in git's history that the event calls for."""
        given = self._given
        if "session_id" in given and not ("tool_name" in given or given.get("agent_id")):
            is_known = self._outbox.has(self._agent, given["session_id"])
            process = None
            # Do this only once per session, since importing psutil would slow every prompt.
            if given["hook_event_name"] == "SessionStart" or not is_known:
                process, self._is_delegated = _agent_process(self._home, self._agent)
            # Record a move to an excluded project too, or its rounds would be sent as the previous project's.
            if is_covered or is_known:
                with suppress(OSError):  # A full disk must not cost the agent its brief.
                    self._note_conversation(process)
        if is_covered and self._repository:
            with suppress(OSError):
                self._lookups.start_lookup(given, self._directory)

    def send(self, connection: ServerConnection) -> bytes:
        """Send the event with any finished history lookups, and return what the hook is to print."""
        given = self._given
        fields = {key: given[key] for key in _SENT if key in given}
        body = _masked(fields | describe_files(given, self._directory, self._home))
        body |= {"is_delegated": True} if self._is_delegated else {}
        answers = self._lookups.answers(given)
        if findings := [each for each in answers.values() if each["found"]]:
            body["findings"] = _masked(findings)
        printed = self._ask(connection, json.dumps(body).encode())
        for sent in answers:
            self._lookups.forget(sent)
        return printed

    def _note_conversation(self, process: str | None) -> None:
        given, link, directory = self._given, self._link, str(self._directory)
        note = Note(
            server=link.server,
            user=link.user,
            agent=self._agent,
            payload={key: given[key] for key in ("session_id", "transcript_path") if key in given},
            environment={name: os.environ[name] for name in _FOLDERS if name in os.environ},
            repositories={directory: self._repository} if self._repository else {},
        )
        stay = Stay(user=link.user, work=self._work, directory=directory, process=process)
        event, source = (str(given.get(key) or "") for key in ("hook_event_name", "source"))
        self._outbox.add(note, HookLocation(stay=stay, at_ns=time.time_ns(), event=event, source=source))
        start_detached("memorytalk.laptop.sender", str(self._home), after_seconds=1)

    def _ask(self, connection: ServerConnection, body: bytes) -> bytes:
        headers = {
            "Authorization": f"Bearer {self._link.token}",
            **header_for(self._repository),
            **({"X-Memory-Talk-Work": quote(self._work)} if self._work else {}),
        }
        response = connection.post(f"/api/hooks/{quote(self._agent)}", body, headers)
        if response.status >= 500 or response.status == 401:  # A proxy whose server is down, or a revoked key.
            raise ConnectionError(f"The server answered with status {response.status}.")
        if response.status != 200 or "text/plain" not in response.getheader("content-type", ""):
            return b""
        copy_choice(str(self._home), self._link.user, notices=response.getheader(NOTICES_HEADER) != "off")
        return response.read()


def _agent_process(home: Path, agent: str) -> tuple[str | None, bool]:
    """Record the agent's process, and return its key and whether another agent started it."""
    site.main()  # The hook's Python starts without the installed packages.
    with suppress(ImportError):  # A light install may lack psutil, and must still get its briefs.
        from memorytalk.base.agent_processes import AgentProcesses

        processes = AgentProcesses(home)
        return processes.hear_from(agent, os.getpid()), processes.is_delegated(os.getpid())
    return None, False


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(inner) for key, inner in value.items()}
    return list(map(_masked, value)) if isinstance(value, list) else mask(value) if isinstance(value, str) else value
