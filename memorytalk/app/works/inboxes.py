"""Read and acknowledge a work's inbox, and choose which folders of the metas send it news.

A work is one task. The metas are the team's knowledge in git, and a work that manages a folder of them gets news of
each change there.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.values.metas import Manager
from memorytalk.base.values.works import InboxItem, Managed, ManagedFolder
from memorytalk.knowledge.briefing.corrections import Corrections
from memorytalk.knowledge.inbox_router import InboxRouter
from memorytalk.knowledge.metas import managers
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.inbox import Inbox
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class Inboxes:
    _inbox: Inbox
    _works: Works
    _metas: Metas
    _router: InboxRouter
    _corrections: Corrections

    def read(self, work: str | None, **page: Any) -> list[InboxItem]:
        self.deliver()
        return self._inbox.items(work, **page)

    def acknowledge(self, work: str | None, ids: Collection[int] | None) -> int:
        self.deliver()
        return self._inbox.acknowledge(work, ids)

    def take_unread(self, work: str, *, limit: int) -> tuple[list[InboxItem], int]:
        """Mark the oldest unread items as read. Return them, and the number that are still unread."""
        if not (items := self.read(work, unread=True, limit=limit)):
            return [], 0
        self.acknowledge(work, [item.id for item in items])
        return items, self._inbox.count_unread(work)

    def set_meta_manager(self, path: str, work: str | None, *, reason: str, insist: bool = False, by: Actor) -> Manager:
        work = self._works.running(work).id if work else None
        return managers.set_manager(self._metas, path, work, reason=reason, insist=insist, by=by)

    def managed(self, ref: str | None, *, limit: int, before: int | None) -> Managed:
        """List the folders that a work manages.

        If `ref` is None, list all managed folders, and the unread news that reached no work.
        """
        work = self._works.get(ref).id if ref else None
        folders = [
            ManagedFolder(path=manager.path, work=manager.work, status=self._works.status_of(manager.work) or "unknown")
            for manager in managers.managed_folders(self._metas)
            if manager.work and work in (None, manager.work)
        ]
        # Without `before`, the inbox would return the oldest unread items. We want the newest, so the default is an id
        # beyond every real one.
        page_options = {"unread": True, "limit": limit, "before": 2**62 if before is None else before}
        return Managed(folders=folders, unmanaged=[] if work else self.read(None, **page_options))

    def deliver(self) -> None:
        """Bring every inbox up to date with the latest commits and corrections."""
        self._router.catch_up()
        self._corrections.catch_up()
