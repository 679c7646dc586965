"""Adjust a home that was moved, copied or restored. A copy must not touch anything that its original uses.

A home is the folder that contains all of one installation's data. A host is a machine on which it runs agents over SSH.
"""

import secrets
from urllib.parse import quote

import pygit2
import sqlalchemy as sa

from memorytalk.app.home.stores import Stores
from memorytalk.base.git import Git
from memorytalk.base.home import POSTGRESQL, Home
from memorytalk.base.settings import Settings
from memorytalk.base.sql import Database
from memorytalk.knowledge.metas.sync.exchange import PAUSED
from memorytalk.works.tables import hosts, launches, worklets, worktrees


def notice_move_or_copy(settings: Settings, stores: Stores) -> None:
    """Adjust a home that was last opened at another path.

    A copy is separated from its original. A home that was moved has the paths of its worktrees repaired.
    """
    home = settings.home
    db = stores.databases["works"]
    if (last_path := home.last_path) == home.path.resolve():
        return
    if last_path and Home(last_path).is_claimed:  # There is still a home at the old path, so this one is a copy.
        # A database outside the folder was not copied. It still belongs to the original, and must not be changed.
        has_own_records = stores.kind != POSTGRESQL and settings.sqlite_files["works"].is_relative_to(home.path)
        part_from_original(home, db if has_own_records else None)
    elif last_path:
        # The home was moved, so git's links to its worktrees are out of date.
        for row in db.rows(worktrees.select()):
            if (folder := home.path.resolve() / "worktrees" / row.work).exists():
                Git(folder).attempt("worktree", "repair")
        point_worktrees_at(home, db)
    home.record_path()


def part_from_original(home: Home, db: Database | None) -> None:
    """Mark a home as a copy, pause its sync, and give it its own folder on each host."""
    home.record_as_copy()
    pygit2.Repository(home.path / "metas").config[PAUSED] = True
    if db:
        # `instance` names the home's folder on a host. That folder has its tmux socket, so it must not be shared.
        for (name,) in db.rows(sa.select(hosts.c.name)):
            db.execute(hosts.update().filter_by(name=name).values(instance=secrets.token_hex(6)))


def point_worktrees_at(home: Home, db: Database, *, branch_suffix: str | None = None) -> None:
    """Rewrite the stored paths of worktrees to lie in this home. With `branch_suffix`, rename their branches too."""
    with db.write():
        for row in db.rows(worktrees.select()):
            for column in (worktrees.c.path, worklets.c.cwd, worklets.c.uri, launches.c.uri):
                _replace(db, column, row.path, str(home.path.resolve() / "worktrees" / row.work))
            if branch_suffix is not None:
                branch = f"memory.talk/{row.work}{branch_suffix}"
                for column in (worktrees.c.branch, worktrees.c.base_branch):
                    db.execute(worktrees.update().where(column == row.branch).values({column: branch}))


def _replace(db: Database, column: sa.Column[str], old: str, new: str) -> None:
    """Replace a path in every row of a column, both as it is and percent-encoded as in a URI."""
    replacement = quote(new) if column.name == "uri" else new
    for spelling in {old, quote(old)}:
        update = column.table.update().where(column.contains(spelling, autoescape=True))
        db.execute(update.values({column: sa.func.replace(column, spelling, replacement)}))
