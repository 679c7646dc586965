"""Build the parts that give knowledge to agents, and gather it from projects and conversations."""

from memorytalk.app.projects.sources import Sources
from memorytalk.app.wiring.knowledge import KnowledgeParts
from memorytalk.knowledge.briefing.additions import Additions
from memorytalk.knowledge.briefing.corrections import Corrections
from memorytalk.knowledge.briefing.explanations import Explanations
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.material import BriefMaterial
from memorytalk.knowledge.briefing.query_briefs import QueryBriefs
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.similar_cards import SimilarCards
from memorytalk.knowledge.briefing.start_briefs import StartBriefs
from memorytalk.knowledge.briefing.terminal_notices import TerminalNotices
from memorytalk.knowledge.capture.jobs import Capture
from memorytalk.knowledge.instructions.claims import Claims
from memorytalk.knowledge.instructions.prompts import TypedPrompts
from memorytalk.knowledge.instructions.replacements import Replacements
from memorytalk.knowledge.instructions.similar import SimilarKnowledge
from memorytalk.knowledge.instructions.store import InstructionStore
from memorytalk.knowledge.sources.learner import Learner


class BriefingParts(KnowledgeParts):
    def _build_corrections(self) -> None:
        """Build the parts that record what each agent was given, and tell the agent when that changes."""
        self.receipts = Receipts(self._works_db)
        self._instructions = Instructions(self.memories, self.retriever, self.metas)
        self.corrections = Corrections(
            self._works_db, self.metas, self.receipts, self.inbox, self.passages, self._instructions
        )

    def _build_learner(self) -> None:
        """Build the part that indexes a project's documents, commits and conversations."""
        self.learner = Learner(
            self._source_index,
            self.choices,
            self._sent_sources,
            self.projects,
            self.metas,
            self._trace_db,
            self.chat_indexer,
            self.corrections.texts_in_context,
        )
        self.sources = Sources(self._source_index, self.choices, self.learner, self.passages, self.projects)

    def _build_briefs(self) -> None:
        """Build the parts that choose what an agent is given at its start, at a prompt and for a query."""
        material = BriefMaterial(self.retriever, self.kinds, self.metas, self.works, self.projects, self.passages)
        explanations = Explanations(material, self.retriever)
        self.similar_cards = SimilarCards(material, self.retriever)
        self.start_briefs = StartBriefs(
            material,
            explanations,
            self.retriever,
            self.kinds,
            self.metas,
            self.works,
            self.inbox,
            self.projects,
            self._instructions,
            self.settings.recall_tokens,
        )
        self.additions = Additions(material, self.retriever, self.kinds, self.metas, self.passages, self._instructions)
        self.query_briefs = QueryBriefs(
            material,
            self.additions,
            explanations,
            self.retriever,
            self.kinds,
            self.metas,
            self.passages,
            self.settings.recall_tokens,
        )

    def _build_capture(self) -> None:
        """Build the parts that find instructions and memories in conversations."""
        typed = TypedPrompts(self.conversations, self.trace.senders)
        self._terminal_notices = TerminalNotices(self.accounts)
        self.instruction_store = InstructionStore(
            self.memories, self.instruction_consent, typed, self.receipts, self._terminal_notices
        )
        self.replacements = Replacements(self.memories, self.metas, self.actions)
        self.claims = Claims(self.memories, typed, self.instruction_store, self.replacements, self.receipts)
        self._similar = SimilarKnowledge(
            self.memories, self._instructions, self.retriever, self.similar_cards, self.metas
        )
        self.capture = Capture(
            self.settings,
            self.conversations,
            self.memories,
            self.works,
            self.metas,
            self.search,
            self.projects,
            self.instruction_store,
        )
