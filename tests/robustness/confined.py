"""A server that is safe to send anything to: `python -m tests.robustness.confined`.

It lacks the routes that act outside its home, so no path that a fuzzer makes up can lead to one. Should another route
try to start a program or to connect, the interpreter refuses, and notes the attempt in `~/attempts`.
"""

import importlib
import re
import sys
from pathlib import Path

_OUTWARD = re.compile(r"subprocess\.Popen|os\.(exec|posix_spawn|spawn|system)|socket\.(connect|send\w+)")
_LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")

# By router: the paths to take out.
_REMOVED = {
    "agents": "/spawn|/hooks/|/handoff$",
    "delivery": "/notif|/(setup|check|push|pr)$",
    "events": "",  # Harmless, but its stream never ends.
    "hosts": "",
    "imports": "/(transcript|memory-folder|memorytalk|project)$",
    "sources": "/learn$|/projects/",
    "storage": "/(backup|check)$",
    "sync": "/sync$",
    "terminal": "",
    "worklets": "",
    "works": "/(diff|merge)$",
}


def confine():
    """For good: an audit hook cannot be removed, and a fork inherits it."""

    def refuse(event, _arguments):
        if event in _LOOK_UPS or _OUTWARD.fullmatch(event):
            with (Path.home() / "attempts").open("a") as attempts:
                print(event, file=attempts)
            raise PermissionError(f"{event} is not allowed here.")

    sys.addaudithook(refuse)


def serve():
    from memorytalk.server import process as server

    for name, paths in _REMOVED.items():
        routes = importlib.import_module(f"memorytalk.server.http.{name}").routes.routes
        routes[:] = [route for route in routes if not re.search(paths, route.path)]
    confine()
    return server.main("127.0.0.1", "0")


if __name__ == "__main__":
    sys.exit(serve())
