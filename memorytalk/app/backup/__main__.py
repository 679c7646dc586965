"""Back up, restore, check or reindex a home that has no running server.

A home is the folder that contains all of one installation's data.
The client runs `python -m memorytalk.app.backup JOB [FILE]`, and reads the one line of JSON that it prints.
"""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pygit2
import sqlalchemy as sa

from memorytalk.app.backup import health_checks, restore
from memorytalk.app.wiring import Workbench
from memorytalk.base.actor import SYSTEM
from memorytalk.base.home import POSTGRESQL
from memorytalk.base.settings import Settings
from memorytalk.base.values.backup import CheckResult
from memorytalk.errors import HomeInUse, MemoryTalkError, NotFound, PlatformFailure, UnusableHome


def main(job: str, file: str = "") -> int:
    try:
        with _translating_errors():
            reply = {"data": _run(Settings(), job, Path(file))}
    except MemoryTalkError as error:
        reply = {"error": {"code": error.code, "message": error.message, "hint": error.hint}}
    print(json.dumps(reply, default=asdict))
    return int("error" in reply)


def _run(settings: Settings, job: str, file: Path) -> object:
    if job == "restore":
        return restore.restore(settings, file)
    if job == "check":
        return _check(settings)
    with _opened(settings) as bench:
        if job == "backup":
            return bench.backups.create(file, by=SYSTEM)
        return bench.storage_checks.rebuild_index(by=SYSTEM)


def _check(settings: Settings) -> list[CheckResult]:
    try:
        with _translating_errors(), _opened(settings) as bench:
            return bench.storage_checks.check(by=SYSTEM)
    except MemoryTalkError as error:
        return [
            CheckResult("storage", "warning" if isinstance(error, HomeInUse) else "broken", error.message, error.hint)
        ]


@contextmanager
def _opened(settings: Settings) -> Iterator[Workbench]:
    """Lock and open the home, refusing it if a store is missing.

    Opening would recreate a missing store as an empty one. The empty store would then pass the checks, or a backup of
    it would replace a good backup.
    """
    home = settings.home
    if not home.is_claimed:
        home.refuse_unfinished()
        raise NotFound(f"There is no home in {home.path}.", hint="Check MEMORY_TALK_HOME.")
    with home.locked():
        kind = home.claim(settings.store)
        # The users have a SQLite file only if they are stored in SQLite.
        files = [file for store, file in settings.sqlite_files.items() if store != "users" or kind == "sqlite"]
        for path in (home.path / "metas", *([] if kind == POSTGRESQL else files)):
            if not path.exists():
                raise UnusableHome(
                    f"{path} is missing.",
                    hint=f"Use the same settings as the server. If it is lost: {health_checks.RESTORE}",
                )
        with Workbench(settings, url="") as bench:
            yield bench


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError, sa.exc.DatabaseError, pygit2.GitError) as error:
        raise PlatformFailure(
            f"Storage failed: {getattr(error, 'orig', error)}.",
            hint="Check that the disk has room, and try again. If a store is damaged, restore a backup.",
        ) from error


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
