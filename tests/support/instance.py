"""One throwaway installation: its own HOME, home, tmux socket and port."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from memorytalk import Client
from memorytalk.base.server_start.last_start import prevent_restart, remember_start
from memorytalk.base.server_start.revival import revive
from memorytalk.base.settings import Settings
from memorytalk.cli.server_control import await_answer
from tests.support import wait_until
from tests.support.forked_server import fork_server
from tests.support.tmux import ask_tmux


class Instance:
    def __init__(self, root, **variables):
        self.root = Path(root).resolve()
        self.home = self.root / ".memory.talk"
        self.bin = self.root / "bin"
        self.bin.mkdir(parents=True)
        # Only the system's folders, so that no agent that the developer has installed can be started.
        folders = [self.bin, Path(sys.executable).parent, "/usr/bin", "/bin"]
        for program in ("tmux", "git", "jq"):
            if found := next((p for d in os.get_exec_path() if (p := Path(d, program)).is_file()), None):
                (self.bin / program).symlink_to(found)
        self.env = {
            "HOME": str(self.root),
            "PATH": os.pathsep.join(map(str, folders)),
            "LANG": "C.UTF-8",
            "MEMORY_TALK_HOME": str(self.home),
            "MEMORY_TALK_EMBEDDINGS": "off",
            **variables,
        }

    @property
    def settings(self):
        return Settings(self.env)

    @property
    def url(self):
        return self.settings.home.server().url

    @contextmanager
    def workbench(self):
        """The core in this process, with no server and no background work."""
        from memorytalk.app.wiring import Workbench  # Each live agent's test imports this module anew.

        with self.settings.home.locked(), Workbench(self.settings, "http://127.0.0.1:9") as bench:
            yield bench

    def run(self, *arguments, stdin="", cwd=None, **variables):
        """The CLI, as its own process."""
        command = [sys.executable, "-m", "memorytalk", *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.env | variables,
            cwd=cwd or self.root,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=180,
        )

    def cli(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.cli("--json", *arguments, **options))

    def client(self, **options):
        """As the home's owner, unless given a token."""
        return Client(home=self.home, **options)

    def http(self, token=None):
        """Over TCP, as from another machine."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=60)

    def start(self):
        """Start the server quickly. A test of starting itself runs `server start` through `cli`."""
        if any(name.startswith(("PYTHON", "LC_")) for name in self.env):  # Only a new interpreter reads these.
            self.cli("server", "start", "--port", "0")
            return self
        home = self.settings.home
        output = fork_server(self.env, self.root)
        assert home.in_use(), output
        remember_start(home, self.env)
        await_answer(home)
        return self

    def kill(self):
        """SIGKILL, with no chance to tidy up."""
        os.kill(self.settings.home.server().pid, signal.SIGKILL)
        wait_until(lambda: not self.settings.home.in_use(), "the server to die")

    def tmux(self, *arguments):
        socket = self.settings.tmux_socket
        if "/" not in socket:  # This is where tmux puts a named socket.
            socket = f"{self.env.get('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}/{socket}"
        return ask_tmux(socket, *arguments)

    def program(self, name, script):
        """Put a shell script on the server's PATH."""
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def close(self):
        # No hook may start the server again, and a start that one has begun must be over before the kill.
        prevent_restart(self.settings.home, "stopped")
        revive(self.settings.home, 120)
        if self.settings.home.in_use():
            with suppress(ProcessLookupError):
                self.kill()
        self.tmux("kill-server")
        for name in ("server", "tmux"):
            self.settings.home.socket(name).unlink(missing_ok=True)
