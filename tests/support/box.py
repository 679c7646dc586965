"""Another machine: a real sshd on loopback, with keys and a home of its own, behind a cable that can be pulled."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from memorytalk.hook import socket_path
from tests.support import ROOT, wait_until
from tests.support.tmux import ask_tmux

_SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


class Cable:
    def __init__(self, far_port):
        self._listener, self._far = socket.create_server(("127.0.0.1", 0)), ("127.0.0.1", far_port)
        self.port, self._ends = self._listener.getsockname()[1], []
        self._is_plugged, self._flowing = True, threading.Event()
        self._flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_plugged = False
        while self._ends:
            with suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def freeze(self):
        """Neither side is told."""
        self._flowing.clear()

    def restore(self):
        self._is_plugged = True
        self._flowing.set()

    def close(self):
        self.cut()
        self._flowing.set()
        with suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self._is_plugged:
                    near.close()
                    continue
                far = socket.create_connection(self._far)
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and self._flowing.wait():
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


class Box:
    """As root, it cannot see the server's home or code, and the server finds nothing at the paths of its home.

    `home` is as the box names it. `disk` is where a test finds the same files.
    """

    def __init__(self, root, instance):
        if not _SSHD:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("sshd is not installed")
        self.root, self.disk = root.resolve(), root.resolve() / "disk"
        self.is_apart = os.geteuid() == 0 and subprocess.run("unshare -m true", shell=True).returncode == 0
        self.home = self.root / "h" if self.is_apart else self.disk
        for folder in (self.home, self.disk / "bin", instance.home):
            folder.mkdir(parents=True, exist_ok=True)
        self._hidden = (instance.home, ROOT / "memorytalk")
        for name in ("host_key", "client_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.root / name], check=True)
        self.export(PATH=f"{self.home}/bin:/usr/bin:/bin:{Path(shutil.which('tmux')).parent}", LANG="C.UTF-8")
        self._start_sshd()
        self.cable = Cable(self._port)
        self.trust("host_key")
        self.config = self.root / "ssh_config"
        self.config.write_text(
            f"HostName 127.0.0.1\nPort {self.cable.port}\nIdentityFile {self.root}/client_key\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nUserKnownHostsFile {self.root}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
            "UpdateHostKeys no\nKexAlgorithms curve25519-sha256\n"
        )
        self.address = {"name": "box", "destination": f"{getpass.getuser()}@127.0.0.1", "config": str(self.config)}

    def trust(self, key):
        known = (self.root / f"{key}.pub").read_text()
        (self.root / "known_hosts").write_text(f"[127.0.0.1]:{self.cable.port} {known}")

    def export(self, **variables):
        """For its login shell."""
        with (self.disk / ".profile").open("a") as profile:
            profile.writelines(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())

    def program(self, name, script):
        (self.disk / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.disk / "bin" / name).chmod(0o755)

    def tmux(self, socket_path, *arguments):
        """As someone who sits at the box."""
        return ask_tmux(socket_path.replace(str(self.home), str(self.disk)), *arguments)

    def close(self):
        self.cable.close()
        for folder in self.disk.glob(".memory.talk-outpost/*"):
            with suppress(FileNotFoundError):
                self.tmux(socket_path(str(self.home / folder.relative_to(self.disk)), "tmux"), "kill-server")
        self._sshd.terminate()
        self._sshd.wait()

    def _start_sshd(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        (self.root / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self._port}\nHostKey {self.root}/host_key\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {self.root}/client_key.pub\nAuthenticationMethods publickey\nPermitUserRC no\n"
            f"DisableForwarding yes\nSetEnv HOME={self.home} SHELL=/bin/sh\n"
            f'ForceCommand . {self.home}/.profile; cd; exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"\n'
        )
        command = [_SSHD, "-D", "-f", self.root / "sshd_config", "-E", self.root / "sshd.log"]
        if self.is_apart:
            mounts = [f"mount -t tmpfs none {shlex.quote(str(folder))}" for folder in (*self._hidden, "/run")]
            script = [*mounts, f"mount --bind {self.disk} {self.home}", "mkdir -m 755 /run/sshd", 'exec "$@"']
            command = ["unshare", "-m", "sh", "-ec", "\n".join(script), "sh", *command]
        elif os.geteuid() == 0:
            Path("/run/sshd").mkdir(0o755, exist_ok=True)  # As root, sshd does not start without it.
        self._sshd = subprocess.Popen(command, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
        log = self.root / "sshd.log"
        wait_until(lambda: log.exists() and "Server listening" in log.read_text(), log.read_text)
