"""Record a hook's event on the laptop, and send it. Only the fields that the server needs are sent.

A hook is a command that an agent runs at an event such as a prompt, and a laptop is a machine whose server is
elsewhere. Secrets in the fields are masked first. An event is "covered" if the user allows the activity in its project
to be sent to the server.
"""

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
from memorytalk.base.repositories import header_for, identify_for_server
from memorytalk.base.stays import HookLocation, Stay
from memorytalk.laptop.edited_files import describe_files
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.lookups import LookupFolder, start_detached
from memorytalk.laptop.outbox import Note, Outbox
from memorytalk.laptop.server_connection import ServerConnection

_SENT_FIELDS = (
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
_TRANSCRIPT_FOLDER_VARIABLES = ("HOME", "KIMI_CODE_HOME", "COPILOT_HOME", "XDG_DATA_HOME")


class HookRequest:
    def __init__(
        self, home: Path, link: ServerLink, agent: str, payload: dict[str, Any], directory: Path, work: str | None
    ) -> None:
        self._home = home
        self._link = link
        self._agent = agent
        self._payload = payload
        self._directory = directory
        self._work = work
        self._repository = identify_for_server(directory, home)
        self._outbox = Outbox(home)
        self._lookups = LookupFolder(home, agent, payload.get("session_id"))
        self._is_delegated = False  # An agent is delegated if another agent started it.

    def record_locally(self, *, is_covered: bool) -> None:
        """Record the conversation's directory, and start looking up the event's edit or prompt in git's history."""
        payload = self._payload
        # Tool calls and subagents' events do not update the conversation's entry in the outbox.
        if "session_id" in payload and not ("tool_name" in payload or payload.get("agent_id")):
            is_in_outbox = self._outbox.has(self._agent, payload["session_id"])
            process_key = None
            # Do this only once per session, since importing psutil would slow every prompt.
            if payload["hook_event_name"] == "SessionStart" or not is_in_outbox:
                process_key, self._is_delegated = _agent_process(self._home, self._agent)
            # A conversation that is already in the outbox may move to a project that must not be sent. Record that move
            # too, or the messages from there would be sent as if they belonged to the previous project.
            if is_covered or is_in_outbox:
                with suppress(OSError):  # A full disk must not stop the agent from getting its answer.
                    self._note_conversation(process_key)
        if is_covered and self._repository:
            with suppress(OSError):
                self._lookups.start_lookup(payload, self._directory)

    def send(self, connection: ServerConnection) -> bytes:
        """Send the event with any finished history lookups, and return what the hook is to print."""
        payload = self._payload
        fields = {key: payload[key] for key in _SENT_FIELDS if key in payload}
        body = _masked(fields | describe_files(payload, self._directory, self._home))
        if self._is_delegated:
            body["is_delegated"] = True
        answers_by_due_file = self._lookups.answers(payload)
        if findings := [each for each in answers_by_due_file.values() if each["found"]]:
            body["findings"] = _masked(findings)
        output = self._ask(connection, json.dumps(body).encode())
        for due_file in answers_by_due_file:
            self._lookups.forget(due_file)
        return output

    def _note_conversation(self, process: str | None) -> None:
        """Add the conversation to the outbox, and start a background process that sends its transcript."""
        payload = self._payload
        link = self._link
        directory = str(self._directory)
        note = Note(
            server=link.server,
            user=link.user,
            agent=self._agent,
            payload={key: payload[key] for key in ("session_id", "transcript_path") if key in payload},
            environment={name: os.environ[name] for name in _TRANSCRIPT_FOLDER_VARIABLES if name in os.environ},
            repositories={directory: self._repository} if self._repository else {},
        )
        stay = Stay(user=link.user, work=self._work, directory=directory, process=process)
        event, source = (str(payload.get(key) or "") for key in ("hook_event_name", "source"))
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
    site.main()  # The hook's Python starts without site-packages on its path. Add them, to be able to import psutil.
    with suppress(ImportError):  # A light install may lack psutil, and its hooks must still work.
        from memorytalk.base.agent_processes import AgentProcesses

        processes = AgentProcesses(home)
        return processes.add_from_hook(agent, os.getpid()), processes.is_delegated(os.getpid())
    return None, False


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    return mask(value) if isinstance(value, str) else value
