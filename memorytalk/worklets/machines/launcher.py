"""Plan and start a worklet's program in tmux on one machine, with an environment that is built for it.

A *worklet* is an agent, a shell or a web page. Its *plan* is the command to run or the URL to show.
"""

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.on_host.system import HERE
from memorytalk.base.phrases import Phrase
from memorytalk.errors import BadUri, CommandNotFound
from memorytalk.worklets.machines.machine import Machine
from memorytalk.worklets.schemes import Opening, Page, Program, Schemes
from memorytalk.worklets.schemes.agent import AgentScheme
from memorytalk.worklets.uris import Uri


class Launcher:
    def __init__(self, machine: Machine) -> None:
        self.machine, self._system = machine, machine.system
        self._folder = machine.home / "worklets"
        self._environment = machine.worklet_environment
        self.schemes = Schemes({name: AgentScheme(agent, machine) for name, agent in known_agents().items()})

    def folder_of(self, worklet: str) -> Path:
        return self._folder / worklet

    def installed_agents(self) -> list[str]:
        return [name for name in known_agents() if self._system.which(name, self._environment["PATH"])]

    def plan(self, uri: Uri, worklet: str, resume: str | None = None) -> Program | Page:
        machine = self.machine
        uri = replace(uri, system=machine.system, machine=machine.title)
        opening = Opening(uri, machine.workspace, self.folder_of(worklet), resume, machine.package)
        plan = self.schemes.serving(uri.scheme).open(opening)
        if isinstance(plan, Program):
            self._find_executable(plan)
        return plan

    def remove_files(self, worklet: str) -> None:
        self._system.remove(self.folder_of(worklet))

    def start(self, worklet: str, program: Program, identity: Mapping[str, str]) -> None:
        """Start the program through a temporary script, so that its keys never appear on a command line.

        `identity` has the environment variables that tell the program its work, its user and its key.
        """
        environment = {**self._environment, **program.environment, **identity}
        lines = [
            'rm -f -- "$0"',  # The script deletes itself, because it contains keys.
            *(f"export {name}={shlex.quote(value)}" for name, value in environment.items()),
            f"cd -- {shlex.quote(str(program.cwd))} || exit",
        ]
        command = shlex.join([self._find_executable(program), *program.argv[1:]])
        if program.lingers:  # The trap lets Ctrl-C interrupt the program without ending this shell.
            # The last line saves the exit code, and pauses so that tmux does not lose the program's final output.
            lines += ["trap : INT QUIT", command, 'set -- "$?"; /bin/sleep 0.2; exit "$1"']
        else:
            lines.append(f"exec {command}")
        script = self._folder / f"{worklet}.sh"
        self._system.write(script, os.fsencode("\n".join(lines) + "\n"))
        try:
            self.machine.tmux.start(worklet, script)
        except BaseException:
            self._system.remove(script)
            raise

    def _find_executable(self, program: Program) -> str:
        """Return the program's full path. Raise if it is not installed, or if its directory cannot be entered."""
        name, machine_title = program.argv[0], self.machine.title
        if not self._system.may_enter(program.cwd):
            raise BadUri(
                Phrase(
                    "worklet.directory_forbidden", "On {}, memory.talk may not enter {}.", machine_title, program.cwd
                ),
                hint="Mend the directory's permissions.",
            )
        if executable := self._system.which(name, self._environment["PATH"]):
            return executable
        restart_advice = "from a shell that finds it" if self._system is HERE else "once a login shell there finds it"
        raise CommandNotFound(
            Phrase("worklet.command_not_found", "`{}` is not on {}'s PATH.", name, machine_title),
            hint=f"Install it, and run `memory.talk server restart` {restart_advice}.",
        )
