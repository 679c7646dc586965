"""Provide the helpers that Gemini CLI shares with Qwen Code, which is a fork of it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, common
from memorytalk.agents.events import Event
from memorytalk.agents.settings.json_text import COMMENTED_JSON
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.base.on_host.system import System
from memorytalk.errors import Invalid

SLASH_COMMAND = re.compile(r"/[\w:.-]+(\s|$)")
_ATTACHED_FILES = "\n--- Content from referenced files ---"
_QUOTE_MARK = re.compile(r"^>(?= |$)", re.MULTILINE)
_FULL_WIDTH_BRACKETS = str.maketrans("<>", "＜＞")
_ABOUT_BRACKETS = "(Above, ＜ and ＞ stand for the ASCII less-than and greater-than signs. Write those in code.)"


def without_attached_files(prompt: str) -> str:
    """Remove the text of the files that a prompt names with `@`, which the agent appends to it."""
    typed, mark, _ = prompt.partition(_ATTACHED_FILES)
    return typed.rstrip() if mark else prompt


def safe_from_escaping(event: str, text: str) -> str:
    """Rewrite a hook's text for the model without `<` and `>`, which the agent would turn into HTML entities.

    The agent does not escape the reason for refusing a tool call or a stop, so that text is returned unchanged.
    """
    if event in (Event.BEFORE_TOOL, Event.STOP):
        return text
    text = _QUOTE_MARK.sub("|", text)
    replaced = text.translate(_FULL_WIDTH_BRACKETS)
    return text if replaced == text else f"{replaced.rstrip()}\n\n{_ABOUT_BRACKETS}"


def trusted_server(mcp: str | Sequence[str]) -> dict[str, Any]:
    """Return the settings of our MCP server for one launch. Its tools run without asking for approval."""
    if isinstance(mcp, str):
        return {"httpUrl": mcp, "headers": {"Authorization": "Bearer ${MEMORY_TALK_TOKEN}"}, "trust": True}
    return common.stdio_server(mcp) | {"trust": True}


def server_exclusion(settings: SettingsFile) -> str | None:
    """Name the setting, if any, that prevents our MCP server from being loaded."""
    if isinstance(excluded := settings.value_at("mcp", "excluded"), list) and MCP_NAME in excluded:
        return f"`mcp.excluded` names {MCP_NAME} in {settings.path}"
    if isinstance(allowed := settings.value_at("mcp", "allowed"), list) and allowed and MCP_NAME not in allowed:
        return f"`mcp.allowed` does not name {MCP_NAME} in {settings.path}"
    return None


def read_settings(file: Path, system: System) -> dict[str, Any]:
    try:
        return dict(COMMENTED_JSON.parse(system.read(file).decode("utf-8-sig")))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise Invalid(f"Cannot read the settings in {file}: {error}.", hint="Mend that file, and try again.") from error
