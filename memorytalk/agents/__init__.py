"""Define the interface through which memory.talk launches, connects to and observes a coding agent.

Each agent has a subpackage that implements `Agent` and is registered as a `memorytalk.agents` entry point. The server
and the CLI both use these subpackages, so a subpackage must not import the server or the CLI.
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
# This environment variable is set for an agent that we launched with our hooks. The hooks that `connect` installed in
# the user's settings then do nothing, so that no event is handled twice.
LAUNCHED = "MEMORY_TALK_LAUNCHED"

Activity = Literal["idle", "busy", "blocked"]


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A setup contains everything that `Agent.launch` needs for one launch."""

    environment: Mapping[str, str]
    # The launch writes its own files in this folder, which may not exist yet.
    folder: Path
    # This shell command is run for every hook event.
    hook: str
    # Our MCP server is either a URL, which takes the bearer token in MEMORY_TALK_TOKEN, or a stdio server's command.
    mcp: str | Sequence[str]
    # This is the id of a conversation to resume.
    resume: str | None = None
    # These are the arguments that the user gave after the program's name.
    arguments: Sequence[str] = ()
    # The agent may run on another machine, so files are read and written through this object.
    system: System = HERE


@dataclass(frozen=True)
class Launch:
    """A launch is the command that starts an agent, with the environment variables to add."""

    argv: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    # An agent that has merged some of `Setup.arguments` into `argv` sets this to the rest. None means all of them.
    arguments: Sequence[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Sight:
    """A sight is what can be observed of a running agent. The screen and the transcript are read only on demand."""

    environment: Mapping[str, str]
    pid: int
    # This is the terminal's title.
    title: str
    screen: Callable[[], str]
    # This returns whether the agent's hooks and transcript show a turn in progress.
    in_turn: Callable[[], bool]
    system: System = HERE


class Agent(Protocol):
    """An agent plug-in implements this interface for one coding agent's program."""

    name: str
    description: str
    tested_version: str
    # We install a hook for each of these events.
    events: tuple[str, ...]
    # For these events, the hook's output reaches the model.
    informing_events: tuple[str, ...]
    # This is true if the agent accepts a prompt before its MCP servers are ready, so that we must wait for them.
    starts_before_its_tools: bool
    # This is false if the prompt hook cannot distinguish an expanded slash command from typed words. Only the
    # transcript is then trusted for what a person typed.
    reports_typed_prompts: bool = True
    # The agent reads its standing instructions from these files of a repository, without our help.
    instruction_files: tuple[str, ...] = ("AGENTS.md",)

    @property
    def reader(self) -> Reader: ...

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        """Return the folder in which the agent stores the user's settings and conversations."""

    def launch(self, setup: Setup) -> Launch:
        """Return the command that starts the agent with our hooks and tools.

        It may write files under `setup.folder`, but must not change the user's settings.
        """

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        """Return the user's settings files, edited so that the hook and MCP server in `link` replace our earlier ones.

        The edits are only in memory. The caller saves the files.
        """

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        """Name the setting, if any, that prevents the agent from loading what `connect` has installed."""
        return None

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        """Convert a hook's payload to Claude Code's format, which most agents share."""
        return payload

    def hook_output(self, event: str, text: str) -> str:
        """Return what a hook must print to give the model this text.

        Before a tool call, that output also refuses the call. At the end of a turn, it makes the agent continue.
        """

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        """Return the path of the main transcript of the conversation that a hook's payload is about."""

    def subagent_patterns(self, transcript: Path) -> Sequence[str]:
        """Return globs for the subagents' transcripts, relative to the folder of the main transcript.

        If the agent runs on a remote host, the matching files are copied to the server with the main transcript.
        """

    def activity(self, sight: Sight) -> Activity | None:
        """Return whether the agent is idle, busy or blocked, or None if it shows no input box or known dialog."""


@cache
def known_agents() -> dict[str, Agent]:
    """Load the installed agent plug-ins, by name. A plug-in that fails to load is logged and skipped."""
    agents = {}
    for entry in sorted(entry_points(group="memorytalk.agents"), key=lambda entry: entry.name):
        try:
            agents[entry.name] = entry.load()()
        except Exception:
            log.exception("Agent %s could not be loaded and is left out", entry.name)
    return agents
