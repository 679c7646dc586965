"""Starts a real server process without waiting for its imports, which take longer than most tests do.

One process imports the server's code once, and each test's server is forked from that.
"""

import multiprocessing
import os
import socket
import sys
import tempfile
import time

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "memorytalk.server.process",
        "memorytalk.app.jobs",
        "memorytalk.server.http.app",
        "memorytalk.server.http.web_server",
    ]
)


def fork_server(environment, directory):
    """Return what the server printed, once it is ready or has given up."""
    ours, theirs = socket.socketpair()
    with ours, ours.makefile(errors="replace") as output:
        with theirs:
            _FORKS.Process(target=_serve, args=(environment, directory, theirs), daemon=True).start()
        return output.read()


def _serve(environment, directory, output):
    from memorytalk.server.process import main

    os.setsid()
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None
    with output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    sys.exit(main("127.0.0.1", "0", "--detach"))
