"""Taking each commit of the metas to the inbox of the work that manages it, exactly once."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from memorytalk.metas.catalog import ObjectChange, moves_in, object_changes
from memorytalk.metas.managers import nearest_manager
from memorytalk.metas.paths import MANAGER_FILE, join
from memorytalk.metas.repository import Commit, Repository
from memorytalk.models.metas import Manager
from memorytalk.records import Database
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.tables import cursors

_FOLLOWER = "routing"
_MUTED = "muted"


class Routing:
    def __init__(self, db: Database, repository: Repository, inbox: Inbox) -> None:
        self._db, self._repository, self._inbox = db, repository, inbox
        if self._cursor() == _MUTED:  # A crash came first.
            self._move_cursor(str(repository.head.commit))

    def catch_up(self) -> None:
        if self._cursor() == str(self._repository.head.commit):
            return
        # Items and cursor commit together: a crash between them would lose or repeat items.
        with self._db.write():
            if self._cursor() == _MUTED:
                return
            head = self._repository.head.commit
            for stack in self._repository.since(self._cursor(), head):
                self._route(self._repository.describe(stack))
            self._move_cursor(str(head))

    @contextmanager
    def muted(self) -> Iterator[None]:
        """What this thread commits meanwhile goes to no inbox. Other writers wait."""
        with self._repository.writer:
            self.catch_up()
            self._move_cursor(_MUTED)
            try:
                yield
            finally:
                self._move_cursor(str(self._repository.head.commit))

    def _move_cursor(self, position: str) -> None:
        with self._db.write():
            self._db.execute(cursors.delete().where(cursors.c.follower == _FOLLOWER))
            self._db.execute(cursors.insert().values(follower=_FOLLOWER, position=position))

    def _cursor(self) -> str | None:
        cursor: str | None = self._db.value(sa.select(cursors.c.position).where(cursors.c.follower == _FOLLOWER))
        return cursor

    def _route(self, commit: Commit) -> None:
        changes = object_changes(self._repository, commit)
        managers = {change.address: self._manager(commit, change) for change in changes}
        for new, old in moves_in(changes).items():
            if managers[new].work == managers[old].work:
                del managers[old]  # One piece of news for a work that manages both ends.
        for address, manager in managers.items():
            if manager.work is None or manager.work != commit.message.trailers.get("Work"):
                news = News(
                    layer=address.layer,
                    path=address.path,
                    subject=commit.message.subject,
                    sha=commit.sha,
                    by=commit.author,
                    ts=commit.date,
                    routed_by="none" if manager.folder is None else join(manager.folder, MANAGER_FILE),
                )
                self._inbox.deliver(manager.work, news)

    def _manager(self, commit: Commit, change: ObjectChange) -> Manager:
        # A removed object may have taken its own manager.json with it.
        at = commit.previous if change.kind == "removed" and commit.previous else commit.stack
        return nearest_manager(self._repository.snapshot(at), change.address.location)
