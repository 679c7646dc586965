"""Loading the SDK at first use, and only the part that we use."""

import importlib.util
import sys
from collections.abc import Awaitable, Callable
from functools import cache
from threading import Lock
from typing import Any

from starlette.types import Receive, Scope, Send

from memorytalk.mcp.tool import Call

_loading = Lock()


@cache
def load_server() -> Callable[[Call, Scope, Receive, Send], Awaitable[None]]:
    """Slow the first time, so call it on a thread."""
    with _loading:
        # Their `__init__`s import the client, the high-level server and `cryptography`: 13 MB that we never use.
        for package in ("mcp", "mcp.server"):
            _defer_init(package)
        from memorytalk.mcp.server import serve
    return serve


def _defer_init(package: str) -> None:
    """Let a package's modules be imported, and run its `__init__` only if someone asks for a name from it."""
    if package in sys.modules or (spec := importlib.util.find_spec(package)) is None or spec.loader is None:
        return
    module, run_init = importlib.util.module_from_spec(spec), spec.loader.exec_module

    def init_and_get(name: str) -> Any:
        del vars(module)["__getattr__"]
        run_init(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = init_and_get
    sys.modules[package] = module
    parent, _, child = package.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)
