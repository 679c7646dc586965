"""What we know of each agent's command line. One package each, registered as a `memorytalk.agents` entry point.

The server and the CLI both use these, so they import neither.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, Protocol

from memorytalk.agents.reading import Reader
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.base.on_host.system import HERE, System

log = logging.getLogger(__name__)

MCP_NAME = "memory_talk"
READ_ONLY_TOOLS = ("recall", "search", "read", "why", "list", "wait")
# Set for an agent that got our hooks from its launch, so that hooks installed by `connect` stay quiet.
LAUNCHED = "MEMORY_TALK_LAUNCHED"

Activity = Literal["idle", "busy", "blocked"]


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What one launch is to be given."""

    environment: Mapping[str, str]
    # For this launch's own files. It may not exist yet.
    folder: Path
    # A shell command, the same for every event.
    hook: str
    # A URL, which takes the bearer token in MEMORY_TALK_TOKEN; or the command of a stdio server.
    mcp: str | Sequence[str]
    resume: str | None = None
    # What the user gave after the program's name.
    arguments: Sequence[str] = ()
    # The agent may run on another machine, so files are read and written through this.
    system: System = HERE


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    # In the place of the user's, if some of those have gone into `argv`.
    arguments: Sequence[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Sight:
    """What can be seen of a running agent. The screen and the transcript are read only when asked for."""

    environment: Mapping[str, str]
    pid: int
    title: str
    screen: Callable[[], str]
    # Whether its hooks and its transcript say that a turn is under way.
    in_turn: Callable[[], bool]
    system: System = HERE


class Agent(Protocol):
    name: str
    description: str
    tested_version: str
    # The hook events that we listen to.
    events: tuple[str, ...]
    # Those whose output reaches the model.
    informing_events: tuple[str, ...]
    # Whether it takes a prompt without waiting for its MCP servers, so that we must wait for it.
    starts_before_its_tools: bool
    # False if its prompt hook gives a slash command's file as it gives typed words. Then only its transcript counts.
    reports_typed_prompts: bool = True
    # Those of a repository that it loads by itself.
    instruction_files: tuple[str, ...] = ("AGENTS.md",)

    @property
    def reader(self) -> Reader: ...

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        """Where the user's own settings and conversations are."""

    def launch(self, setup: Setup) -> Launch:
        """Its command with our hooks and tools. Writes under `setup.folder`, and to none of the user's settings."""

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        """The user's own settings, edited to hold the link and no other of ours, but not yet saved."""

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        """Name the setting, if any, that keeps the agent from loading what `connect` has installed."""
        return None

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        """A hook's payload in Claude Code's words, which most agents share."""
        return payload

    def hook_output(self, event: str, text: str) -> str:
        """What a hook prints to have the model given this text. That refuses a tool call, and goes on after a stop."""

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        """The main transcript of the conversation that a hook's payload is about."""

    def subagent_patterns(self, transcript: Path) -> Sequence[str]:
        """Globs, from the transcript's folder, for the files that a host must send along with it."""

    def activity(self, sight: Sight) -> Activity | None:
        """None when it shows neither its input box nor a dialog that we know."""


@cache
def known_agents() -> dict[str, Agent]:
    agents = {}
    for entry in sorted(entry_points(group="memorytalk.agents"), key=lambda entry: entry.name):
        try:
            agents[entry.name] = entry.load()()
        except Exception:
            log.exception("Agent %s could not be loaded and is left out", entry.name)
    return agents
