"""The programs that can be connected, and where each keeps its settings."""

import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, known_agents
from memorytalk.agents.codex import CONNECTED_MCP_NAME
from memorytalk.agents.common import folder_from
from memorytalk.connect import edits
from memorytalk.connect.link import Link, is_our_hook, is_our_server
from memorytalk.connect.settings_file import SettingsFile, save_together
from memorytalk.errors import NotFound

Environment = Mapping[str, str]
_NO_LINK = Link(hook=None, server={})


def connect(name: str, link: Link, environment: Environment) -> list[Path]:
    """Returns the files that it changed."""
    return save_together(_edited(name, link, environment))


def disconnect(name: str, environment: Environment) -> list[Path]:
    return connect(name, _NO_LINK, environment)


def installed_link(name: str, environment: Environment) -> Link | None:
    """What the program's settings hold of ours, if anything."""
    entries = [entry for file in _edited(name, _NO_LINK, environment) for entry in _tables(file.saved_data)]
    hook = next((table["command"] for _, table in entries if is_our_hook(table)), None)
    server = next(
        (table for key, table in entries if key in (MCP_NAME, CONNECTED_MCP_NAME) and is_our_server(table)), {}
    )
    return Link(hook, server) if hook or server else None


def is_complete(name: str, link: Link, environment: Environment) -> bool:
    return bool(link.server) and not any(file.changed for file in _edited(name, link, environment))


def _edited(name: str, link: Link, environment: Environment) -> list[SettingsFile]:
    if name not in PROGRAMS:
        raise NotFound(f"{name!r} is not a program that can be connected.", hint=f"Use one of {', '.join(PROGRAMS)}.")
    return PROGRAMS[name](link, environment)


def _tables(value: object, key: object = None) -> Iterator[tuple[object, dict[str, Any]]]:
    """Every table at any depth, with the key that it is under."""
    if isinstance(value, dict):
        yield key, value
        for inner_key, inner in value.items():
            yield from _tables(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _tables(inner)


def _claude(link: Link, environment: Environment) -> list[SettingsFile]:
    agent = known_agents()["claude"]
    settings = SettingsFile(agent.data_folder(environment) / "settings.json")
    state = SettingsFile(folder_from(environment, "CLAUDE_CONFIG_DIR", "") / ".claude.json")
    edits.set_grouped_hooks(settings, agent.events, link.hook)
    edits.set_server(state, link.server, alwaysLoad=True)
    return [settings, state]


def _codex(link: Link, environment: Environment) -> list[SettingsFile]:
    agent = known_agents()["codex"]
    folder = agent.data_folder(environment)
    # Trust is filed under the path as Codex spells it: with links resolved only if the variable names the folder.
    folder = folder.resolve() if environment.get("CODEX_HOME") else folder
    hooks, config = SettingsFile(folder / "hooks.json"), SettingsFile(folder / "config.toml")
    edits.set_trusted_hooks(hooks, config, agent.events, link.hook)
    forwarded = ["MEMORY_TALK_TOKEN", "MEMORY_TALK_WORK"]  # Codex gives a server a bare environment.
    edits.set_server(
        config,
        link.server,
        key="mcp_servers",
        name=CONNECTED_MCP_NAME,
        env_vars=forwarded,
        default_tools_approval_mode="approve",
    )
    return [hooks, config]


def _kimi(link: Link, environment: Environment) -> list[SettingsFile]:
    agent = known_agents()["kimi"]
    config = SettingsFile(agent.data_folder(environment) / "config.toml")
    edits.set_listed_hooks(config, agent.events, link.hook)
    return [config, _with_server(agent.data_folder(environment) / "mcp.json", link)]


def _claude_desktop(link: Link, environment: Environment) -> list[SettingsFile]:
    if sys.platform == "darwin":
        folder = _user_home(environment) / "Library/Application Support"
    else:
        folder = folder_from(environment, "XDG_CONFIG_HOME", ".config")
    return [_with_server(folder / "Claude/claude_desktop_config.json", link)]


def _cursor(link: Link, environment: Environment) -> list[SettingsFile]:
    return [_with_server(_user_home(environment) / ".cursor/mcp.json", link)]


def _with_server(path: Path, link: Link) -> SettingsFile:
    file = SettingsFile(path)
    edits.set_server(file, link.server)
    return file


def _user_home(environment: Environment) -> Path:
    return folder_from(environment, "HOME", "")


# Each gives the program's files, edited to hold the link but not yet saved.
PROGRAMS: dict[str, Callable[[Link, Environment], list[SettingsFile]]] = {
    "claude": _claude,
    "codex": _codex,
    "kimi": _kimi,
    "claude-desktop": _claude_desktop,
    "cursor": _cursor,
}
