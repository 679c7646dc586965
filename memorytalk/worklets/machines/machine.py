"""Describe a machine on which worklets run, which is either the server's own or a host.

A *worklet* is an agent or a shell, and a *host* is another machine that the server reaches over SSH.
"""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memorytalk.base.environment import inherited, is_withheld
from memorytalk.base.files import write_atomically
from memorytalk.base.on_host.system import HERE, System
from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import Settings
from memorytalk.base.shipped import PACKAGE
from memorytalk.worklets.machines.tmux import Tmux


@dataclass(frozen=True, kw_only=True)
class Machine:
    """A machine holds the tools, paths and environment for starting programs. All its paths are on that machine."""

    # Error messages call the machine by this name.
    title: str
    system: System
    tmux: Tmux
    # memory.talk stores its files on the machine in this folder.
    home: Path
    # A worklet whose URI has no path starts in this directory.
    workspace: Path
    # This interpreter runs our hook script.
    python: str
    # This folder holds the `memorytalk` package, including the hook script.
    package: Path
    # Agents reach our MCP tools at this URL, or through this command on a host.
    mcp: str | Sequence[str]
    # This is the user's whole environment.
    environment: Mapping[str, str]
    # A worklet starts with this environment.
    worklet_environment: Mapping[str, str]

    def ask_git(self, directory: Path, *arguments: str) -> list[str]:
        """Run git on this machine and return its output lines, or none if it fails or is not installed."""
        program = self.system.which("git", self.environment["PATH"])
        if not program:
            return []
        code, output, _ = self.system.run([program, "-C", str(directory), *arguments])
        return [] if code else output.splitlines()


def this_machine(settings: Settings, server_url: str) -> Machine:
    """Describe the server's own machine, and write a `memory.talk` command for its worklets to run."""
    home, environment = settings.home.path, settings.environment
    # The server may have been started by its full path, from an environment that is not on PATH.
    command = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memorytalk "$@"\n'
    write_atomically(home / "bin/memory.talk", command, mode=0o755, durable=False)
    our_variables = {
        "PATH": os.pathsep.join([environment.get("PATH", os.defpath), str(home / "bin")]),
        "MEMORY_TALK_HOME": str(home),
        "MEMORY_TALK_SERVER": server_url,
    }
    return Machine(
        title=Phrase("noun.server", "the server"),
        system=HERE,
        tmux=Tmux(settings.tmux_socket, home / "worklets", hide=filter(is_withheld, environment)),
        home=home,
        workspace=settings.workspace,
        python=sys.executable,
        package=PACKAGE,
        mcp=f"{server_url}/mcp",
        environment=environment,
        worklet_environment=inherited(environment) | our_variables,
    )
