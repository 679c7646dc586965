"""Read tmux's version for `doctor`, and attach to a tmux session for `work enter`.

Both go through libtmux. It has no timeouts, which rules it out for the server but does no harm here. libtmux is slow to
import, so callers import this module only when they use it.
"""

import os
import shutil

from libtmux import Server
from libtmux.common import get_version_str
from libtmux.exc import LibTmuxException, TmuxCommandNotFound

from memorytalk.base.text import one_line
from memorytalk.errors import PlatformFailure


def installed_version() -> str | None:
    """Return a version such as `3.3a`, or None if tmux is missing or does not run."""
    try:
        # libtmux caches the answer for each program, so the program is named by its path.
        return get_version_str(shutil.which("tmux"))
    except (LibTmuxException, OSError, IndexError):  # libtmux raises IndexError for output that has no version.
        return None


def attach(socket: str, session: str) -> str:
    """Attach this terminal to a tmux session, until the person detaches or it ends. Return tmux's closing message."""
    os.environ.pop("TMUX", None)  # Otherwise tmux refuses to attach from inside another tmux.
    server = Server(socket_path=socket) if "/" in socket else Server(socket_name=socket)
    try:
        # `Server.attach_session` cannot pass -u, without which tmux hides Chinese text in a locale that is not UTF-8.
        result = server.cmd("-u", "attach-session", "-t", f"={session}")
    except TmuxCommandNotFound as error:
        raise PlatformFailure("tmux is not on PATH.", hint="Install it, or add its folder to PATH.") from error
    if result.stderr:
        raise PlatformFailure(
            f"tmux could not attach: {one_line(' '.join(result.stderr))}",
            hint="Check that TERM names this terminal, or use `memory.talk work screen`.",
        )
    return "\n".join(result.stdout)
