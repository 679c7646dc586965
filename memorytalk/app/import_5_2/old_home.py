"""Read the data folder (home) of memorytalk 5.2 without changing it.

Its databases and its repository are copied first, since SQLite and git write files even when they only read.
"""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorytalk.base.git import Git
from memorytalk.base.limits import MB
from memorytalk.base.text import printable, shorten, tidy
from memorytalk.errors import Busy, Invalid, NotFound, PlatformFailure

# This lists each file's tables, with the columns that the import reads.
DATABASES = {
    "memory.sqlite": {"users": "name, data"},
    "works.db": {
        "works": "id, parent, goal, status, created_by, created_at, archived_at, manager, next_worklet, next_column",
        "work_columns": "work_id, number, alias, collapsed, position",
        "worklets": "id, work_id, uri, cwd, created_at, last_attached, column_number, position, collapsed",
        "inbox": "seq, work_id, ts, layer, path, subject, sha, by, routed_by",
    },
    "worktrace.db": {
        "spans": "span_id, parent_span_id, work_id, worklet_id, user_id, name, start_time_unix_nano, "
        "end_time_unix_nano, status_code, attributes",
        "points": "seq, span_id, work_id, worklet_id, user_id, event_name, time_unix_nano, body, attributes",
        "rounds": "seq, work_id, worklet_id, timestamp, role, text",
    },
}
_BATCH_ROWS = 500
_BATCH_CHARACTERS = 2 * MB
_COPY_ATTEMPTS = 5
_HINT = "Give the folder that holds 5.2's `metas` and `works.db`, usually ~/.memory.talk."

Row = dict[str, Any]


@dataclass(frozen=True)
class OldHome:
    path: Path
    # This is a bare copy of the home's repository, which the import may change.
    git_dir: Path
    # This has every table in `DATABASES`. The tables of a missing file are empty.
    db: sqlite3.Connection
    missing: list[str]

    def rows(self, query: str, *values: object) -> Iterator[Row]:
        return map(dict, self.db.execute(query, values))

    def batches(self, query: str, *values: object) -> Iterator[list[Row]]:
        """Yield a query's rows in batches that fit in memory, and whose import blocks other writers only briefly."""
        batch, characters = [], 0
        for row in self.rows(query, *values):
            batch.append(row)
            characters += sum(len(value) for value in row.values() if isinstance(value, str))
            if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        if batch:
            yield batch

    def log_name(self, table: str) -> str:
        """Return the name under which the import saves its position in one of this home's append-only tables.

        The name comes from a hash of the table's first row, so it stays the same if the home is moved.
        """
        first = next(self.rows(f"SELECT * FROM {table} ORDER BY seq LIMIT 1"), {})
        return f"5.2 {table} {hashlib.sha256(ascii(list(first.values())).encode()).hexdigest()[:32]}"


def text_of(value: object) -> str:
    """Return a value as text that we can store. 5.2 allows characters that we refuse, and omits some values."""
    return printable(tidy(str(value or "")))


@contextmanager
def opened(path: Path, scratch: Path) -> Iterator[OldHome]:
    """Copy a 5.2 home into `scratch` and yield it. Raise if the folder is no such home, or is damaged."""
    shutil.rmtree(scratch, ignore_errors=True)  # A crash may have left it behind.
    try:
        _require_old_home(path)
        scratch.mkdir(mode=0o700)
        _copy_repository(path / "metas/.git", scratch / "metas.git")
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            missing = [name for name in DATABASES if not (path / name).exists()]
            for name in DATABASES:
                if name in missing:
                    for table, columns in DATABASES[name].items():
                        db.execute(f"CREATE TABLE {table} ({columns})")
                else:
                    _attach(db, path / name, scratch / name)
            yield OldHome(path, scratch / "metas.git", db, missing)
    except OSError as error:
        raise PlatformFailure(
            f"Cannot import {path}: {shorten(printable(str(error)), 300)}.",
            hint="The server must be able to read that folder, and needs room for a copy of it. Then run this again.",
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def damaged(file: Path, cause: object) -> Invalid:
    return Invalid(
        f"{file} is damaged, or is not as 5.2 writes it: {shorten(printable(str(cause)), 300).rstrip('.')}.",
        hint="Nothing was imported. Restore it from a backup" + (", or move it away." if file.is_file() else "."),
    )


def _require_old_home(path: Path) -> None:
    if printable(str(path)) != str(path) or not path.is_absolute():
        raise Invalid(f"{shorten(str(path))!r} is not a plain, absolute path.", hint=_HINT)
    if not path.exists():
        raise NotFound(f"There is no {path} on the server's machine.", hint=_HINT)
    if (path / "home.json").exists():
        raise Invalid(
            f"{path} is a home of this program, not of memorytalk 5.2.", hint="Join two with `memory.talk meta sync`."
        )
    if not (path / "metas/.git").is_dir():
        raise Invalid(f"{path} is not a home of memorytalk 5.2: it has no repository in `metas`.", hint=_HINT)


def _copy_repository(source: Path, copy: Path) -> None:
    """Copy and verify a repository, leaving out its configuration and hooks.

    Refs are copied first, so that each has its objects even if 5.2 is writing meanwhile.
    """
    if not ((source / "refs").is_dir() and (source / "objects").is_dir()):
        raise damaged(source, "it lacks `refs` or `objects`")
    _copy_folder(source / "refs", copy / "refs")
    if (source / "packed-refs").exists():
        shutil.copyfile(source / "packed-refs", copy / "packed-refs")
    _copy_folder(source / "objects", copy / "objects")
    (copy / "HEAD").write_text("ref: refs/heads/stack\n")
    (copy / "config").write_text("[core]\nbare = true\npackedGitLimit = 32m\ndeltaBaseCacheLimit = 16m\n")
    for check in (["fsck", "--no-dangling", "--no-progress"], ["cat-file", "-e", "stack:metas.json"]):
        result = Git.at_git_dir(copy, settings={}).attempt(*check)
        if result.returncode:
            raise damaged(source, (result.stderr or result.stdout).decode(errors="replace"))


def _copy_folder(source: Path, copy: Path) -> None:
    """Copy a folder without its permissions, so that the copy of a read-only one can be changed and removed."""
    copy.mkdir(parents=True)
    for entry in source.iterdir():
        if entry.is_dir():
            _copy_folder(entry, copy / entry.name)
        elif not (entry.name.startswith("tmp_") or entry.suffix == ".lock"):
            shutil.copyfile(entry, copy / entry.name)


def _attach(db: sqlite3.Connection, source: Path, copy: Path) -> None:
    _copy_database(source.resolve(), copy)
    try:
        db.execute(f"ATTACH ? AS old_{copy.stem}", [str(copy)])
        if (verdict := db.execute(f"PRAGMA old_{copy.stem}.quick_check(1)").fetchone()[0]) != "ok":
            raise damaged(source, verdict)
        for table, columns in DATABASES[copy.name].items():
            # This reads no rows, but fails if a table or a column is missing.
            db.execute(f"SELECT {columns} FROM old_{copy.stem}.{table} LIMIT 0")
    except sqlite3.DatabaseError as error:
        raise damaged(source, error) from error


def _copy_database(source: Path, copy: Path) -> None:
    """Copy a database with its write-ahead log, which may have committed rows. Retry if either changes meanwhile.

    SQLite rebuilds the `-shm` file from the log.
    """
    pairs = [(Path(f"{source}{suffix}"), Path(f"{copy}{suffix}")) for suffix in ("", "-wal")]

    def versions() -> list[tuple[int, int]]:
        return [(file.stat().st_mtime_ns, file.stat().st_size) for file, _ in pairs if file.exists()]

    for _ in range(_COPY_ATTEMPTS):
        before = versions()
        for file, target in pairs:
            target.unlink(missing_ok=True)
            if file.exists():
                shutil.copyfile(file, target)
        if versions() == before:
            return
    raise Busy(f"{source} keeps changing.", hint="Stop 5.2's server, then run this again.")
