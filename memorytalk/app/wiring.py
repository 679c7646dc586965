"""Build every part of the product and connect them. `jobs.py` lists what they do in the background."""

from contextlib import ExitStack
from typing import Self

from memorytalk.app.agent_control.driver import Driver
from memorytalk.app.agent_control.handoff import Handoffs
from memorytalk.app.agent_control.history_hooks import HistoryHooks
from memorytalk.app.agent_control.hooks import Hooks
from memorytalk.app.agent_control.host_watcher import HostWatcher
from memorytalk.app.agent_control.registry import Registry
from memorytalk.app.agent_control.spawner import Spawner
from memorytalk.app.agent_control.tool_hooks import ToolHooks
from memorytalk.app.agent_control.wakeups import Wakeups
from memorytalk.app.agent_control.watcher import Watcher
from memorytalk.app.backup.health_checks import StorageChecks
from memorytalk.app.backup.snapshot import Backups
from memorytalk.app.callers import Callers
from memorytalk.app.delivery.children import ChildMerges
from memorytalk.app.delivery.conflicts import Conflicts
from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.app.delivery.pull_requests import PullRequests
from memorytalk.app.events.detectors import Detectors
from memorytalk.app.events.feed import Feed
from memorytalk.app.home.copies import notice_move_or_copy
from memorytalk.app.home.stores import open_stores
from memorytalk.app.import_5_2.importer import HomeImporter
from memorytalk.app.imports.records import RecordImporter
from memorytalk.app.memories.actions import MemoryActions
from memorytalk.app.memories.instruction_lists import InstructionLists
from memorytalk.app.memories.queries import MemoryQueries
from memorytalk.app.meta_writer import MetaActions, MetaWriter
from memorytalk.app.notifications.endpoints import Endpoints
from memorytalk.app.notifications.notices import PendingNotifications
from memorytalk.app.privacy.conversation_upgrade import upgrade_conversations
from memorytalk.app.privacy.erasure import Eraser
from memorytalk.app.privacy.memory_deletion import MemoryDeletion
from memorytalk.app.privacy.outbound import OutboundCheck
from memorytalk.app.privacy.remnants import Remnants
from memorytalk.app.projects.knowledge import ProjectKnowledge
from memorytalk.app.projects.laptops import Laptops
from memorytalk.app.projects.rename import ProjectRenamer
from memorytalk.app.projects.sources import Sources
from memorytalk.app.reports.attention import AttentionList
from memorytalk.app.reports.fallout import Fallouts
from memorytalk.app.reports.own_conversations import OwnConversations
from memorytalk.app.reports.people import People
from memorytalk.app.reports.period import Reports
from memorytalk.app.reports.recall_stats import RecallStats
from memorytalk.app.reports.server_status import ServerStatus
from memorytalk.app.review.cards import CardEntries
from memorytalk.app.review.instructions import InstructionEntries
from memorytalk.app.review.memories import MemoryEntries
from memorytalk.app.review.proposals import ProposalEntries
from memorytalk.app.review.queue import Queue
from memorytalk.app.search.brief_requests import BriefRequests
from memorytalk.app.search.lookup import Lookup
from memorytalk.app.why.cards import Stories
from memorytalk.app.why.citations import Citations
from memorytalk.app.why.clones import Clones
from memorytalk.app.why.code import CodeStories
from memorytalk.app.why.origins import Origins
from memorytalk.app.works.actions import WorkActions
from memorytalk.app.works.delegation import Delegation
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.app.works.queries import WorkQueries
from memorytalk.base.settings import Settings
from memorytalk.knowledge.anchors.watcher import Anchors
from memorytalk.knowledge.approval.authority import Approval
from memorytalk.knowledge.approval.proposals import Proposals
from memorytalk.knowledge.approval.rules import Rules
from memorytalk.knowledge.briefing.additions import Additions
from memorytalk.knowledge.briefing.context_injection import ContextInjector
from memorytalk.knowledge.briefing.corrections import Corrections
from memorytalk.knowledge.briefing.explanations import Explanations
from memorytalk.knowledge.briefing.fetches import Fetches
from memorytalk.knowledge.briefing.history_notes import HistoryNotes
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.material import BriefMaterial
from memorytalk.knowledge.briefing.messages import Messages
from memorytalk.knowledge.briefing.query_briefs import QueryBriefs
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.similar_cards import SimilarCards
from memorytalk.knowledge.briefing.start_briefs import StartBriefs
from memorytalk.knowledge.briefing.terminal_notices import TerminalNotices
from memorytalk.knowledge.capture.jobs import Capture
from memorytalk.knowledge.evidence import spawn_action
from memorytalk.knowledge.inbox_router import InboxRouter
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.instructions.claims import Claims
from memorytalk.knowledge.instructions.prompts import TypedPrompts
from memorytalk.knowledge.instructions.replacements import Replacements
from memorytalk.knowledge.instructions.similar import SimilarKnowledge
from memorytalk.knowledge.instructions.store import InstructionStore
from memorytalk.knowledge.memories.chats import Chats
from memorytalk.knowledge.memories.consent import InstructionConsent
from memorytalk.knowledge.memories.distiller import Distiller
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas import catalog
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.exchange import Sync
from memorytalk.knowledge.precedence import Cards, Precedence
from memorytalk.knowledge.recall import documents, vectors
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.recall.kinds import Kinds
from memorytalk.knowledge.recall.ranker import Retriever
from memorytalk.knowledge.recall.search import Search
from memorytalk.knowledge.sources.chats import ChatIndexer
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.knowledge.sources.passages import Passages
from memorytalk.knowledge.sources.removed_code import RemovedCode
from memorytalk.knowledge.sources.sent import SentSources
from memorytalk.knowledge.sources.silence import Silencer
from memorytalk.knowledge.sources.store import SCHEMA as SOURCES_SCHEMA
from memorytalk.knowledge.sources.upgrade import carry_over
from memorytalk.knowledge.sources.uploads import Uploads
from memorytalk.knowledge.sources.withdrawals import Withdrawals
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.launches import Launches
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.worklets.states import States
from memorytalk.worklets.terminals import Terminals
from memorytalk.worklets.worktrees.checks import Checker
from memorytalk.worklets.worktrees.ownership import OwnCommits
from memorytalk.worklets.worktrees.publisher import Publisher
from memorytalk.worklets.worktrees.runs import Runs
from memorytalk.worklets.worktrees.setup import WorktreeSetup
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.columns import Columns
from memorytalk.works.dependencies import Dependencies
from memorytalk.works.inbox import Inbox
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.edits import EditRounds
from memorytalk.works.trace.retention import Retention
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works


class Workbench:
    """A workbench has one instance of every part of the product, all working on one home (its data folder).

    Open it only while holding the home's lock. Each step of `__init__` uses only parts from the steps before it.
    """

    def __init__(self, settings: Settings, url: str, embedder: Embedder | None = None) -> None:
        self.settings, self.url = settings, url
        self._home, self._cleanup = settings.home.path, ExitStack()
        self._open_storage(embedder)
        self._build_works()
        self._build_worklets()
        self._build_knowledge()
        self._build_search()
        self._build_briefing()
        self._build_capture()
        self._build_agent_control()
        self._build_work_actions()
        self._build_knowledge_actions()
        self._build_projects()
        self._build_reading()
        self._build_reports()
        self._build_maintenance()
        self._build_events()
        self._recover()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self.metas.checkout.refresh_git_index()

    def _open_storage(self, embedder: Embedder | None) -> None:
        """Open the databases, the search indexes and the repository of the metas."""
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

    def _build_works(self) -> None:
        """Build the records of users, projects and works, and the trace."""
        self.accounts = Accounts(self.stores.accounts, self._home)
        self.trace = Trace(self._trace_db, self.settings.trace_days)
        self.projects = Projects(self._works_db)
        self.conversations = Conversations(self.trace, self._home / "worklets", self.projects.containing)
        self.inbox = Inbox(self._works_db)
        self.router = InboxRouter(self._works_db, self._storage.repository, self.inbox)
        self.works = Works(self._works_db, self.inbox, self.trace)
        self.dependencies = Dependencies(self._works_db, self.works)
        self.outbound = OutboundCheck(self.works, self.trace.withheld, self._storage)

    def _build_worklets(self) -> None:
        """Build what runs programs: worktrees, hosts, worklets and their terminals."""
        self.worktrees = Worktrees(
            self._works_db,
            self.works,
            self._home / "worktrees",
            self.settings.home.branch_suffix,
            self.outbound.redacted,
        )
        self.columns = Columns(self._works_db, self.trace)
        self.hosts = Hosts(self._works_db, self.settings, self.url)
        self._environment = self.hosts.local.machine.worklet_environment
        self.runs = Runs(self._works_db, self._environment, self.settings.number("COMMAND_SECONDS", 1800, least=1))
        self.worktree_setup = WorktreeSetup(self.worktrees, self.works, self.projects, self.runs)
        self.checker = Checker(self.worktrees, self.projects, self.worktree_setup, self.runs, self._home / "checks")
        self.publisher = Publisher(self._works_db, self.works, self.worktrees, self.inbox, self._environment)
        launches = Launches(self.hosts, self.accounts.keys, self.worktrees, self.worktree_setup, self.projects)
        self.states = States(self.hosts, self.conversations)
        self._page_url = self.settings.public_url or self.url
        self.worklets = Worklets(
            self._works_db,
            self.works,
            self.columns,
            self.projects,
            self.inbox,
            self.trace,
            launches,
            self.states,
            self._page_url,
        )
        self.terminals = Terminals(self.worklets, self.trace)

    def _build_knowledge(self) -> None:
        """Build the metas and the memories, and the index that ranks them."""
        self.anchors = Anchors(self._works_db, self._storage, self.works, self.projects, self.inbox)
        self.proposals = Proposals(self._works_db, self._storage.repository)
        self.metas = Metas(self._storage, self.anchors, Approval(self._storage, self.projects, self.proposals))
        self.sync = Sync(self.metas, self.settings)
        self.actions = Actions(self.metas, spawn_action(self.works))
        self.memories = Memories(self._memories_db, self.trace.withheld)
        self.instruction_consent = InstructionConsent(self.memories)
        self.chats = Chats(self._memories_db, self.trace.withheld)
        self.distiller = Distiller(self.settings, self.memories)
        self.kinds = Kinds(self.metas, self.works, self.projects, self.memories, self.conversations)
        self.documents = documents.Documents(self.index, self.kinds.sources, self.kinds.rounds)
        self.memories.erased.connect(self.documents.purge)
        self.retention = Retention(self.trace, self.documents.remove_rounds_before)
        self.vectors = vectors.Vectors(self.documents.query, self.documents.change, self.embedder)
        self.retriever = Retriever(self.documents, self.vectors, self.embedder, self.memories)

    def _build_search(self) -> None:
        """Build the index of projects' sources, and the search over everything."""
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

    def _build_briefing(self) -> None:
        """Build what composes briefs, records what was given, and corrects it."""
        self.receipts = Receipts(self._works_db)
        self._instructions = Instructions(self.memories, self.retriever, self.metas)
        self.corrections = Corrections(
            self._works_db, self.metas, self.receipts, self.inbox, self.passages, self._instructions
        )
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
        """Build what finds instructions and memories in conversations."""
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

    def _build_agent_control(self) -> None:
        """Build what answers agents' hooks, watches agents and types into them."""
        messages = Messages(self._works_db, self.inbox)
        self._fetches = Fetches(self.receipts)
        self.rules = Rules(self.metas, self.projects)
        wakeups = Wakeups(self._works_db, messages, self.settings.wake_limit)
        injector = ContextInjector(
            self.accounts,
            self.start_briefs,
            self.additions,
            self.receipts,
            self.works,
            self.router,
            self.corrections,
            messages,
            self.settings.recall_tokens,
        )
        injector.follow(
            self._storage.repository.moved,
            self.anchors.changed,
            self.learner.learned,
            self.inbox.arrived,
            self.memories.changed,
        )
        self.registry = Registry(
            self.settings, self.works, self.worklets, self.projects, self.conversations, self.receipts, self.memories
        )
        tool_hooks = ToolHooks(self.rules, self.metas, self.receipts, self._fetches)
        self._history_notes = HistoryNotes(self.choices, self.receipts)
        history = HistoryHooks(
            self._history_notes, self.receipts, self.projects, self.worktrees, self.settings.home.history_cache
        )
        self._cleanup.callback(history.close)
        self.hooks = Hooks(
            self.registry,
            self.states,
            injector,
            tool_hooks,
            self.receipts,
            wakeups,
            self.claims,
            history,
            self._terminal_notices,
        )
        self.driver = Driver(self.terminals, self.states, wakeups)
        self.watcher = Watcher(self.works, self.worklets, self.conversations, self.registry, self.driver, wakeups)
        self.spawner = Spawner(self._works_db, self.works, self.dependencies, self.worklets, self.worktree_setup)
        self.host_watcher = HostWatcher(self.hosts, self.worklets, self.registry, self.conversations)
        self._cleanup.callback(self.host_watcher.stop)

    def _build_work_actions(self) -> None:
        """Build the actions on a work, from its creation to the merge of its change."""
        self.inboxes = Inboxes(self.inbox, self.works, self.metas, self.router, self.corrections)
        self.delivery = WorkDelivery(
            self.works,
            self.worktrees,
            self.projects,
            self.runs,
            self.checker,
            self.publisher,
            self.rules,
            self.accounts,
        )
        self.child_merges = ChildMerges(self.works, self.worktrees, self.delivery)
        self.conflicts = Conflicts(self.works, self.worktrees, self.worklets)
        self.pull_requests = PullRequests(
            self.works,
            self.worktrees,
            self.delivery,
            self.checker,
            self.publisher,
            self.metas,
            self.receipts,
            self.projects,
            self.outbound,
        )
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

    def _build_projects(self) -> None:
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

    def _build_reading(self) -> None:
        """Build what answers `recall`, `read` and `why`."""
        self.brief_requests = BriefRequests(
            self.inboxes,
            self.start_briefs,
            self.query_briefs,
            self.works,
            self.projects,
            self._fetches,
            self.removed_code,
            self._history_notes,
        )
        self.citations = Citations(self.memories, self.conversations, self.trace, self.metas, self.sources)
        self.lookup = Lookup(
            self.metas,
            self.memories,
            self.chats,
            self.works,
            self.worklets,
            self.worktrees,
            self.accounts,
            self.citations,
            self.sources,
            self.brief_requests,
        )
        self.origins = Origins(
            self.conversations,
            EditRounds(self._trace_db),
            self.receipts,
            self.works,
            OwnCommits(self._works_db),
            self.memories,
            self.sources,
        )
        self.stories = Stories(self.metas, self.citations, self.receipts, self.works)
        self.code_stories = CodeStories(
            Clones(self.projects, self.worktrees),
            self.origins,
            self.sources,
            self.metas,
            self._instructions,
            self.memories,
            self.projects,
            self.works,
        )

    def _build_reports(self) -> None:
        self.people = People(self.accounts, self.works, self.trace, self.metas)
        self.recall_stats = RecallStats(
            self._works_db, self._trace_db, self.metas, self.actions, self.sources, self.projects
        )
        self.own_conversations = own = OwnConversations(self.conversations, self.receipts, self.projects)
        self.fallouts = Fallouts(
            self.metas, self.receipts, self.works, self.worktrees, self.projects, self.conversations, own
        )
        self.reports = Reports(
            self.metas,
            self.works,
            self.conversations,
            self.trace,
            self.recall_stats,
            self.worktrees,
            self.worklets,
            own,
        )
        self.attention = AttentionList(self.inboxes, self.worklets, self.review, self.inbox, self.metas, self.works)
        self.status = ServerStatus(
            self.url,
            self.settings,
            self.stores,
            self.metas,
            self.sync,
            self.embedder,
            self.vectors,
            self.capture,
            self.conversations,
            self.registry,
        )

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
        """Build what reports changes to people: notifications and the event stream."""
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

    def _recover(self) -> None:
        """Upgrade old records, and catch up on what happened while no server was running."""
        upgrade_conversations(self._works_db, self._trace_db, self.index.discard, self.learner.start_again)
        self.works.spans.mend()
        self.registry.replay_missed()
        # This must precede the reading of any transcript, which may have grown after its worklet ended.
        self.worklets.notice_exits()
