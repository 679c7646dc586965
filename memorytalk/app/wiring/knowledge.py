"""Build the stores of the team's knowledge, and the indexes that search them."""

from memorytalk.app.wiring.works import WorkParts
from memorytalk.knowledge.anchors.watcher import Anchors
from memorytalk.knowledge.approval.authority import Approval
from memorytalk.knowledge.approval.proposals import Proposals
from memorytalk.knowledge.evidence import spawn_action
from memorytalk.knowledge.memories.chats import Chats
from memorytalk.knowledge.memories.consent import InstructionConsent
from memorytalk.knowledge.memories.distiller import Distiller
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.exchange import Sync
from memorytalk.knowledge.precedence import Cards, Precedence
from memorytalk.knowledge.recall import documents, vectors
from memorytalk.knowledge.recall.kinds import Kinds
from memorytalk.knowledge.recall.ranker import Retriever
from memorytalk.knowledge.recall.search import Search
from memorytalk.knowledge.sources.chats import ChatIndexer
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.passages import Passages
from memorytalk.knowledge.sources.removed_code import RemovedCode
from memorytalk.knowledge.sources.sent import SentSources
from memorytalk.knowledge.sources.silence import Silencer
from memorytalk.knowledge.sources.upgrade import carry_over
from memorytalk.knowledge.sources.uploads import Uploads
from memorytalk.knowledge.sources.withdrawals import Withdrawals
from memorytalk.works.trace.retention import Retention


class KnowledgeParts(WorkParts):
    def _build_metas(self) -> None:
        """Build the git store of cards and issues, with its anchors, approval and sync."""
        self.anchors = Anchors(self._works_db, self._storage, self.works, self.projects, self.inbox)
        self.proposals = Proposals(self._works_db, self._storage.repository)
        self.metas = Metas(self._storage, self.anchors, Approval(self._storage, self.projects, self.proposals))
        self.sync = Sync(self.metas, self.settings)
        self.actions = Actions(self.metas, spawn_action(self.works))

    def _build_memories(self) -> None:
        """Build the stores of memories and of saved chats."""
        self.memories = Memories(self._memories_db, self.trace.withheld)
        self.instruction_consent = InstructionConsent(self.memories)
        self.chats = Chats(self._memories_db, self.trace.withheld)
        self.distiller = Distiller(self.settings, self.memories)

    def _build_main_index(self) -> None:
        """Build the index that ranks metas, memories, works and rounds."""
        self.kinds = Kinds(self.metas, self.works, self.projects, self.memories, self.conversations)
        self.documents = documents.Documents(self.index, self.kinds.sources, self.kinds.rounds)
        self.memories.erased.connect(self.documents.purge)
        self.retention = Retention(self.trace, self.documents.remove_rounds_before)
        self.vectors = vectors.Vectors(self.documents.query, self.documents.change, self.embedder)
        self.retriever = Retriever(self.documents, self.vectors, self.embedder, self.memories)

    def _build_search(self) -> None:
        """Build the index of projects' sources, and the search over both indexes."""
        self.choices = Choices(self._works_db)
        self._sent_sources = SentSources(self._works_db)
        self._uploads = Uploads(self._home)
        self._cleanup.callback(self._uploads.close)
        carry_over(self._source_index, self._sent_sources, self.projects)
        self.source_vectors = vectors.Vectors(self._source_index.read, self._source_index.run, self.embedder)
        self.chat_indexer = ChatIndexer(self._source_index, self.chats)
        cards = Cards(self.metas, self.projects)
        self.precedence = Precedence(self.metas, cards, self.memories)
        self.memories.on_withdrawal.append(Withdrawals(self._trace_db, self.choices).mute_exchanges_of)
        silencer = Silencer(self.retriever, cards, self.memories, self.projects)
        self.removed_code = RemovedCode(
            self._source_index, self.source_vectors, self.choices, self.projects, self.settings.home.history_cache
        )
        self.passages = Passages(
            self._source_index,
            self.source_vectors,
            self.chat_indexer,
            self.choices,
            self.projects,
            self.trace.withheld,
            silencer,
            self.removed_code,
        )
        self.search = Search(
            self.retriever,
            self.kinds,
            self.metas,
            self.memories,
            self.accounts,
            self.trace.withheld,
            self.passages.search,
        )
