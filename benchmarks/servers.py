"""Real servers on throwaway homes, and a quick way to fill them with cards."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
import pygit2

from memorytalk import Client
from memorytalk.app.wiring import Workbench
from memorytalk.base.settings import Settings
from memorytalk.knowledge.metas.repository import STACK

PROGRAM = Path(sys.executable).with_name("memory.talk")


def card_path(number: int) -> str:
    return f"area {number % 20}/topic {number // 20 % 25}/card {number}"


def commit_cards(repository: Path, texts: Sequence[str], *, loose: bool = False) -> None:
    """Make the commits that writing each card would make, by `git fast-import`. `loose` leaves them unpacked."""
    began = int(time.time()) - len(texts)
    stream = []
    for number, text in enumerate(texts):
        head = (
            f"author admin <admin@memory.talk> {began + number} +0000\n"
            f"committer memory.talk <memory.talk@localhost> {began + number} +0000\n"
            f"data <<END\n[card] write {card_path(number)}\nEND\n"
        )
        file = f"M 644 inline {card_path(number)}.card/readme.md\ndata <<END\n{text}\nEND\n"
        for branch, mark, merge in (("layer/card", "mark :1\n", ""), ("stack", "", "merge :1\n")):
            start = "" if number else f"from refs/heads/{branch}^0\n"
            stream.append(f"commit refs/heads/{branch}\n{mark}{head}{start}{merge}{file}")
    git = ["git", "-C", str(repository), "-c", f"fastimport.unpackLimit={10**9 if loose else 0}"]
    subprocess.run([*git, "fast-import", "--quiet", "--depth=10"], input="".join(stream).encode(), check=True)


class Server:
    """The server of the home in `folder/home`. Programs in `folder/bin` come first on its PATH."""

    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder, self.home = folder, folder / "home"
        self.environment = {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "MEMORY_TALK_HOME": str(self.home),
            "MEMORY_TALK_EMBEDDINGS": "off",
            **variables,
        }
        self.client = Client(home=self.home)

    def fill(self, texts: Sequence[str]) -> None:
        """Write cards before the first start. They reach no inbox, and are indexed when the server starts."""
        settings = Settings(self.environment)
        with settings.home.locked():
            settings.home.claim(settings.store)
            with Workbench(settings, "") as bench, bench.router.muted():
                repository = bench.metas.repository
                commit_cards(repository.folder, texts)
                repository.repack()
                repository.head = repository.snapshot(repository.git.references[STACK].peel(pygit2.Commit).id)

    def cli(self, *arguments: str, directory: Path | None = None) -> str:
        command, directory = [str(PROGRAM), *arguments], directory or self.folder
        ran = subprocess.run(command, env=self.environment, cwd=directory, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def install(self, name: str, script: str) -> None:
        """Add a shell script that a worklet can run by its name."""
        (program := self.folder / "bin" / name).parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def start(self) -> None:
        self.cli("server", "start", "--port", "0")

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.start()
            yield
        finally:
            self.cli("server", "stop")
            socket = Settings(self.environment).tmux_socket
            subprocess.run(["tmux", "-S", socket, "kill-server"], capture_output=True, check=False)

    def settle(self) -> None:
        """Wait until everything is indexed, and the server's background work has ended."""
        self.client.search("anything")
        wait_until(lambda: not (index := self.client.info().index).pending and index.semantic != "loading")
        wait_until(lambda: self.share_of_a_core(1) < 0.05)

    def share_of_a_core(self, seconds: float) -> float:
        """Watch the server and its children for a while, including those that come and go."""
        used = partial(_family_total, self.client.info().pid, lambda process: sum(process.cpu_times()[:4]))
        before = used()
        time.sleep(seconds)
        return (used() - before) / seconds

    def megabytes(self) -> float:
        return megabytes_of(self.client.info().pid)


def megabytes_of(pid: int) -> float:
    return _family_total(pid, lambda process: process.memory_info().rss) / 2**20


def _family_total(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    """Add up a measure over a process and all that it has started. Any of them may end meanwhile."""
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        for process in [root := psutil.Process(pid), *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += measure(process)
    return total


def wait_until(condition: Callable[[], object], seconds: float = 1800) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The server was not ready after {seconds} seconds.")
        time.sleep(0.1)


def machine() -> str:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{os.cpu_count()} cores, {system}, load {os.getloadavg()[0]:.1f}"
