"""What ties an agent to one instance, and how to know it again in a settings file."""

import re
import sys
from dataclasses import dataclass
from typing import Any

# -P: a folder named `memorytalk` in the agent's project must not be imported in our place.
BRIDGE = (sys.executable, "-P", "-m", "memorytalk", "mcp")
# By its shape and not its paths, since the install or the home may have moved since it was written.
_OUR_HOOK = re.compile(r" -I -S .*/memorytalk/hook\.py'? --home .* --connected\b")


@dataclass(frozen=True)
class Link:
    # A shell command. None for a server on another machine.
    hook: str | None
    # The MCP server's `command`, `args` and `env`.
    server: dict[str, Any]


def is_our_hook(handler: object) -> bool:
    return isinstance(handler, dict) and _OUR_HOOK.search(str(handler.get("command"))) is not None


def is_our_server(server: object) -> bool:
    arguments = server.get("args", server.get("command")) if isinstance(server, dict) else None
    return isinstance(arguments, list) and tuple(arguments[-3:]) == BRIDGE[-3:]
