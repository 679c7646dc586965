"""Update the index of sources, the texts that a team already has, so that they can be searched and recalled.

They come from each project's repository and conversations, and from the origin files, which are the plain files in the
team's knowledge repository (the metas).
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from memorytalk.base.background import Signal
from memorytalk.base.priority import BulkLock
from memorytalk.base.sources.documents import is_document, read_document
from memorytalk.base.sources.repository import in_batches
from memorytalk.base.sql import Database
from memorytalk.base.text import decode
from memorytalk.base.values.laptops import ReadPosition
from memorytalk.base.values.sources import Source, SourceKind, Step
from memorytalk.knowledge.index import Index, move_cursor
from memorytalk.knowledge.metas.catalog import LATEST
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.sources import conversations, store
from memorytalk.knowledge.sources.analysis import analysed
from memorytalk.knowledge.sources.chats import ChatIndexer
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.repositories import Repositories
from memorytalk.knowledge.sources.sent import SentSources
from memorytalk.knowledge.sources.store import NO_PROJECT
from memorytalk.works.projects import Projects

_MOST_ORIGIN_BYTES = 1_000_000


class Learner:
    """The learner runs the updates of the index, one at a time.

    `told` returns the texts that recall gave to a conversation's agent, so that the agent's repetitions of them are not
    indexed.
    """

    def __init__(
        self,
        index: Index,
        choices: Choices,
        sent: SentSources,
        projects: Projects,
        metas: Metas,
        trace: Database,
        chats: ChatIndexer,
        told: Callable[[str], list[str]],
    ) -> None:
        self._index, self._choices, self._projects, self._metas = index, choices, projects, metas
        self._trace, self._chats, self._told = trace, chats, told
        self._lock = BulkLock()
        self.emptied = index.emptied
        self.learned = Signal()
        self._repositories = Repositories(index, choices, projects, sent, self.learned)

    def follow_repositories(self) -> None:
        for project in self._projects.all():
            if project.git:
                self.learn(project.name)

    def learn(self, project: str) -> None:
        with self._lock:
            self._repositories.follow(project)

    def problem(self, project: str) -> str | None:
        return self._repositories.problem(project)

    def reading(self, project: str) -> ReadPosition:
        """Return how far the project's repository has been indexed, for a laptop that offers to send more."""
        with self._lock:
            return self._repositories.reading(project)

    def receive(self, reading: ReadPosition, steps: Iterable[Step]) -> None:
        """Store and index the sources that a laptop has sent in answer to `reading`."""
        with self._lock:
            self._repositories.receive(reading, steps)

    @contextmanager
    def moving_project(self, old: str, new: str) -> Iterator[None]:
        """Move a project's sources, and learn nothing until the caller has moved the project itself."""
        with self._lock:
            self._repositories.move(old, new)
            yield
        # Merging two projects may have added exclusions, so have the indexing jobs run again.
        self.emptied.fire()

    def follow_origin(self) -> None:
        with self._lock:
            rows = self._metas.catalog.rows(
                f"SELECT objects.path, sha FROM {LATEST} WHERE objects.layer = 'origin' AND alive"
            )
            versions = {path: sha for path, sha in rows if is_document(path)}
            head = self._metas.repository.head

            def read(path: str) -> Source:
                return read_document(
                    NO_PROJECT, path, versions[path], decode((head.read(path) or b"")[:_MOST_ORIGIN_BYTES]) or ""
                )

            self._synchronize(NO_PROJECT, "document", versions, read)
            self._index.run(lambda db: move_cursor(db, NO_PROJECT, str(head.commit)))

    def follow_conversations(self) -> None:
        with self._lock:
            stretches = conversations.stretches(self._trace, self._choices.shared())

            def read(project: str, name: str) -> Source:
                return conversations.read_conversation(self._trace, name, *stretches[project, name], self._told)

            for project in (each.name for each in self._projects.all()):
                is_enabled = self._choices.of(project).enabled
                versions = {
                    name: conversations.version_of(*each)
                    for (its_project, name), each in stretches.items()
                    if is_enabled and its_project == project
                }
                self._synchronize(project, "conversation", versions, partial(read, project))

    def share(self, user: str, *, project: str | None = None, conversation: str | None = None) -> None:
        """Share a user's private conversations with the team, up to their latest messages.

        `project` and `conversation` narrow which conversations are shared.
        """
        stretches = conversations.stretches(self._trace, shared={}, only=conversation)
        for (its_project, _), (stretch, owner) in stretches.items():
            if owner == user and project in (None, its_project):
                self._choices.share(stretch.conversation, user, its_project, stretch.last)

    def start_again(self) -> None:
        """Remove all conversations and chats from the index, so that they are read again.

        Call this after stored messages were reworded or deleted, so that no copy of their old text is left.
        """
        with self._lock, self._chats.lock:
            self._index.run(store.remove_conversations)
            self._index.scrub()
        self.emptied.fire()

    def _synchronize(
        self, project: str, kind: SourceKind, current_versions: Mapping[str, str], read: Callable[[str], Source]
    ) -> None:
        """Make the index match `current_versions`, which is keyed by name. Only new and changed sources are read."""
        indexed_versions = self._index.run(lambda db: store.versions(db, project, kind))
        self._index.run(lambda db: store.remove(db, project, indexed_versions.keys() - current_versions.keys()))
        changed = [name for name, version in current_versions.items() if indexed_versions.get(name) != version]
        for names in in_batches(changed):
            self._index.run(partial(store.save, analyses=analysed(map(read, names))))
        if indexed_versions != current_versions:
            self.learned.fire()
