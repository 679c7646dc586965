"""Starting a program in tmux, with an environment built for it."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.environment import inherited, is_withheld
from memorytalk.errors import BadUri, CommandNotFound
from memorytalk.files import write_atomically
from memorytalk.settings import Settings
from memorytalk.worklets.schemes import Program, Schemes
from memorytalk.worklets.schemes.agent import AgentScheme
from memorytalk.worklets.tmux import Tmux


class Launcher:
    def __init__(self, settings: Settings, server_url: str) -> None:
        home = settings.home.path
        self._folder, self.page_url = home / "worklets", settings.public_url or server_url
        self.tmux = Tmux(settings.tmux_socket, self._folder, hide=filter(is_withheld, settings.environment))
        self.schemes = Schemes({name: AgentScheme(a, settings, server_url) for name, a in known_agents().items()})
        # The server may have been started by its full path, from an environment that is not on PATH.
        command = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memorytalk "$@"\n'
        write_atomically(home / "bin/memory.talk", command, mode=0o755, durable=False)
        self._environment = inherited(settings.environment) | {
            "PATH": os.pathsep.join([settings.environment.get("PATH", os.defpath), str(home / "bin")]),
            "MEMORY_TALK_HOME": str(home),
            "MEMORY_TALK_SERVER": server_url,
        }

    def folder_of(self, worklet: str) -> Path:
        return self._folder / worklet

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
        ]
        command = shlex.join([self.check(program), *program.argv[1:]])
        if program.lingers:  # The trap leaves Ctrl-C to the program alone.
            lines += ["trap : INT QUIT", command, 'set -- "$?"; /bin/sleep 0.2; exit "$1"']
        else:
            lines.append(f"exec {command}")
        script = self._folder / f"{worklet}.sh"
        write_atomically(script, os.fsencode("\n".join(lines) + "\n"), durable=False)
        try:
            self.tmux.start(worklet, script)
        except BaseException:
            script.unlink(missing_ok=True)
            raise
