"""Describe the hook and MCP server that connect an agent to memory.talk, and recognise them in a settings file."""

import re
import sys
from dataclasses import dataclass
from typing import Any

# The bridge is the command of our stdio MCP server. `-P` prevents Python from importing a folder named `memorytalk` in
# the agent's project instead of this package.
BRIDGE = (sys.executable, "-P", "-m", "memorytalk", "mcp")
# Our hook is recognised by the shape of its command, whatever paths are in it, because the installation or its data
# may have moved since the hook was installed.
_OUR_HOOK = re.compile(r" -I -S .*/memorytalk/hook\.py'? --home .* --connected\b")


@dataclass(frozen=True)
class Link:
    """A link is what `connect` installs in an agent's settings. Empty values remove our entries."""

    # The hook is a shell command, or None if no hook is to be installed.
    hook: str | None
    # This has the MCP server's `command`, `args` and `env`.
    server: dict[str, Any]


def is_our_hook(handler: object) -> bool:
    return isinstance(handler, dict) and _OUR_HOOK.search(str(handler.get("command"))) is not None


def is_our_server(server: object) -> bool:
    arguments = server.get("args", server.get("command")) if isinstance(server, dict) else None
    return isinstance(arguments, list) and tuple(arguments[-3:]) == BRIDGE[-3:]
