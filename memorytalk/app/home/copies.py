"""A home that was moved, copied or restored. A copy must touch nothing that its original uses."""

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
    home, db = settings.home, stores.databases["works"]
    if (last := home.last_path) == home.path.resolve():
        return
    if last and Home(last).is_claimed:
        # Records that lie outside the folder are still the original's.
        has_own_records = stores.kind != POSTGRESQL and settings.sqlite_files["works"].is_relative_to(home.path)
        part_from_original(home, db if has_own_records else None)
    elif last:
        for row in db.rows(worktrees.select()):
            if (folder := home.path.resolve() / "worktrees" / row.work).exists():
                Git(folder).attempt("worktree", "repair")
        point_worktrees_at(home, db)
    home.record_path()


def part_from_original(home: Home, db: Database | None) -> None:
    home.record_as_copy()
    pygit2.Repository(home.path / "metas").config[PAUSED] = True
    if db:
        # Our folder on a host holds our tmux socket there.
        for (name,) in db.rows(sa.select(hosts.c.name)):
            db.execute(hosts.update().filter_by(name=name).values(instance=secrets.token_hex(6)))


def point_worktrees_at(home: Home, db: Database, *, branch_suffix: str | None = None) -> None:
    with db.write():
        for row in db.rows(worktrees.select()):
            for column in (worktrees.c.path, worklets.c.cwd, worklets.c.uri, launches.c.uri):
                _replace(db, column, row.path, str(home.path.resolve() / "worktrees" / row.work))
            if branch_suffix is not None:
                branch = f"memory.talk/{row.work}{branch_suffix}"
                for column in (worktrees.c.branch, worktrees.c.base_branch):
                    db.execute(worktrees.update().where(column == row.branch).values({column: branch}))


def _replace(db: Database, column: sa.Column[str], old: str, new: str) -> None:
    """A URI has the path with its spaces and the like escaped."""
    written = quote(new) if column.name == "uri" else new
    for before in {old, quote(old)}:
        holding = column.table.update().where(column.contains(before, autoescape=True))
        db.execute(holding.values({column: sa.func.replace(column, before, written)}))
