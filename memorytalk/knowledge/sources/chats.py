"""Index the chats that other tools have saved, so that a search ranks them with a project's sources."""

import threading
from functools import partial

from memorytalk.base import limits
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.priority import BulkLock
from memorytalk.base.sources.repository import in_batches
from memorytalk.base.values.exchange import Chat
from memorytalk.base.values.sources import Source
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.memories.chats import Chats
from memorytalk.knowledge.sources import store
from memorytalk.knowledge.sources.analysis import analysed
from memorytalk.knowledge.sources.store import NO_PROJECT


class ChatIndexer:
    def __init__(self, index: Index, chats: Chats) -> None:
        self._index, self._chats = index, chats
        # The lock is held from reading a chat until it is indexed, so that an erasure can wait for the indexing to end.
        self.lock = BulkLock()
        self._is_behind = threading.Event()
        self._is_behind.set()
        for signal in (chats.changed, index.emptied):
            signal.connect(self._is_behind.set)
        chats.deleted.connect(self.catch_up)

    def catch_up(self) -> None:
        """Index new and changed chats, and erase deleted ones from the index."""
        with self.lock, if_there_is_room():
            if not self._is_behind.is_set():
                return
            self._is_behind.clear()
            try:
                self._follow()
            except BaseException:
                self._is_behind.set()
                raise

    def _follow(self) -> None:
        current_versions = self._chats.versions()
        indexed_versions = self._index.run(lambda db: store.versions(db, NO_PROJECT, "chat"))
        changed = [name for name, version in current_versions.items() if indexed_versions.get(name) != version]
        for names in in_batches(changed):
            sources = [_source(owner, chat) for owner, chat in self._chats.with_owners(names)]
            self._index.run(partial(store.save, analyses=analysed(sources)))
        if deleted := indexed_versions.keys() - current_versions.keys():
            self._index.run(partial(store.erase_chats, names=deleted))
            # The write-ahead log would otherwise still have the deleted chats' text.
            self._index.scrub()


def _source(owner: str, chat: Chat) -> Source:
    text = "\n".join(message["content"] for message in chat.messages)[: limits.INDEXED_CHARACTERS]
    return Source(
        project=NO_PROJECT,
        kind="chat",
        name=chat.id,
        version=chat.updated_at,
        title=chat.topic,
        text=text,
        standing="said",
        owner=owner,
    )
