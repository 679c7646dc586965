"""Start and stop the server process. `memory.talk server` runs it as `python -m memorytalk.server`.

A server runs on one home, which is the folder that holds all of an installation's data. `server start` passes
`--detach`, and waits to read on stdout whether the start succeeded. `server daemon` runs in the foreground instead,
under a service manager such as systemd.
"""

import errno
import gc
import json
import os
import signal
import socket
import sqlite3
import sys
from contextlib import closing

from memorytalk import __version__
from memorytalk.base.background import Job, in_background
from memorytalk.base.home import Home, ServerRecord
from memorytalk.base.server_start.last_start import prevent_restart
from memorytalk.base.settings import Settings
from memorytalk.errors import MemoryTalkError, PlatformFailure
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.server import logs
from memorytalk.server.children import end_descendants
from memorytalk.server.logs import log

_OLDEST_SQLITE = (3, 35)  # This version added RETURNING.
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
# A busy thread may hold the GIL for this long while another thread waits. Python's default of 5 ms makes the web
# terminal lag, because echoing one keystroke waits for the GIL several times. Going lower than 0.2 ms costs too much:
# at 0.1 ms, busy threads lose a third of their speed to switching.
_SWITCH_SECONDS = 0.0002


def serve(settings: Settings, host: str, port: int, *, detach: bool) -> None:
    """Lock the home, open its stores, and answer requests until the process is told to stop."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise PlatformFailure(
            f"This Python has SQLite {sqlite3.sqlite_version}, which is too old.",
            hint="Install with a Python that has SQLite 3.35 or later, such as uv's or conda-forge's.",
        )
    home = settings.home
    with home.locked():
        home.claim(settings.store)
        if not detach:
            # Agents' hooks restart a server that has died. Tell them not to, since the service manager does that.
            prevent_restart(home, "managed")
        with closing(_listen(host, port)) as tcp_socket, closing(_listen_for_owner(home)) as owner_socket:
            record = ServerRecord(os.getpid(), host, tcp_socket.getsockname()[1], __version__)
            home.record_server(record)
            log.root.addHandler(log_file := logs.LogFile(home.log))

            # The model loads in its own process while the rest is imported, so it is ready for the first prompt.
            embedder = Embedder(settings)
            in_background("embedding model", embedder.maintain)

            gc.disable()  # Objects made during the start live until the end, so collecting now would waste time.
            # These slow imports come late, so that a locked home or a port in use is reported at once.
            from memorytalk.app.jobs import running_jobs
            from memorytalk.app.wiring import Workbench
            from memorytalk.server.http.app import create_app
            from memorytalk.server.http.web_server import WebServer

            sys.setswitchinterval(_SWITCH_SECONDS)
            with Workbench(settings, record.url, embedder) as bench:
                web = WebServer(create_app(bench, host), settings.trusted_proxies)
                gc.freeze()  # Later collections skip the objects that exist now.
                gc.enable()
                with running_jobs(bench):
                    log.info("Serving %s on %s", home.path, record.url)
                    if detach:
                        _report_start(error=None)
                        log_file.redirect_output()
                    Job("log rotation", log_file.rotate_if_full, every=2).start()
                    web.run([tcp_socket, owner_socket])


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
    """Open the Unix socket on which the account that owns the home can call the server without a token."""
    path = home.socket("server")
    path.unlink(missing_ok=True)
    listener = socket.create_server(str(path), family=socket.AF_UNIX, backlog=1024)
    path.chmod(0o600)
    return listener


def _report_start(error: MemoryTalkError | None) -> None:
    """Print one line of JSON for `server start`, which is reading our stdout. An empty object means success."""
    outcome = {} if error is None else {"code": error.code, "message": error.message, "hint": error.hint}
    print(json.dumps(outcome), flush=True)


def _exit_cleanly(*_: object) -> None:
    """Exit on a stop signal, and ignore later ones so that they cannot interrupt the closing of the stores.

    uvicorn handles the signal while it runs, and raises it again once it has stopped.
    """
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
    sys.exit(0)


def main(host: str, port: str, *flags: str) -> int:
    settings = Settings()
    detach = "--detach" in flags
    logs.start()
    for stop in _STOP_SIGNALS:
        signal.signal(stop, _exit_cleanly)
    try:
        serve(settings, host, int(port), detach=detach)
    except MemoryTalkError as error:
        if detach:
            _report_start(error)
        else:
            print(logs.without_secrets(f"error: {error.message}\nhint: {error.hint}"), file=sys.stderr)
        return 1
    finally:
        end_descendants()
    return 0
