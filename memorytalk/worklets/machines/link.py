"""Open an SSH connection to a host, install our endpoint (`base/on_host`) there, and make calls to it.

A *host* is another machine on which the server runs agents and shells. The *endpoint* is a small Python program that
reads files and runs commands there on the server's behalf.
"""

import re
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from memorytalk.base.environment import inherited, is_withheld
from memorytalk.base.on_host.channel import Channel, Closed
from memorytalk.base.on_host.system import System
from memorytalk.base.phrases import Phrase
from memorytalk.base.shipped import PACKAGE
from memorytalk.base.text import printable, shorten
from memorytalk.errors import CommandNotFound, HostUnreachable, PlatformFailure
from memorytalk.worklets.machines import tunnel
from memorytalk.worklets.machines.machine import Machine
from memorytalk.worklets.machines.ssh import Ssh
from memorytalk.worklets.machines.tmux import Tmux

_FILES_FOR_HOST = (
    "hook.py",
    "base/__init__.py",
    "base/files.py",
    "base/missed_hook.py",
    "base/notice.py",
    "base/on_host/*.py",
    "worklets/schemes/bash.rc",
)
# This command runs the first line of its input as Python. `_installer` builds that line.
_BOOTSTRAP_COMMAND = ["python3", "-I", "-c", "import sys; exec(sys.stdin.buffer.readline())"]
# An agent on the host runs this script as its MCP server. It relays the agent's requests over the link.
_MCP_BRIDGE_SCRIPT = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from memorytalk.base.on_host.bridge import Bridge, through_tunnel; Bridge(through_tunnel).serve()"
)
_GREETING_SECONDS = 40
_ANSWER_SECONDS = 10
_COMMAND_NOT_FOUND_STATUS = 127
_OLDEST_TMUX = (3, 2)


class HostLink:
    """A link is one SSH process. It never reconnects: `RemoteHost` replaces a lost link with a new one."""

    def __init__(self, name: str, ssh: Ssh, server_url: str, environment: Mapping[str, str]) -> None:
        self._name, self._ssh = name, ssh
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                ssh.command(_BOOTSTRAP_COMMAND),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise PlatformFailure(
                Phrase("host.cannot_run_ssh", "Cannot run ssh: {}.", error.strerror), hint="Install OpenSSH's client."
            ) from error
        assert self._process.stdin and self._process.stdout
        self._channel = Channel(
            self._process.stdout, self._process.stdin, lambda _, request: tunnel.post(server_url, *request)
        )
        self._stderr_lines: deque[str] = deque(maxlen=3)
        self._stderr_reader = threading.Thread(target=self._read_stderr, name=f"ssh to {name}", daemon=True)
        self._stderr_reader.start()

    @property
    def is_open(self) -> bool:
        return self._channel.is_open

    def open(self, instance: str, *, is_new: bool) -> Machine:
        """Install the endpoint in the folder that `instance` names, and return the host's `Machine`.

        If a new host has no usable tmux, the folder is removed again.
        """
        threading.Thread(target=self._listen, args=[instance], name=f"link to {self._name}", daemon=True).start()
        facts = self._call("greet", seconds=_GREETING_SECONDS)
        try:
            return self._machine(facts)
        except CommandNotFound:
            if is_new:
                self._call("remove", facts["home"])
            raise

    def close(self) -> None:
        self._channel.close()
        self._process.kill()
        self._process.wait()

    def _listen(self, instance: str) -> None:
        assert self._process.stdin and self._process.stdout
        with self._process.stdout:
            with suppress(OSError):  # ssh has exited, and its stderr says why.
                self._process.stdin.write(_installer(instance))
                self._process.stdin.flush()
            self._channel.listen()

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while line := stream.readline(2000):
                self._stderr_lines.append(line.decode(errors="replace"))

    def _call(self, name: str, *arguments: object, seconds: float = _ANSWER_SECONDS) -> Any:
        try:
            return self._channel.call(name, *arguments, seconds=seconds)
        except Closed:
            raise self._close_as_unreachable() from None
        except OSError as error:
            raise OSError(error.errno, f"{error.strerror}, on host {self._name}") from None

    def _close_as_unreachable(self) -> HostUnreachable:
        # If ssh is exiting, wait briefly for its exit status and the rest of its stderr, which say why.
        if not self.is_open:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout=1)
                self._stderr_reader.join(timeout=1)
        self.close()
        reason = shorten(printable(" ".join(" ".join(self._stderr_lines).split())), 400) or "it stopped answering"
        hint = f"On the server, `ssh {self._ssh.destination}` must work without asking anything."
        if self._process.returncode == _COMMAND_NOT_FOUND_STATUS:
            reason, hint = "it has no python3", "Install Python 3.8 or later there."
        return HostUnreachable(
            Phrase("host.unreachable", "Host {} cannot be reached: {}.", self._name, reason.rstrip(".")), hint=hint
        )

    def _machine(self, facts: Mapping[str, Any]) -> Machine:
        system = cast(System, _RemoteSystem(self._call))
        home = Path(facts["home"])
        environment = facts["environment"]
        tmux = _RemoteTmux(self._ssh, self._find_tmux(system, environment["PATH"]), system, facts)
        return Machine(
            title=f"host {self._name}",
            system=system,
            tmux=tmux,
            home=home,
            workspace=Path(facts["workspace"]),
            python=facts["python"],
            package=home / "memorytalk",
            mcp=[facts["python"], "-I", "-S", "-c", _MCP_BRIDGE_SCRIPT, str(home)],
            environment=environment,
            worklet_environment=inherited(environment) | {"MEMORY_TALK_HOME": str(home)},
        )

    def _find_tmux(self, system: System, search_path: str) -> str:
        hint = "Install tmux 3.2 or later there."
        if (program := system.which("tmux", search_path)) is None:
            raise CommandNotFound(Phrase("host.no_tmux", "Host {} has no tmux.", self._name), hint=hint)
        _, output, _ = system.run([program, "-V"])
        version = re.search(r"tmux (\d+)\.(\d+)", output)
        if version and tuple(map(int, version.groups())) < _OLDEST_TMUX:
            raise CommandNotFound(
                Phrase("host.tmux_too_old", "Host {} has {}, which is too old.", self._name, version[0]), hint=hint
            )
        return program


class _RemoteSystem:
    """This proxy forwards each method call to the `System` on the host."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)


class _RemoteTmux(Tmux):
    def __init__(self, ssh: Ssh, program: str, system: System, facts: Mapping[str, Any]) -> None:
        hidden_variables = filter(is_withheld, facts["environment"])
        folder = Path(facts["home"], "worklets")
        super().__init__(facts["tmux_socket"], folder, hide=hidden_variables, system=system, program=program)
        self._ssh = ssh

    def on_terminal(self, arguments: Sequence[str]) -> list[str]:
        """Run the command over its own SSH connection, so that a flood of terminal output cannot delay hooks."""
        return self._ssh.command(super().on_terminal(arguments), terminal=True)


def _installer(instance: str) -> bytes:
    """Return one line of Python that installs our files on the host and starts the endpoint."""
    files = (file for pattern in _FILES_FOR_HOST for file in PACKAGE.glob(pattern))
    sources = {str(file.relative_to(PACKAGE.parent)): file.read_text(encoding="utf-8") for file in files}
    sources["memorytalk/__init__.py"] = ""
    return f"exec({sources['memorytalk/base/on_host/install.py']!a}); install({instance!a}, {sources!a})\n".encode()
