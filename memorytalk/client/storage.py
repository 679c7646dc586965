"""`Client.storage` backs up, restores and checks a home, through its server or, if none runs, in a subprocess.

A home is the folder that holds an installation's data.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeVar

from memorytalk.base.values.backup import Backup, CheckResult
from memorytalk.client.connection import Connection
from memorytalk.client.decoder import decode
from memorytalk.errors import Invalid, PlatformFailure, error_from_code

T = TypeVar("T")
_ANSWER_SECONDS = 24 * 3600  # Each of these operations reads the whole home.
_QUOTED_STDERR_CHARACTERS = 2000


@dataclass(frozen=True)
class StorageClient:
    _api: Connection

    def backup(self, file: str | PathLike[str]) -> Backup:
        """Write a backup archive to `file`, which is on the server's machine."""
        path = _absolute(file) if self._api.is_local else os.fspath(file)
        if self._is_stopped():
            return self._without_server(Backup, "backup", path)
        with self._long_timeout():
            return self._api.send(Backup, "POST", "/storage/backup", file=path)

    def restore(self, file: str | PathLike[str]) -> Backup:
        """Load an archive into this machine's home, and into the databases that this process's settings name."""
        if not self._api.is_local:
            raise Invalid(
                f"A restore fills a home on this machine, but the server is set to {self._api.url}.",
                hint="Leave out --server and MEMORY_TALK_SERVER.",
            )
        return self._without_server(Backup, "restore", _absolute(file))

    def check(self) -> list[CheckResult]:
        if self._is_stopped():
            return self._without_server(list[CheckResult], "check")
        with self._long_timeout():
            return self._api.send(list[CheckResult], "POST", "/storage/check")

    def rebuild_index(self) -> CheckResult:
        if self._is_stopped():
            return self._without_server(CheckResult, "rebuild-index")
        with self._long_timeout():
            return self._api.send(CheckResult, "POST", "/storage/rebuild-index")

    def _is_stopped(self) -> bool:
        return self._api.is_local and not self._api.home.in_use()

    @contextmanager
    def _long_timeout(self) -> Iterator[None]:
        usual_timeout = self._api.timeout
        self._api.timeout = _ANSWER_SECONDS
        try:
            yield
        finally:
            self._api.timeout = usual_timeout

    def _without_server(self, kind: type[T], *arguments: str) -> T:
        """Run an operation directly on the home, in a subprocess, and decode its result as `kind`."""
        import subprocess  # Slow to import, and seldom needed.

        result = subprocess.run(
            [sys.executable, "-P", "-m", "memorytalk.app.backup", *arguments],
            env={**os.environ, "MEMORY_TALK_HOME": str(self._api.home.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        try:
            reply = json.loads(result.stdout)
        except ValueError:
            stderr = result.stderr.decode(errors="replace")[-_QUOTED_STDERR_CHARACTERS:]
            raise PlatformFailure(
                f"The {arguments[0]} ended early, with status {result.returncode}.\n{stderr}".strip(),
                hint="Run it again.",
            ) from None
        if "error" in reply:
            raise error_from_code(**reply["error"])
        data: T = decode(kind, reply["data"])
        return data


def _absolute(file: str | PathLike[str]) -> str:
    return str(Path(file).expanduser().absolute())
