"""The server process: `python -m memorytalk.server HOST PORT [--detach]`. `memory.talk server` starts it."""

import errno
import gc
import json
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from logging.handlers import RotatingFileHandler

from memorytalk.errors import MemoryTalkError, PlatformFailure
from memorytalk.home import Home, ServerRecord
from memorytalk.limits import MB
from memorytalk.settings import Settings

log = logging.getLogger("memorytalk")


def serve(settings: Settings, host: str, port: int, on_ready: Callable[[], None]) -> None:
    home = settings.home
    with home.locked():
        home.claim(settings.store)
        with closing(_listen(host, port)) as public, closing(_listen_for_owner(home)) as private:
            record = ServerRecord(os.getpid(), host, public.getsockname()[1])
            home.record_server(record)
            log.root.addHandler(
                _formatted(RotatingFileHandler(home.log, maxBytes=5 * MB, backupCount=3, encoding="utf-8"))
            )

            # Imported late, so that a start that is going to be refused is refused at once.
            from memorytalk.api.app import create_app
            from memorytalk.api.web_server import WebServer
            from memorytalk.workbench.stores import migrate_aside
            from memorytalk.workbench.wiring import Workbench

            migrate_aside(settings)
            gc.freeze()  # What the imports made stays for good, so collections need not look at it.
            with Workbench(settings, record.url) as bench:
                web = WebServer(create_app(bench, host))
                bench.start_chores()
                log.info("Serving %s on %s", home.path, record.url)
                on_ready()
                web.run([public, private])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        cause = (
            "another program, or another home's server, is using it"
            if error.errno == errno.EADDRINUSE
            else error.strerror
        )
        raise PlatformFailure(
            f"Cannot listen on port {port} of {host}: {cause}.", hint="Choose another with --port or --host."
        ) from error


def _listen_for_owner(home: Home) -> socket.socket:
    path = home.socket("server")
    path.unlink(missing_ok=True)
    private = socket.create_server(str(path), family=socket.AF_UNIX, backlog=1024)
    path.chmod(0o600)
    return private


def _formatted(handler: logging.Handler) -> logging.Handler:
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    return handler


def _report(outcome: dict[str, str]) -> None:
    """One line for `server start`, which is waiting on our standard output."""
    print(json.dumps(outcome), flush=True)


def _detach(home: Home) -> None:
    _report({})
    with home.log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())


def main(host: str, port: str, *flags: str) -> int:
    settings, detach = Settings(), "--detach" in flags
    log.root.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    if not detach:
        log.root.addHandler(_formatted(logging.StreamHandler()))
    # uvicorn raises the signal again once it has stopped; this turns that into an orderly exit.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    try:
        serve(settings, host, int(port), lambda: _detach(settings.home) if detach else None)
    except MemoryTalkError as error:
        if detach:
            _report({"code": error.code, "message": error.message, "hint": error.hint})
        else:
            print(f"error: {error.message}\nhint: {error.hint}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
