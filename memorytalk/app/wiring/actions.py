"""Build the use cases that change works, knowledge and projects."""

from memorytalk.app.agent_control.handoff import Handoffs
from memorytalk.app.callers import Callers
from memorytalk.app.delivery.children import ChildMerges
from memorytalk.app.delivery.conflicts import Conflicts
from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.app.delivery.pull_requests import PullRequests
from memorytalk.app.import_5_2.importer import HomeImporter
from memorytalk.app.imports.records import RecordImporter
from memorytalk.app.memories.actions import MemoryActions
from memorytalk.app.memories.instruction_lists import InstructionLists
from memorytalk.app.memories.queries import MemoryQueries
from memorytalk.app.meta_writer import MetaActions, MetaWriter
from memorytalk.app.projects.knowledge import ProjectKnowledge
from memorytalk.app.projects.laptops import Laptops
from memorytalk.app.projects.rename import ProjectRenamer
from memorytalk.app.review.cards import CardEntries
from memorytalk.app.review.instructions import InstructionEntries
from memorytalk.app.review.memories import MemoryEntries
from memorytalk.app.review.proposals import ProposalEntries
from memorytalk.app.review.queue import Queue
from memorytalk.app.wiring.agent_control import AgentParts
from memorytalk.app.works.actions import WorkActions
from memorytalk.app.works.delegation import Delegation
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.app.works.queries import WorkQueries


class ActionParts(AgentParts):
    def _build_delivery(self) -> None:
        """Build the actions that check, merge and publish a work's change."""
        self.delivery = WorkDelivery(
            self.works,
            self.worktrees,
            self._merges,
            self.projects,
            self.runs,
            self.checker,
            self.publisher,
            self.rules,
            self.accounts,
        )
        self.child_merges = ChildMerges(self.works, self.worktrees, self.delivery)
        self.conflicts = Conflicts(self.works, self.worktrees, self._merges, self.worklets)
        self.pull_requests = PullRequests(
            self.works,
            self.worktrees,
            self._merges,
            self.delivery,
            self.checker,
            self.publisher,
            self.metas,
            self.receipts,
            self.projects,
            self.outbound,
        )

    def _build_work_actions(self) -> None:
        """Build the actions that create, change, delegate and hand over a work."""
        self.inboxes = Inboxes(self.inbox, self.works, self.metas, self.router, self.corrections)
        self.work_actions = WorkActions(
            self.works,
            self.dependencies,
            self.inboxes,
            self.conversations,
            self.worklets,
            self.worktrees,
            self.trace,
            self.capture,
            self.hooks,
            self.delivery,
            self._environment,
        )
        self.handoffs = Handoffs(
            self.works, self.worklets, self.worktrees, self.conversations, self.capture, self.memories
        )
        self.delegation = Delegation(
            self.works, self.worklets, self.spawner, self.watcher, self.inboxes, self.work_actions
        )
        self.work_queries = WorkQueries(self.works, self.worktrees, self.settings.home.history_cache)
        self.callers = Callers(self.accounts, self.works, self.worklets)

    def _build_knowledge_actions(self) -> None:
        """Build the actions that write and review memories and metas."""
        self.memory_actions = MemoryActions(
            self.memories,
            self.works,
            self.settings,
            self.metas,
            self.projects,
            self.worklets,
            self.claims,
            self._similar,
        )
        memory_entries = MemoryEntries(self.memories, self.memory_actions, self.metas, self.actions)
        self.review = Queue(
            CardEntries(self.metas),
            ProposalEntries(self.proposals, self.metas, self.inbox),
            memory_entries,
            InstructionEntries(memory_entries, self.memories, self.memory_actions, self.projects),
            self.memories,
            self.metas,
            self.similar_cards,
            self.projects,
            self.conversations,
        )
        self.instruction_lists = InstructionLists(
            self.memories, self.instruction_consent, self.receipts, self.works, self.projects
        )
        self.meta_writer = MetaWriter(self.metas, self.projects, self.similar_cards, self.accounts, self.receipts)
        self.meta_actions = MetaActions(self.metas, self.actions, self.meta_writer)
        self.memory_queries = MemoryQueries(self.memories, self.search, self.instruction_lists)

    def _build_project_actions(self) -> None:
        """Build the actions on projects, and the importers."""
        self.laptops = Laptops(
            self.projects, self.works, self.conversations, self.learner, self._uploads, self.anchors, self.choices
        )
        self.project_renamer = ProjectRenamer(
            self.projects, self.metas, self.memories, self.instruction_consent, self.conversations, self.learner
        )
        self.project_knowledge = ProjectKnowledge(self.metas, self.projects, self.rules)
        self.importer = RecordImporter(self.memories, self.conversations, self.projects, self.metas, self.learner)
        self.home_importer = HomeImporter(
            self._home,
            self.accounts,
            self.metas,
            self.sync,
            self.router,
            self._works_db,
            self.works,
            self.columns,
            self.projects,
            self.trace,
        )
