"""Add our hooks and MCP server to an agent's settings. Given no command or server, each setter removes ours."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME
from memorytalk.agents.common import hook_filter, hook_group, hook_seconds
from memorytalk.agents.settings.link import Link, is_our_hook, is_our_server
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.errors import Exists


def set_server(
    file: SettingsFile, server: dict[str, Any], *, key: str = "mcpServers", name: str = MCP_NAME, **defaults: Any
) -> None:
    with file.editing(file.data, key, dict) as servers:
        is_theirs = name in servers and not is_our_server(servers[name])
        if server and is_theirs:
            raise Exists(
                f"{file.path} already has an MCP server of your own called `{name}`.",
                hint="Rename or remove it, and try again. Nothing was changed.",
            )
        if server:
            # Options that the user added to our entry override `defaults`, and `server` overrides both. `server` is
            # also merged first, only so that its keys come first in the file.
            servers[name] = server | defaults | servers.get(name, {}) | server
        elif not is_theirs:
            servers.pop(name, None)


def with_server(path: Path, link: Link) -> SettingsFile:
    """Load a settings file, and set our MCP server in it without saving."""
    file = SettingsFile(path)
    set_server(file, link.server)
    return file


def switched_off(file: SettingsFile, *switches: tuple[str, bool]) -> str | None:
    """Describe the first switch that is off in the file, or return None.

    Each switch is a setting's dotted name, and the value that means off.
    """
    found = (f"`{name}` is {str(off).lower()}" for name, off in switches if file.value_at(*name.split(".")) is off)
    return next((f"{each} in {file.path}" for each in found), None)


def listed_hook(event: str, command: str) -> dict[str, Any]:
    return {"event": event, **hook_filter(event), "command": command, "timeout": hook_seconds(event)}


def set_listed_hooks(file: SettingsFile, events: Sequence[str], command: str | None) -> None:
    """Set our hooks in Kimi's format, which is `hooks = [{event, command}]`."""
    ours = [listed_hook(event, command) for event in events] if command else []
    with file.editing(file.data, "hooks", list) as hooks:
        if list(filter(is_our_hook, hooks)) != ours:
            hooks[:] = [hook for hook in hooks if not is_our_hook(hook)] + ours


def set_grouped_hooks(
    file: SettingsFile, events: Sequence[str], command: str | None, group: Callable[[str, str], Any] = hook_group
) -> None:
    """Set our hooks in Claude Code's format, which is `hooks = {EVENT: [{hooks: [{command}]}]}`."""
    events_with_our_hook = [event for event, _, _, handler in handlers_in(file) if is_our_hook(handler)]
    with file.editing(file.data, "hooks", dict) as hooks:
        for event in dict.fromkeys([*(events if command else []), *events_with_our_hook]):
            our_groups = [group(event, command)] if command and event in events else []
            with file.editing(hooks, event, list) as groups:
                if list(filter(_holds_ours, groups)) != our_groups:
                    groups[:] = [*_without_ours(groups), *our_groups]


def handlers_in(file: SettingsFile) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
    """Yield each hook handler as (event, index of its group, index within the group, handler)."""
    hooks = file.data.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else []:
        for position, group in enumerate(groups if isinstance(groups, list) else []):
            for index, handler in enumerate(_members(group)):
                if isinstance(handler, dict):
                    yield event, position, index, handler


def _members(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _holds_ours(group: object) -> bool:
    return any(map(is_our_hook, _members(group)))


def _without_ours(groups: list[Any]) -> Iterator[Any]:
    for group in groups:
        if not _holds_ours(group):
            yield group
        elif theirs := [handler for handler in _members(group) if not is_our_hook(handler)]:
            yield group | {"hooks": theirs}
