"""Add, find and remove our entries in the settings files of agents and of other MCP clients.

A link is the hook command and the MCP server that we add. Applying an empty link removes both.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, known_agents
from memorytalk.agents.codex import CONNECTED_MCP_NAME
from memorytalk.agents.common import folder_from, stdio_server
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.link import Link, is_our_hook, is_our_server
from memorytalk.agents.settings.settings_file import SettingsFile, save_together
from memorytalk.errors import NotFound

Environment = Mapping[str, str]
_NO_LINK = Link(hook=None, server={})


def connect(name: str, link: Link, environment: Environment) -> list[Path]:
    """Write the link's hook and MCP server into a program's settings, and return the files that changed."""
    return save_together(_edited_files(name, link, environment))


def disconnect(name: str, environment: Environment) -> list[Path]:
    return connect(name, _NO_LINK, environment)


def installed_link(name: str, environment: Environment) -> Link | None:
    """Return the hook and the MCP server that we installed in a program's settings, or None if there are none."""
    # `_edited_files` is called only to load the files. Its edit is ignored, as `saved_data` is their content on disk.
    entries = [entry for file in _edited_files(name, _NO_LINK, environment) for entry in _mappings(file.saved_data)]
    hook = next((table["command"] for _, table in entries if is_our_hook(table)), None)
    server = next(
        (table for key, table in entries if key in (MCP_NAME, CONNECTED_MCP_NAME) and is_our_server(table)), {}
    )
    if isinstance(command := server.get("command"), list):  # Some programs store the command and arguments together.
        server = stdio_server(command) | {"env": server.get("environment", {})}
    return Link(hook, server) if hook or server else None


def is_complete(name: str, link: Link, environment: Environment) -> bool:
    """Return whether the link has an MCP server, and installing the link again would change no file."""
    return bool(link.server) and not pending_changes(name, link, environment)


def pending_changes(name: str, link: Link, environment: Environment) -> list[Path]:
    """Return the files that `connect` would change."""
    return [file.path for file in _edited_files(name, link, environment) if file.changed]


def _edited_files(name: str, link: Link, environment: Environment) -> list[SettingsFile]:
    """Return the program's settings files with the link applied in memory. Nothing is saved."""
    if name not in (programs := connectable()):
        raise NotFound(f"{name!r} is not a program that can be connected.", hint=f"Use one of {', '.join(programs)}.")
    return programs[name](link, environment)


def _mappings(value: object, key: object = None) -> Iterator[tuple[object, dict[str, Any]]]:
    """Yield every mapping at any depth, with the key that it is under."""
    if isinstance(value, dict):
        yield key, value
        for inner_key, inner in value.items():
            yield from _mappings(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _mappings(inner)


def _claude_desktop(link: Link, environment: Environment) -> list[SettingsFile]:
    if sys.platform == "darwin":
        folder = _user_home(environment) / "Library/Application Support"
    else:
        folder = folder_from(environment, "XDG_CONFIG_HOME", ".config")
    return [edits.with_server(folder / "Claude/claude_desktop_config.json", link)]


def _cursor(link: Link, environment: Environment) -> list[SettingsFile]:
    return [edits.with_server(_user_home(environment) / ".cursor/mcp.json", link)]


def _user_home(environment: Environment) -> Path:
    return folder_from(environment, "HOME", "")


def connectable() -> dict[str, Callable[[Link, Environment], list[SettingsFile]]]:
    """Map each program's name to the function that edits its settings. Programs that are not agents get no hooks."""
    agents = {name: agent.connect for name, agent in known_agents().items()}
    return {**agents, "claude-desktop": _claude_desktop, "cursor": _cursor}
