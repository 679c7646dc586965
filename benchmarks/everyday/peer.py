"""PyPI's `memorytalk` 5.2.0, another project, run as a black box on the same cards."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.everyday.homes import GOAL, Recipe, Stock, copy_of
from benchmarks.everyday.interfaces import Http, Request
from benchmarks.servers import commit_cards
from memorytalk.base.git import Git


@dataclass(frozen=True)
class Peer:
    program: Path
    folder: Path
    http: Http

    def run(self, *arguments: str) -> str:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TMUX_TMPDIR": str(self.folder)}
        environment["MEMORY_TALK_SERVER"] = self.http.url
        return subprocess.check_output([self.program, *arguments], env=environment, cwd=self.folder, text=True)

    def cli(self, arguments: Sequence[str]) -> str:
        return self.run("--server", self.http.url, "--token", self.http.token, *arguments)


def prepared_peer(stock: Stock, recipe: Recipe) -> Path:
    """Return the peer's home. Its objects are loose, as its own writes leave them."""

    def make(folder: Path) -> None:
        with _started(stock, folder):
            commit_cards(metas := folder / ".memory.talk/metas", stock.texts(recipe)[0], loose=True)
            Git(metas).run("reset", "--quiet", "--hard")

    return stock.prepared(f"peer/{recipe.name}", make)


@contextmanager
def running_peer(stock: Stock, recipe: Recipe) -> Iterator[Peer]:
    with copy_of(prepared_peer(stock, recipe)) as folder, _started(stock, folder) as peer:
        account = peer.http(Request("/auth/setup", body={"password": os.urandom(12).hex()}))
        peer.http.token = json.loads(account)["data"]["token"]
        peer.http(Request("/works", body={"goal": GOAL}))
        yield peer


@contextmanager
def _started(stock: Stock, folder: Path) -> Iterator[Peer]:
    program = stock.prepared("peer/environment", _install) / "bin/memory.talk"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    peer = Peer(program, folder, Http(f"http://127.0.0.1:{port}", "none"))
    try:
        peer.run("server", "start", "--port", str(port))
        yield peer
    finally:
        peer.run("server", "stop")


def _install(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "memorytalk==5.2.0"], check=True)
