"""Builds every part of the product. `jobs.py` lists what they do in the background."""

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
    """Open one only while holding its home's lock."""

    def __init__(self, settings: Settings, url: str, embedder: Embedder | None = None) -> None:
        self.settings, self.url = settings, url
        self._cleanup = ExitStack()
        home = settings.home.path

        self.stores = open_stores(settings)
        works_db, trace_db, memories_db = (self.stores.databases[name] for name in ("works", "trace", "memories"))
        self.index = Index(home / "index.db", catalog.SCHEMA, documents.SCHEMA, vectors.SCHEMA)
        source_index = Index(home / "sources.db", documents.SCHEMA, vectors.SCHEMA, SOURCES_SCHEMA)
        self.embedder = embedder or Embedder(settings)
        for opened in (self.stores, self.index, source_index, self.embedder):
            self._cleanup.callback(opened.close)

        self.accounts = Accounts(self.stores.accounts, home)
        self.trace = Trace(trace_db, settings.trace_days)
        self.projects = Projects(works_db)
        self.conversations = Conversations(self.trace, home / "worklets", self.projects.containing)
        storage = Storage(home, self.index, settings.committer)
        notice_move_or_copy(settings, self.stores)
        self.inbox = Inbox(works_db)
        self.router = InboxRouter(works_db, storage.repository, self.inbox)
        self.works = Works(works_db, self.inbox, self.trace)
        self.dependencies = Dependencies(works_db, self.works)
        self.outbound = OutboundCheck(self.works, self.trace.withheld, storage)
        self.worktrees = Worktrees(
            works_db, self.works, home / "worktrees", settings.home.branch_suffix, self.outbound.redacted
        )
        self.columns = Columns(works_db, self.trace)
        self.hosts = Hosts(works_db, settings, url)
        environment = self.hosts.local.machine.worklet_environment
        self.runs = Runs(works_db, environment, settings.number("COMMAND_SECONDS", 1800, least=1))
        self.worktree_setup = WorktreeSetup(self.worktrees, self.works, self.projects, self.runs)
        self.checker = Checker(self.worktrees, self.projects, self.worktree_setup, self.runs, home / "checks")
        self.publisher = Publisher(works_db, self.works, self.worktrees, self.inbox, environment)
        launches = Launches(self.hosts, self.accounts.keys, self.worktrees, self.worktree_setup, self.projects)
        self.states = States(self.hosts, self.conversations)
        page_url = settings.public_url or url
        self.worklets = Worklets(
            works_db, self.works, self.columns, self.projects, self.inbox, self.trace, launches, self.states, page_url
        )
        self.terminals = Terminals(self.worklets, self.trace)
        self.anchors = Anchors(works_db, storage, self.works, self.projects, self.inbox)
        self.proposals = Proposals(works_db, storage.repository)
        self.metas = Metas(storage, self.anchors, Approval(storage, self.projects, self.proposals))
        self.sync = Sync(self.metas, settings)
        self.actions = Actions(self.metas, spawn_action(self.works))
        self.memories = Memories(memories_db, self.trace.withheld)
        self.instruction_sharing = InstructionConsent(self.memories)
        self.chats = Chats(memories_db, self.trace.withheld)
        self.distiller = Distiller(settings, self.memories)

        self.kinds = Kinds(self.metas, self.works, self.projects, self.memories, self.conversations)
        self.documents = documents.Documents(self.index, self.kinds.sources, self.kinds.rounds)
        self.memories.erased.connect(self.documents.purge)
        self.retention = Retention(self.trace, self.documents.remove_rounds_before)
        self.vectors = vectors.Vectors(self.documents.query, self.documents.change, self.embedder)
        self.retriever = Retriever(self.documents, self.vectors, self.embedder, self.memories)
        self.choices = choices = Choices(works_db)
        sent, uploads = SentSources(works_db), Uploads(home)
        self._cleanup.callback(uploads.close)
        carry_over(source_index, sent, self.projects)
        self.source_vectors = vectors.Vectors(source_index.read, source_index.run, self.embedder)
        self.chat_indexer = ChatIndexer(source_index, self.chats)
        cards = Cards(self.metas, self.projects)
        self.precedence = Precedence(self.metas, cards, self.memories)
        self.memories.on_withdrawal.append(Withdrawals(trace_db, choices).mute_exchanges_of)
        silencer = Silencer(self.retriever, cards, self.memories, self.projects)
        self.removed_code = RemovedCode(
            source_index, self.source_vectors, choices, self.projects, settings.home.history_cache
        )
        self.passages = Passages(
            source_index,
            self.source_vectors,
            self.chat_indexer,
            choices,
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
        self.receipts = Receipts(works_db)
        instructions = Instructions(self.memories, self.retriever, self.metas)
        self.corrections = Corrections(works_db, self.metas, self.receipts, self.inbox, self.passages, instructions)
        self.learner = Learner(
            source_index,
            choices,
            sent,
            self.projects,
            self.metas,
            trace_db,
            self.chat_indexer,
            self.corrections.texts_held,
        )
        self.sources = Sources(source_index, choices, self.learner, self.passages, self.projects)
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
            instructions,
            settings.recall_tokens,
        )
        self.additions = Additions(material, self.retriever, self.kinds, self.metas, self.passages, instructions)
        self.query_briefs = QueryBriefs(
            material,
            self.additions,
            explanations,
            self.retriever,
            self.kinds,
            self.metas,
            self.passages,
            settings.recall_tokens,
        )
        typed = TypedPrompts(self.conversations, self.trace.senders)
        notices = TerminalNotices(self.accounts)
        self.instruction_store = InstructionStore(
            self.memories, self.instruction_sharing, typed, self.receipts, notices
        )
        self.replacements = Replacements(self.memories, self.metas, self.actions)
        self.claims = Claims(self.memories, typed, self.instruction_store, self.replacements, self.receipts)
        similar = SimilarKnowledge(self.memories, instructions, self.retriever, self.similar_cards, self.metas)
        self.capture = Capture(
            settings,
            self.conversations,
            self.memories,
            self.works,
            self.metas,
            self.search,
            self.projects,
            self.instruction_store,
        )

        messages, fetches = Messages(works_db, self.inbox), Fetches(self.receipts)
        self.rules = Rules(self.metas, self.projects)
        wakeups = Wakeups(works_db, messages, settings.wake_limit)
        injector = ContextInjector(
            self.accounts,
            self.start_briefs,
            self.additions,
            self.receipts,
            self.works,
            self.router,
            self.corrections,
            messages,
            settings.recall_tokens,
        )
        injector.follow(
            storage.repository.moved,
            self.anchors.changed,
            self.learner.learned,
            self.inbox.arrived,
            self.memories.changed,
        )
        self.registry = Registry(
            settings, self.works, self.worklets, self.projects, self.conversations, self.receipts, self.memories
        )
        tool_hooks = ToolHooks(self.rules, self.metas, self.receipts, fetches)
        notes = HistoryNotes(choices, self.receipts)
        history = HistoryHooks(notes, self.receipts, self.projects, self.worktrees, settings.home.history_cache)
        self._cleanup.callback(history.close)
        self.hooks = Hooks(
            self.registry, self.states, injector, tool_hooks, self.receipts, wakeups, self.claims, history, notices
        )
        self.driver = Driver(self.terminals, self.states, wakeups)
        self.watcher = Watcher(self.works, self.worklets, self.conversations, self.registry, self.driver, wakeups)
        self.spawner = Spawner(works_db, self.works, self.dependencies, self.worklets, self.worktree_setup)
        self.host_watcher = HostWatcher(self.hosts, self.worklets, self.registry, self.conversations)
        self._cleanup.callback(self.host_watcher.stop)

        self.home_importer = HomeImporter(
            home,
            self.accounts,
            self.metas,
            self.sync,
            self.router,
            works_db,
            self.works,
            self.columns,
            self.projects,
            self.trace,
        )

        self.news = Inboxes(self.inbox, self.works, self.metas, self.router, self.corrections)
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
        self.notices = PendingNotifications(self.works, self.worklets, self.runs, self.metas, self.proposals, page_url)
        self.endpoints = Endpoints(
            home / "notify.json", environment, self.notices.current, self.accounts, self.outbound
        )
        self.work_actions = WorkActions(
            self.works,
            self.dependencies,
            self.news,
            self.conversations,
            self.worklets,
            self.worktrees,
            self.trace,
            self.capture,
            self.hooks,
            self.delivery,
            environment,
        )
        self.brief_requests = BriefRequests(
            self.news,
            self.start_briefs,
            self.query_briefs,
            self.works,
            self.projects,
            fetches,
            self.removed_code,
            notes,
        )
        self.people = People(self.accounts, self.works, self.trace, self.metas)
        self.memory_actions = MemoryActions(
            self.memories, self.works, self.settings, self.metas, self.projects, self.worklets, self.claims, similar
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
            self.memories, self.instruction_sharing, self.receipts, self.works, self.projects
        )
        self.meta_writer = MetaWriter(self.metas, self.projects, self.similar_cards, self.accounts, self.receipts)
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
            Remnants(home, source_index, sent, self.projects, self.metas, trace_db),
        )
        self.importer = RecordImporter(self.memories, self.conversations, self.projects, self.metas, self.learner)
        self.handoffs = Handoffs(
            self.works, self.worklets, self.worktrees, self.conversations, self.capture, self.memories
        )
        self.recall_stats = RecallStats(works_db, trace_db, self.metas, self.actions, self.sources, self.projects)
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
        self.attention = AttentionList(self.news, self.worklets, self.review, self.inbox, self.metas, self.works)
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
            EditRounds(trace_db),
            self.receipts,
            self.works,
            OwnCommits(works_db),
            self.memories,
            self.sources,
        )
        self.stories = Stories(self.metas, self.citations, self.receipts, self.works)
        self.code_stories = CodeStories(
            Clones(self.projects, self.worktrees),
            self.origins,
            self.sources,
            self.metas,
            instructions,
            self.memories,
            self.projects,
            self.works,
        )

        self.laptops = Laptops(
            self.projects, self.works, self.conversations, self.learner, uploads, self.anchors, choices
        )
        self.project_renamer = ProjectRenamer(
            self.projects, self.metas, self.memories, self.instruction_sharing, self.conversations, self.learner
        )
        self.meta_actions = MetaActions(self.metas, self.actions, self.meta_writer)
        self.project_knowledge = ProjectKnowledge(self.metas, self.projects, self.rules)
        self.callers = Callers(self.accounts, self.works, self.worklets)
        self.work_queries = WorkQueries(self.works, self.worktrees, settings.home.history_cache)
        self.memory_queries = MemoryQueries(self.memories, self.search, self.instruction_lists)
        self.delegation = Delegation(
            self.works, self.worklets, self.spawner, self.watcher, self.news, self.work_actions
        )
        self.backups = Backups(settings, self.stores, self.metas, self.worktrees)
        self.storage_checks = StorageChecks(settings, self.stores, self.metas, self.index, self.documents)
        self.status = ServerStatus(
            url,
            settings,
            self.stores,
            self.metas,
            self.sync,
            self.embedder,
            self.vectors,
            self.capture,
            self.conversations,
            self.registry,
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
            lambda: (self.status.index_info(), self.capture.info()),
            [self.learner.learned, self.endpoints.changed],
        )

        upgrade_conversations(works_db, trace_db, self.index.discard, self.learner.start_again)
        self.works.spans.mend()
        self.registry.replay_missed()
        self.worklets.notice_exits()  # Before any transcript is read: one may have gone on after its worklet ended.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self.metas.checkout.refresh_git_index()
