"""This index maps a name or a path to the commits that removed it.

It stores only hashes and commit ids, so no text of the project is copied, and it may be deleted at any time. All the
worktrees of a clone share one file, so a caller must check that an entry's commit is in its own history.
"""

import fcntl
import hashlib
import json
import math
import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.history import removal_diffs

# Increase this when a change to the code would produce different entries for the same commits.
_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS commits (number INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, date INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS removals (hash INTEGER, number INTEGER, PRIMARY KEY (hash, number)) WITHOUT ROWID;
-- All that these commits reach has been read. `boundary` is a hash of where a shallow clone's history ended.
CREATE TABLE IF NOT EXISTS tips (id TEXT, boundary INTEGER, UNIQUE (id, boundary));
"""
_MOST_COMMITS, _MOST_TIPS, _COMMITS_PER_BATCH = 50_000, 20, 1000
_MOST_COMMITS_IN_PROCESS = 50


class RemovalIndex:
    def __init__(self, git: Git, git_folder: Path, cache_folder: Path) -> None:
        """Locate a clone's index. `git_folder` is the clone's common git directory."""
        self._git, self._shallow_file = git, git_folder / "shallow"
        self._file = cache_folder / f"removals-{_VERSION}-{hashlib.sha256(bytes(git_folder)).hexdigest()[:16]}.db"

    def commits_for(self, names: Collection[str]) -> dict[str, list[str]]:
        """Return the commits that took out each of the names or paths, newest first."""
        by_hash = {_hash(name): name for name in names}
        found: defaultdict[str, list[str]] = defaultdict(list)
        sql = """SELECT hash, commits.id FROM json_each(?) CROSS JOIN removals ON hash = value
                 JOIN commits USING (number) ORDER BY date DESC, number DESC"""
        with self._opened() as db:
            for hashed, commit in db.execute(sql, [json.dumps(list(by_hash))]):
                found[by_hash[hashed]].append(commit.hex())
        return dict(found)

    def catch_up(self, tip: str, *, at_most: int | None = None, deadline: float = math.inf) -> bool:
        """Index the commits up to `tip` that are new. See `Removals.catch_up`."""
        boundary = _hash(self._shallow_file.read_text() if self._shallow_file.exists() else "")
        with self._opened() as db:
            indexed_tips = [row[0] for row in db.execute("SELECT id FROM tips WHERE boundary = ?", [boundary])]
        if tip in indexed_tips:
            return True
        # A commit with no parent removes nothing, or is a shallow clone's oldest and cannot be read yet.
        options = ["--min-parents=1", "--no-merges", "--timestamp", "--ignore-missing"]
        options.append(f"--max-count={at_most + 1 if at_most else _MOST_COMMITS}")
        new_commits = self._git.run(
            "rev-list", *options, tip, *(f"^{each}" for each in indexed_tips), "--"
        ).splitlines()
        if at_most and len(new_commits) > at_most:
            return False
        for at in range(0, len(new_commits), _COMMITS_PER_BATCH):
            if time.monotonic() > deadline:
                return False
            self._index_commits(
                {commit: int(date) for date, commit in map(str.split, new_commits[at : at + _COMMITS_PER_BATCH])}
            )
        with self._opened() as db:
            db.execute("INSERT OR IGNORE INTO tips VALUES (?, ?)", [tip, boundary])
            db.execute("DELETE FROM tips WHERE rowid <= (SELECT max(rowid) FROM tips) - ?", [_MOST_TIPS])
        return True

    def _index_commits(self, dates: Mapping[str, int]) -> None:
        # With the lock, callers that catch up at the same time do not index the same commits twice.
        with self._opened() as db, self._file.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            sql = "SELECT 1 FROM commits WHERE id = ?"
            if not (new_commits := [each for each in dates if not db.execute(sql, [bytes.fromhex(each)]).fetchone()]):
                return
            keys_by_commit = self._taken_out(new_commits)
            for commit in reversed(new_commits):
                # An absurd date must still fit SQLite's integer.
                row = [bytes.fromhex(commit), min(dates[commit], 2**62)]
                number = db.execute("INSERT INTO commits VALUES (NULL, ?, ?)", row).lastrowid
                rows = [(_hash(key), number) for key in keys_by_commit.get(commit, ())]
                db.executemany("INSERT OR IGNORE INTO removals VALUES (?, ?)", rows)
            db.commit()

    def _taken_out(self, commits: list[str]) -> dict[str, list[str]]:
        """Return what each commit removed.

        A large batch is parsed in a subprocess, since a busy thread would slow all of a server's hooks.
        """
        if len(commits) <= _MOST_COMMITS_IN_PROCESS:
            return removal_diffs.taken_out(self._git, commits)
        command = [sys.executable, "-P", "-m", removal_diffs.__name__, *commits]
        keys: dict[str, list[str]] = json.loads(subprocess.check_output(command, cwd=self._git.folder))
        return keys

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(mode=0o700, exist_ok=True)
        with closing(sqlite3.connect(self._file, timeout=30)) as db, db:
            db.executescript(_SCHEMA)
            yield db

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:7])
