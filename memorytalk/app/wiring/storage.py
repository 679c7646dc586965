"""Open the stores of a home, which is the folder for all of one installation's data."""

from contextlib import ExitStack

from memorytalk.app.home.copies import notice_move_or_copy
from memorytalk.app.home.stores import open_stores
from memorytalk.base.settings import Settings
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.metas import catalog
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.knowledge.recall import documents, vectors
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.sources.store import SCHEMA as SOURCES_SCHEMA


class StorageParts:
    def _open_storage(self, settings: Settings, url: str, embedder: Embedder | None) -> None:
        """Open the databases, the search indexes and the repository of the metas."""
        self.settings, self.url = settings, url
        self._home, self._cleanup = settings.home.path, ExitStack()
        self.stores = open_stores(self.settings)
        self._works_db = self.stores.databases["works"]
        self._trace_db = self.stores.databases["trace"]
        self._memories_db = self.stores.databases["memories"]
        self.index = Index(self._home / "index.db", catalog.SCHEMA, documents.SCHEMA, vectors.SCHEMA)
        self._source_index = Index(self._home / "sources.db", documents.SCHEMA, vectors.SCHEMA, SOURCES_SCHEMA)
        self.embedder = embedder or Embedder(self.settings)
        for opened in (self.stores, self.index, self._source_index, self.embedder):
            self._cleanup.callback(opened.close)
        self._storage = Storage(self._home, self.index, self.settings.committer)
        notice_move_or_copy(self.settings, self.stores)
