"""Build the parts that maintain a home (the server's data folder), and those that tell people what has changed."""

from memorytalk.app.backup.health_checks import StorageChecks
from memorytalk.app.backup.snapshot import Backups
from memorytalk.app.events.detectors import Detectors
from memorytalk.app.events.feed import Feed
from memorytalk.app.notifications.endpoints import Endpoints
from memorytalk.app.notifications.notices import PendingNotifications
from memorytalk.app.privacy.erasure import Eraser
from memorytalk.app.privacy.memory_deletion import MemoryDeletion
from memorytalk.app.privacy.remnants import Remnants
from memorytalk.app.wiring.queries import QueryParts


class UpkeepParts(QueryParts):
    def _build_maintenance(self) -> None:
        """Build erasure, backups and the checks on storage."""
        self.memory_deletion = MemoryDeletion(
            self.memories, self.conversations, self.trace, self.inbox, self.index, self.learner, self.works
        )
        self.eraser = Eraser(
            self.conversations,
            self.trace,
            self.metas,
            self.stores,
            self.worklets,
            self.memories,
            self.spawner,
            self.index,
            self.learner,
            Remnants(self._home, self._source_index, self._sent_sources, self.projects, self.metas, self._trace_db),
        )
        self.backups = Backups(self.settings, self.stores, self.metas, self.worktrees)
        self.storage_checks = StorageChecks(self.settings, self.stores, self.metas, self.index, self.documents)

    def _build_events(self) -> None:
        """Build the parts that report changes to people: notifications and the page's event stream."""
        self.notices = PendingNotifications(
            self.works, self.worklets, self.runs, self.metas, self.proposals, self._page_url
        )
        self.endpoints = Endpoints(
            self._home / "notify.json", self._environment, self.notices.current, self.accounts, self.outbound
        )
        self.feed = Feed()
        self.detectors = Detectors(
            self.stores.databases,
            self.metas.repository,
            self.anchors,
            self.inbox,
            self.works.viewers,
            self.worklets,
            self.accounts,
            self.hosts,
            index_state=lambda: (self.status.index_info(), self.capture.info()),
            of_system=[self.learner.learned, self.endpoints.changed],
        )
