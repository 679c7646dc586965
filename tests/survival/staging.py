"""Putting a home where a repack or a migration is due, and giving it something to sync with."""

import hashlib
import sqlite3
from contextlib import closing, contextmanager
from itertools import count, islice

import pygit2

from memorytalk.base.sql import Database, SqliteFile, known_versions
from memorytalk.knowledge.metas.store import Write
from tests.support import git


@contextmanager
def repack_due(instance):
    """git estimates how many objects are loose from those whose ids begin with 17, so a few of these are enough."""
    texts = (b"%016d" % number for number in count())
    sampled = (text for text in texts if hashlib.sha1(b"blob 16\0" + text).hexdigest().startswith("17"))
    repository = pygit2.Repository(str(instance.home / "metas"))
    ballast = [str(repository.create_blob(text)) for text in islice(sampled, 40)]
    yield
    for blob in ballast:
        (instance.home / "metas/.git/objects" / blob[:2] / blob[2:]).unlink(missing_ok=True)


def set_back(instance, chance):
    """Each store becomes one of an older format, with as much of its rows as that format holds."""
    for store in ("works", "trace", "memories"):
        file, older = instance.settings.sqlite_files[store], instance.root / "older.db"
        Database(store, SqliteFile(older), version=chance.choice(known_versions(store)[:-1])).close()
        with closing(sqlite3.connect(older)) as db, db:
            db.execute("ATTACH ? AS newer", [str(file)])
            tables = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name NOT IN (?, 'sqlite_sequence')"
            for (table,) in db.execute(tables, [f"{store}_version"]).fetchall():
                columns = ", ".join(f'"{row[1]}"' for row in db.execute(f'PRAGMA main.table_info("{table}")'))
                if db.execute(f'PRAGMA newer.table_info("{table}")').fetchall():  # A later format may have dropped it.
                    db.execute(f'INSERT INTO main."{table}" ({columns}) SELECT {columns} FROM newer."{table}"')
        older.replace(file)


class Neighbour:
    """A second home, which feeds a bare remote."""

    def __init__(self, bench, remote):
        self._bench, self.remote, self.pushed = bench, remote, []
        git(remote.parent, "init", "--bare", remote)

    def push(self, paths):
        metas, owner = self._bench.metas, self._bench.accounts.owner(None)
        for path in paths:
            metas.write(metas.address("card", path), Write(body=path), create=True, by=owner)
        self._bench.sync.run(str(self.remote), by=owner)
        self.pushed += paths
