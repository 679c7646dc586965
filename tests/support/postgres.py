"""A real PostgreSQL of the tests' own, which listens only on a Unix socket in its temporary folder."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

PASSWORD = "horse-battery-staple"


def find_programs():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if shutil.which("pg_config"):
        folders.insert(0, subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout.strip())
    if initdb := shutil.which("initdb", path=os.pathsep.join(map(str, [*folders, *os.get_exec_path()]))):
        return Path(initdb).resolve().parent
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")


class Cluster:
    def __init__(self):
        self._programs = find_programs()
        # Not pytest's folder: another user must be able to enter it, and a socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="memorytalk-pg-", dir="/tmp"))
        self._numbers = itertools.count(1)
        self._as_user = {}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self._run("initdb", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync")
        (self.folder / "data/pg_hba.conf").write_text("local all postgres trust\nlocal all all password\n")
        with (self.folder / "data/postgresql.conf").open("a") as file:
            file.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\nfsync = off\n")
        self._start()
        self.sql(f"CREATE ROLE team LOGIN PASSWORD '{PASSWORD}'")
        # Most servers sort by a language's rules, which differ from SQLite's. Not every build can.
        can = self.sql("SELECT 1 FROM pg_collation WHERE collprovider = 'i' AND version() >= 'PostgreSQL 15' LIMIT 1")
        self._locale = "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" if can else ""

    def _start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    @contextmanager
    def down(self):
        self._crash()
        try:
            yield
        finally:
            self._start()

    def _crash(self):
        """With no checkpoint and no goodbye to its clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def sql(self, statement, database="postgres"):
        with psycopg.connect(host=str(self.folder), port=5432, user="postgres", dbname=database, autocommit=True) as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def database(self, options=None):
        """The URL of an empty one, for a role that owns it and has no other rights."""
        name = f"records{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER team TEMPLATE template0 {options or self._locale}")
        yield f"postgresql://team:{PASSWORD}@/{name}?host={self.folder}&port=5432"
        self.sql(f"DROP DATABASE {name} WITH (FORCE)")

    def close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self._crash()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        result = subprocess.run(
            [self._programs / program, *arguments],
            env={"PATH": os.defpath, "PGDATA": str(self.folder / "data"), "LC_ALL": "C"},
            cwd=self.folder,
            capture_output=True,
            text=True,
            **self._as_user,
        )
        assert result.returncode == 0, result.stdout + result.stderr
