"""Report where the server stores its data, and how far its background jobs have got."""

import os
from dataclasses import dataclass

from memorytalk import __version__
from memorytalk.app.agent_control.registry import Registry
from memorytalk.app.home.stores import Stores
from memorytalk.base.settings import Settings
from memorytalk.base.values.system import CaptureInfo, IndexInfo, Info, StoreInfo
from memorytalk.knowledge.capture.jobs import Capture
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.exchange import Sync
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.recall.vectors import Vectors
from memorytalk.works.trace.conversations import Conversations


@dataclass(frozen=True)
class ServerStatus:
    url: str
    _settings: Settings
    _stores: Stores
    _metas: Metas
    _sync: Sync
    _embedder: Embedder
    _vectors: Vectors
    _capture: Capture
    _conversations: Conversations
    _registry: Registry

    def info(self) -> Info:
        settings = self._settings
        return Info(
            version=__version__,
            pid=os.getpid(),
            url=self.url,
            home=str(settings.home.path),
            metas=str(self._metas.repository.folder),
            store=StoreInfo(family="fs" if self._stores.kind == "fs" else "db", backend=self._stores.kind),
            works_db=str(self._stores.databases["works"].place),
            worktrace_db=str(self._stores.databases["trace"].place),
            workspace=str(settings.workspace),
            tmux_socket=settings.tmux_socket,
            index=self.index_info(),
            extraction=self._capture.info(),
            sync=self._sync.info(),
            capture=CaptureInfo(
                unread_bytes=self._conversations.unread_bytes(),
                missed_hooks=len(self._registry.missed()),
                unknown_kinds=(unknown := self._conversations.unknown_records()),
                unknown_records={agent: kinds.total() for agent, kinds in unknown.items()},
            ),
        )

    def index_info(self) -> IndexInfo:
        state = self._embedder.state
        pending = self._metas.catalog.pending()
        if state == "ready" and not pending:
            pending = self._vectors.count_pending()
        switched_off = self._settings.text("EMBEDDINGS").lower() == "off"
        return IndexInfo(pending=pending, semantic=state, detail=self._embedder.detail, switched_off=switched_off)
