"""Deliver news of each commit of the metas, exactly once, to the inbox of the work that manages the changed object.

The metas are the team's knowledge, stored in git. A work is a task in which agents run, and it manages a folder of the
metas if that folder's `manager.json` names it. A cursor records the last commit whose news was delivered.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from memorytalk.base.sql import Database
from memorytalk.base.values.metas import Manager
from memorytalk.knowledge.metas.catalog import ObjectChange, moves_in, object_changes
from memorytalk.knowledge.metas.managers import nearest_manager
from memorytalk.knowledge.metas.paths import MANAGER_FILE, join
from memorytalk.knowledge.metas.repository import LayerCommit, Repository
from memorytalk.knowledge.metas.subjects import subject_phrase
from memorytalk.works.cursors import Cursor
from memorytalk.works.inbox import Inbox, News

# The cursor has this value instead of a commit id while no news is being delivered.
_MUTED = "muted"


class InboxRouter:
    def __init__(self, db: Database, repository: Repository, inbox: Inbox) -> None:
        self._db, self._repository, self._inbox = db, repository, inbox
        self._cursor = Cursor(db, "routing")
        if self._cursor.position() == _MUTED:  # The server crashed while muted.
            self._cursor.move(repository.head.commit)

    def catch_up(self) -> None:
        if self._cursor.position() == str(self._repository.head.commit):
            return
        with self._db.write():
            if self._cursor.position() == _MUTED:
                return
            head = self._repository.head.commit
            for stack in self._repository.since(self._cursor.position(), head):
                self._route(self._repository.describe(stack))
            self._cursor.move(head)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Deliver no news for the commits made inside this block. Other writers wait until it ends."""
        with self._repository.writer:
            self.catch_up()
            self._cursor.move(_MUTED)
            try:
                yield
            finally:
                self._cursor.move(self._repository.head.commit)

    def _route(self, commit: LayerCommit) -> None:
        changes = object_changes(self._repository, commit)
        managers = {change.address: self._manager(commit, change) for change in changes}
        for new, old in moves_in(changes).items():
            if managers[new].work == managers[old].work:
                del managers[old]  # A work that manages both paths is told of the move once.
        for address, manager in managers.items():
            # A work is not told of a change that it made itself.
            if manager.work is None or manager.work != commit.message.trailers.get("Work"):
                news = News(
                    layer=address.layer,
                    path=address.path,
                    subject=subject_phrase(commit.message.subject),
                    sha=commit.sha,
                    by=commit.author,
                    ts=commit.date,
                    routed_by=routed_by(manager),
                )
                # A person need not be alerted to their own change, but should see what their agent did.
                self._inbox.deliver(manager.work, news, is_own_doing="Agent" not in commit.message.trailers)

    def _manager(self, commit: LayerCommit, change: ObjectChange) -> Manager:
        # A removed object may have taken its own manager.json with it.
        stack_commit = commit.previous if change.kind == "removed" and commit.previous else commit.stack
        return nearest_manager(self._repository.snapshot(stack_commit), change.address.location)


def routed_by(manager: Manager) -> str:
    """Return the path of the `manager.json` that named this manager, for an inbox item's `routed_by` field."""
    return "none" if manager.folder is None else join(manager.folder, MANAGER_FILE)
