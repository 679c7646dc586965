"""Identify the conversation that a hook call comes from: its worklet, its project and its transcript.

A worklet is an agent or a shell that the server runs for a work (one task), on its own machine or on an SSH host. A
laptop is a user's own machine. A `Stay` records the user, work and project that a stretch of a conversation belongs to,
and a `Recipient` identifies the conversation that recalled items are given to.
"""

import json
import logging
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from memorytalk.agents import Agent, known_agents
from memorytalk.agents.events import Event, HookCall, read_call
from memorytalk.app.agent_control.files import AgentCheckout
from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.agent_processes import AgentProcesses
from memorytalk.base.clock import nanoseconds
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.ids import work_of
from memorytalk.base.missed_hook import MISSED_HOOKS
from memorytalk.base.settings import Settings
from memorytalk.base.stays import GONE, HookLocation, Stay
from memorytalk.base.text import printable, shorten
from memorytalk.errors import DatabaseDown, HostUnreachable, Invalid, MemoryTalkError, NotFound
from memorytalk.knowledge.briefing.receipts import Receipts, Recipient
from memorytalk.knowledge.memories.store import Memories
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works.projects import Projects
from memorytalk.works.tables import WorkletRecord
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.tree import Works

log = logging.getLogger(__name__)

# No folder belongs to this project, so an agent in it is given only team-wide items.
_NO_PROJECT = "(no project)"
_CONVERSATION_ID = re.compile(r"\w[\w.-]{0,199}", re.ASCII)


class Registry:
    def __init__(
        self,
        settings: Settings,
        works: Works,
        worklets: Worklets,
        projects: Projects,
        conversations: Conversations,
        receipts: Receipts,
        memories: Memories,
    ) -> None:
        self._hosts, self._missed = worklets.hosts, settings.home.path / MISSED_HOOKS
        self._works, self._worklets, self._projects, self._states = works, worklets, projects, worklets.states
        self._conversations, self._receipts, self._memories = conversations, receipts, memories
        self.processes = AgentProcesses(settings.home.path)
        self._checkouts = lru_cache(maxsize=1000)(self._checkout)

    def checkout(self, call: HookCall, recipient: Recipient, by: Actor) -> AgentCheckout | None:
        """Return the git checkout that the agent is working in, or None if it is in no project."""
        if _is_from_laptop(by):
            project = self._laptop_project(by)
            return AgentCheckout.on_laptop(call, project) if project and call.top else None
        if call.directory and _is_storable(Path(call.directory)):
            return self._checkouts(call.directory, recipient, by)
        return None

    def _checkout(self, directory: str, recipient: Recipient, by: Actor) -> AgentCheckout | None:
        host = worklet.host if (worklet := self._worklet_of(by)) else None
        return AgentCheckout.around(Path(directory), recipient.project, host, self._hosts, self._projects)

    def is_delegated(self, call: HookCall, by: Actor) -> bool | None:
        """Return whether another agent started this one, or None if this hook call does not show it."""
        if call.event != Event.SESSION_START or call.source == "compact":
            return call.is_delegated or None
        return call.is_delegated or bool(by.pid and not _is_from_laptop(by) and self.processes.is_delegated(by.pid))

    def missed(self) -> list[Path]:
        """Return the files in which hooks saved their calls while the server did not answer, oldest first."""
        with suppress(FileNotFoundError):
            return sorted(self._missed.glob("[!.]*.json"), key=lambda file: file.stat().st_mtime_ns)
        return []

    def replay_missed(self) -> None:
        """Replay the saved hook calls, to learn which conversations began or lost their context in the meantime."""
        for file in self.missed():
            with suppress(OSError):
                self.replay(file.read_bytes(), host=None, at_ns=file.stat().st_mtime_ns)
            file.unlink(missing_ok=True)

    def replay(self, saved_json: bytes, *, host: str | None, at_ns: int) -> None:
        """Register one saved hook call.

        A saved call has no key to authenticate it, so a call from a host is accepted only for that host's worklets.
        """
        try:
            saved = json.loads(saved_json)
            work = work_of(saved["worklet"] or "") or saved["work"]
            by = Actor(saved["user"] or ADMIN, work=work and self._works.get(work).id, worklet=saved["worklet"])
            agent = agent_named(saved["agent"])
            worklet = self._worklet_of(by)
            if (worklet.host if worklet else None) == host:
                if worklet and not worklet.ended_at:
                    runtime = self._states.runtime_of(worklet.id)
                    # If no hook has been heard since the server started, this saved call is the agent's latest sign of
                    # life. Its time is used to date the agent's exit if tmux no longer knows it.
                    runtime.heard_at = runtime.heard_at if runtime.event else max(runtime.heard_at, at_ns / 1e9)
                self.register(agent, agent.translated(saved["payload"]), by, missed_at_ns=at_ns)
        except (DatabaseDown, HostUnreachable):
            raise  # The saved call is not at fault, so it must remain for another try.
        except (MemoryTalkError, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            log.warning("Passing over a hook's note: %s", error)

    def _worklet_of(self, by: Actor) -> WorkletRecord | None:
        return self._worklets.record(work_of(by.worklet), by.worklet, closed_too=True) if by.worklet else None

    def own_worklet(self, agent: Agent, by: Actor) -> WorkletRecord | None:
        """Return the worklet that was opened for this agent.

        Return None for an agent in a person's terminal, or one that was started by hand in a shell worklet.
        """
        record = self._worklet_of(by)
        return record if record and record.scheme == agent.name else None

    def _transcript(self, agent: Agent, payload: Mapping[str, Any], worklet: WorkletRecord | None) -> Path | None:
        """Return the path at which the server can read the agent's transcript. For a host, that is a local copy."""
        host = worklet.host if worklet else None
        machine = self._hosts.launcher(host).machine
        transcript = agent.transcript(payload, machine.environment, machine.system)
        if not (transcript and _is_storable(transcript)):
            return None
        if worklet is None or host is None:
            return transcript
        return self._hosts.remote(host).mirror.follow(worklet.id, transcript, agent.subagent_patterns(transcript))

    def copy_subagent(self, agent: Agent, payload: Mapping[str, Any], by: Actor) -> None:
        """Start copying a subagent's transcript from its host.

        Most agents' subagent files are found by a pattern. Codex names them like any other transcript, so their paths
        are known only from this hook.
        """
        if (worklet := self._worklet_of(by)) and worklet.host:
            self._transcript(agent, payload, worklet)

    def register(
        self, agent: Agent, payload: Mapping[str, Any], by: Actor, *, missed_at_ns: int | None = None
    ) -> tuple[Recipient, list[str]]:
        """Start following a conversation's transcript. Return its recipient, and the projects to recall from."""
        conversation = payload.get("session_id")
        if not isinstance(conversation, str) or not _CONVERSATION_ID.fullmatch(conversation):
            raise Invalid("The hook's payload has no usable `session_id`.", hint="Send the agent's payload unchanged.")
        # `own_worklet` is set if the server launched this agent as a worklet. `worklet` may instead be one that the
        # agent was started inside, such as a shell.
        own_worklet = self.own_worklet(agent, by)
        call = read_call(payload)
        by = replace(by, work=own_worklet.work) if own_worklet else by
        worklet = own_worklet or self._worklet_of(by)
        is_from_laptop = _is_from_laptop(by)
        if is_from_laptop:
            project = self._laptop_project(by)
        elif worklet and (own_worklet or worklet.host):
            project = worklet.project
        else:
            project = self._project_at(payload.get("cwd"))
        if not (call.subagent or is_from_laptop):
            # The agent's process cannot be found from a replayed hook call.
            process = GONE if missed_at_ns else by.pid and self.processes.add_from_hook(agent.name, by.pid)
            stay = Stay(user=by.name, project=project, process=process or None)
            if transcript := self._transcript(agent, payload, worklet):
                location = self._location(call, stay, by, worklet, is_own=bool(own_worklet), missed_at_ns=missed_at_ns)
                self._conversations.follow(agent.name, conversation, transcript, location)
        recipient = Recipient(
            agent=agent.name, conversation=conversation, user=by.name, work=by.work, worklet=by.worklet, project=project
        )
        with if_there_is_room():
            if (
                own_worklet
                and own_worklet.conversation != conversation
                and call.event in (Event.SESSION_START, Event.PROMPT)
            ):
                self._worklets.set_conversation(own_worklet, conversation)
            if call.is_resumed:
                self._withhold_private_memories(recipient)
                self._receipts.resumed(recipient)
            elif call.resets_context:
                self._receipts.context_lost(conversation)
        # An agent that the server launched recalls from its work's projects. Any other agent recalls from the project
        # that it is in.
        work = self._works.get(by.work) if by.work else None
        work_projects = self._projects.of_work(work, self._works.ancestors(work)) if work and own_worklet else []
        if work_projects:
            return recipient, work_projects
        if project:
            return recipient, [project]
        # An agent that is known to be outside every project gets only team-wide items.
        return recipient, [_NO_PROJECT] if is_from_laptop or call.directory else []

    def _location(
        self,
        call: HookCall,
        stay: Stay,
        by: Actor,
        worklet: WorkletRecord | None,
        *,
        is_own: bool,
        missed_at_ns: int | None,
    ) -> HookLocation:
        """Return where the conversation was at this hook call, which decides the work and project of its messages."""
        # `missed_at_ns` is set for a replayed call, and is the time at which the hook really ran.
        at_ns = missed_at_ns or time.time_ns()
        if not (worklet and worklet.host):
            stay = replace(stay, directory=(worklet.cwd if worklet and is_own else call.directory) or "")
        if by.work and self._works.status_of(by.work) == "running" and not (worklet and worklet.ended_at):
            stay = replace(stay, work=by.work, worklet=by.worklet)
        elif (
            missed_at_ns
            and worklet
            and worklet.ended_at
            and at_ns < (ended_ns := nanoseconds(worklet.ended_at) + 10**9)
        ):
            # The worklet was ended while its host's link was down. `ended_at` is in whole seconds, so the stay lasts to
            # the end of that second.
            stay = replace(stay, work=by.work, worklet=by.worklet, until_ns=ended_ns)
        return HookLocation(stay=stay, at_ns=at_ns, event=call.name, source=call.source, has_own_worklet=is_own)

    def _withhold_private_memories(self, recipient: Recipient) -> None:
        """Prevent a conversation that is resumed in a work from revealing the private memories that it was given.

        The agent still has them in its context and may repeat them, and the whole team can read the work's messages.
        """
        if recipient.work:
            given_memories = self._receipts.items_in_context(recipient.conversation, "memory")
            # The result is not needed: reading the memories as an agent in the work has their text masked there.
            reader = Actor(recipient.user, work=recipient.work, through_agent=True, private_in_works=True)
            self._memories.by_ids([item.id for item in given_memories if item.id], by=reader)

    def _laptop_project(self, laptop_caller: Actor) -> str | None:
        with if_there_is_room():
            return self._projects.named(laptop_caller.repository) if laptop_caller.repository else None
        return None

    def _project_at(self, directory: object) -> str | None:
        if isinstance(directory, str) and _is_storable(Path(directory)):
            with suppress(OSError), if_there_is_room():  # The path may be too long, or not ours to read.
                return self._projects.at(Path(directory))
        return None


def agent_named(name: str) -> Agent:
    if agent := known_agents().get(name):
        return agent
    raise NotFound(f"There is no agent {shorten(name)!r}.", hint=f"The agents are {', '.join(known_agents())}.")


def _is_from_laptop(by: Actor) -> bool:
    """Return whether a hook runs on a laptop. A laptop's paths mean nothing here, and it sends its own transcripts."""
    return by.proof == "hook" or by.repository is not None


def _is_storable(path: Path) -> bool:
    return path.is_absolute() and printable(str(path)) == str(path)
