"""Install our code on a host, which is a machine that the server reaches over SSH.

The host's Python runs this file first. It saves the other source files, and starts the process that serves the server's
calls.
"""

import os
import sys
from pathlib import Path


def install(instance: str, sources: "dict[str, str]") -> None:
    if sys.version_info < (3, 8):  # noqa: UP036
        sys.exit("its python3 is older than 3.8")
    home = Path.home() / ".memory.talk-outpost" / instance
    try:
        for folder in (home.parent, home):
            folder.mkdir(mode=0o700, exist_ok=True)
        for name, text in sources.items():
            draft = home / ("draft-" + str(os.getpid()))
            draft.write_bytes(text.encode())
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(home / name)  # Replace atomically, since a hook may be loading the file.
    except OSError as error:
        sys.exit("cannot write to " + str(home) + ": " + str(error.strerror))
    sys.path.insert(0, str(home))
    from memorytalk.base.on_host.endpoint import HostEndpoint

    HostEndpoint(home).run()
