"""Starting a program in tmux, with an environment built for it."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from memorytalk.errors import BadUri, CommandNotFound
from memorytalk.files import write_atomically
from memorytalk.settings import Settings
from memorytalk.worklets.environment import inherited, is_withheld
from memorytalk.worklets.schemes import Program
from memorytalk.worklets.tmux import Tmux


class Launcher:
    def __init__(self, settings: Settings, server_url: str) -> None:
        home = settings.home.path
        self._folder = home / "worklets"
        self.tmux = Tmux(settings.tmux_socket, self._folder, hide=filter(is_withheld, settings.environment))
        # The server may have been started by its full path, from an environment that is not on PATH.
        command = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memorytalk "$@"\n'
        write_atomically(home / "bin/memory.talk", command, mode=0o755, durable=False)
        self._environment = inherited(settings.environment) | {
            "PATH": os.pathsep.join([settings.environment.get("PATH", os.defpath), str(home / "bin")]),
            "MEMORY_TALK_HOME": str(home),
            "MEMORY_TALK_SERVER": server_url,
        }

    def check(self, program: Program) -> str:
        """The program's full path, if it can be started."""
        if not os.access(program.cwd, os.X_OK):
            raise BadUri(f"The server may not enter {program.cwd}.", hint="Mend the directory's permissions.")
        if found := shutil.which(program.argv[0], path=self._environment["PATH"]):
            return str(Path(found).absolute())
        raise CommandNotFound(
            f"`{program.argv[0]}` is not on the server's PATH.",
            hint="Install it, and run `memory.talk server restart` from a shell that finds it.",
        )

    def start(self, worklet: str, program: Program, identity: Mapping[str, str]) -> None:
        environment = {**self._environment, **program.environment, **identity}
        lines = [
            'rm -f -- "$0"',  # It holds keys.
            *(f"export {name}={shlex.quote(value)}" for name, value in environment.items()),
            f"cd -- {shlex.quote(str(program.cwd))} || exit",
            "trap : INT QUIT",  # These keys are for the program alone.
            shlex.join([self.check(program), *program.argv[1:]]),
            # tmux drops what it has not yet read when a pane's process ends, so this shell stays a moment longer.
            'set -- "$?"; /bin/sleep 0.2; exit "$1"',
        ]
        script = self._folder / f"{worklet}.sh"
        write_atomically(script, os.fsencode("\n".join(lines) + "\n"), durable=False)
        try:
            self.tmux.start(worklet, script)
        except BaseException:
            script.unlink(missing_ok=True)
            raise
