"""Describe the hook and MCP server that connect an agent to memory.talk, and recognise them in a settings file."""

import re
import sys
from dataclasses import dataclass
from typing import Any

# -P: a folder named `memorytalk` in the agent's project must not be imported in our place.
BRIDGE = (sys.executable, "-P", "-m", "memorytalk", "mcp")
# Our hook is recognised by its form and not by its paths, since the installation or the home may have moved.
_OUR_HOOK = re.compile(r" -I -S .*/memorytalk/hook\.py'? --home .* --connected\b")


@dataclass(frozen=True)
class Link:
    # The hook is a shell command, or None for a server on another machine.
    hook: str | None
    # This has the MCP server's `command`, `args` and `env`.
    server: dict[str, Any]


def is_our_hook(handler: object) -> bool:
    return isinstance(handler, dict) and _OUR_HOOK.search(str(handler.get("command"))) is not None


def is_our_server(server: object) -> bool:
    arguments = server.get("args", server.get("command")) if isinstance(server, dict) else None
    return isinstance(arguments, list) and tuple(arguments[-3:]) == BRIDGE[-3:]
