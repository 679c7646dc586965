import os
from contextlib import ExitStack
from functools import partial
from typing import Self

from memorytalk import __version__
from memorytalk.background import Chore, return_free_memory
from memorytalk.capture.capturing import Capture
from memorytalk.embedding import Embedder
from memorytalk.index import Index
from memorytalk.memories.chats import Chats
from memorytalk.memories.distilling import Distiller
from memorytalk.memories.store import Memories
from memorytalk.metas import catalog
from memorytalk.metas.actions import Actions
from memorytalk.metas.store import Metas
from memorytalk.metas.sync.syncing import Sync
from memorytalk.models.system import CaptureInfo, IndexInfo, Info, StoreInfo
from memorytalk.moving_in.moving import MovingIn
from memorytalk.recall import documents, vectors
from memorytalk.recall.briefs import Briefs
from memorytalk.recall.ranking import Ranking
from memorytalk.recall.receipts import Receipts
from memorytalk.recall.search import Search
from memorytalk.recall.sources import MemorySource, MetaSource, RoundSource, WorkSource
from memorytalk.recall.standings import Standings
from memorytalk.settings import Settings
from memorytalk.supervision.corrections import Corrections
from memorytalk.supervision.driver import Driver
from memorytalk.supervision.hooks import Hooks
from memorytalk.supervision.informing import Informing
from memorytalk.supervision.outposts import Outposts
from memorytalk.supervision.spawning import Spawner
from memorytalk.supervision.waking import Waking
from memorytalk.supervision.watcher import Watcher
from memorytalk.trace.conversations import Conversations
from memorytalk.trace.retention import Retention
from memorytalk.trace.store import Trace
from memorytalk.users.accounts import Accounts
from memorytalk.workbench.copies import notice_move_or_copy
from memorytalk.workbench.feed import Feed
from memorytalk.workbench.lookouts import Lookouts
from memorytalk.workbench.stores import open_stores
from memorytalk.works.anchors import Anchors
from memorytalk.works.columns import Columns
from memorytalk.works.dependencies import Dependencies
from memorytalk.works.evidence import spawn_action
from memorytalk.works.hosts import Hosts
from memorytalk.works.inbox import Inbox
from memorytalk.works.launching import Launching
from memorytalk.works.projects import Projects
from memorytalk.works.routing import Routing
from memorytalk.works.states import States
from memorytalk.works.terminals import Terminals
from memorytalk.works.tree import Works
from memorytalk.works.worklets import Worklets
from memorytalk.works.worktrees import Worktrees


class Workbench:
    """Open one only while holding its home's lock."""

    def __init__(self, settings: Settings, url: str) -> None:
        self.settings, self.url = settings, url
        self._cleanup = ExitStack()
        home = settings.home.path

        self.stores = open_stores(settings)
        works_db, trace_db, memories_db = (self.stores.databases[name] for name in ("works", "trace", "memories"))
        self.index = Index(home / "index.db", catalog.SCHEMA, documents.SCHEMA, vectors.SCHEMA)
        self.embedder = Embedder(settings)
        for opened in (self.stores, self.index, self.embedder):
            self._cleanup.callback(opened.close)

        self.accounts = Accounts(self.stores.accounts)
        self.trace = Trace(trace_db, settings.trace_days)
        self.conversations = Conversations(self.trace, home / "worklets")
        self.metas = Metas(home, self.index, settings.committer)
        notice_move_or_copy(settings, self.stores)
        self.sync = Sync(self.metas, settings)

        self.inbox = Inbox(works_db)
        self.routing = Routing(works_db, self.metas.repository, self.inbox)
        self.works = Works(works_db, self.inbox, self.trace)
        self.dependencies = Dependencies(works_db, self.works)
        self.worktrees = Worktrees(works_db, self.works, home / "worktrees", settings.home.branch_suffix)
        self.columns = Columns(works_db, self.trace)
        self.projects = Projects(works_db)
        self.hosts = Hosts(works_db, settings, url)
        launching = Launching(self.hosts, self.accounts.keys, self.worktrees)
        self.states = States(self.hosts, self.conversations)
        page_url = settings.public_url or url
        self.worklets = Worklets(
            works_db, self.works, self.columns, self.projects, self.inbox, self.trace, launching, self.states, page_url
        )
        self.terminals = Terminals(self.worklets, self.trace)
        self.actions = Actions(self.metas, spawn_action(self.works))

        self.anchors = Anchors(works_db, self.metas, self.works, self.projects, self.inbox)
        self.standings = Standings(self.metas, self.anchors)

        self.memories = Memories(memories_db, self.trace.withheld)
        self.chats = Chats(memories_db, self.trace.withheld)
        self.distiller = Distiller(settings, self.memories)

        sources: list[documents.Source] = [
            MetaSource(self.metas),
            WorkSource(self.works, self.projects),
            MemorySource(self.memories),
        ]
        self.documents = documents.Documents(self.index, sources, RoundSource(self.conversations))
        self.memories.erased.connect(self.documents.purge)
        self.retention = Retention(self.trace, self.documents.remove_rounds_before)
        self.vectors = vectors.Vectors(self.documents, self.embedder)
        self.ranking = Ranking(self.documents, self.vectors, self.embedder, self.memories)
        self.search = Search(
            self.ranking, self.metas, self.memories, self.accounts, self.standings, self.trace.withheld
        )
        self.briefs = Briefs(
            self.ranking,
            self.metas,
            self.memories,
            self.works,
            self.inbox,
            self.projects,
            self.standings,
            settings.recall_tokens,
        )

        self.capture = Capture(
            settings, self.conversations, self.memories, self.works, self.metas, self.search, self.projects
        )

        self.receipts = Receipts(works_db)
        self.corrections = Corrections(works_db, self.metas, self.standings, self.receipts, self.inbox)
        waking = Waking(works_db, self.inbox, settings.wake_limit)
        informing = Informing(
            self.accounts,
            self.briefs,
            self.receipts,
            self.works,
            self.routing,
            self.corrections,
            settings.recall_tokens,
        )
        self.hooks = Hooks(
            settings, self.works, self.worklets, self.projects, self.conversations, informing, self.receipts, waking
        )
        self.driver = Driver(self.terminals, self.states, waking)
        self.watcher = Watcher(self.works, self.worklets, self.conversations, self.hooks, self.driver, waking)
        self.spawner = Spawner(works_db, self.works, self.dependencies, self.worklets)
        self.outposts = Outposts(self.hosts, self.worklets, self.hooks, self.conversations)
        self._cleanup.callback(self.outposts.stop)

        self.moving_in = MovingIn(
            home,
            self.accounts,
            self.metas,
            self.sync,
            self.routing,
            works_db,
            self.works,
            self.columns,
            self.projects,
            self.trace,
        )

        self.feed = Feed()
        self._lookouts = Lookouts(
            self.stores.databases,
            self.metas.repository,
            self.anchors,
            self.inbox,
            self.works.viewers,
            self.worklets,
            self.accounts,
            self.hosts,
            lambda: (self.index_info(), self.capture.info()),
        )

        self.works.spans.mend()
        self.hooks.replay_missed()
        self.worklets.notice_exits()  # Before any transcript is read: one may have gone on after its worklet ended.

    def start_chores(self) -> None:
        """Readers catch up for themselves; these only spare them the wait, and do what nobody asks for."""
        committed = self.metas.repository.moved
        written = (committed, self.works.changed, self.memories.changed)
        gather, lookouts = self.feed.gather, self._lookouts
        for chore in (
            Chore("routing", self.routing.catch_up, committed, lag=0.1),
            Chore(
                "indexing", self.documents.catch_up, *written, self.trace.changed, self.index.emptied, rest=1, lag=0.1
            ),
            Chore("embedding", self.vectors.catch_up, *written, self.embedder.changed, self.index.emptied, rest=0),
            Chore("merging", self.documents.merge_segments, rest=10, every=5),
            Chore("purging", self.documents.purge, rest=50, every=5),
            Chore("git index", self.metas.checkout.refresh_git_index, committed, rest=30, lag=0.5),
            Chore("sync", self.sync.on_interval, rest=0, every=self.sync.every_seconds or None),
            Chore("repacking", self.metas.repository.repack, every=60),
            Chore("memory", self._release_memory, rest=0, every=5),
            Chore("watching", self.watcher.look, self.states.stirred, every=1),
            Chore("transcripts", self.conversations.read_backlog, self.conversations.fell_behind, rest=0),
            Chore("mending the trace", self.works.spans.mend, self.works.spans.postponed),
            Chore("retention", self.retention.step, self.retention.unfinished, every=600),
            Chore("expiry", self.memories.erase_expired, every=5),
            Chore("embedding model", self.embedder.tend, every=10),
            Chore("anchors", self.anchors.look, committed, lag=0.1, every=2),
            Chore("corrections", self.corrections.catch_up, committed, self.anchors.changed, lag=0.1),
            Chore("notes", self.capture.take_notes, self.trace.changed, every=5),
            Chore("extraction", self.capture.extract, self.trace.changed, rest=0, every=5),
            Chore("spawning", self.spawner.start_ready, self.works.changed, self.hosts.changed),
            Chore("hosts", self.outposts.assign, self.hosts.changed),
            Chore("record changes", partial(gather, *lookouts.records), lookouts.stirred, rest=1, every=1),
            Chore("state changes", partial(gather, lookouts.states), self.states.stirred, rest=1, every=1),
            Chore("index changes", partial(gather, lookouts.index), self.embedder.changed, every=2),
        ):
            chore.start()
            self._cleanup.callback(chore.stop)
        self._cleanup.callback(self.embedder.close)  # First, so that no chore is left waiting for the model.

    def gather_changes(self) -> None:
        """For a new listener: what happened while there was none."""
        self.feed.gather(*self._lookouts.records, self._lookouts.states)

    def _release_memory(self) -> None:
        self.metas.repository.drop_caches()
        self.index.drop_cache()
        self.vectors.release_if_idle()
        return_free_memory()

    def info(self) -> Info:
        settings = self.settings
        return Info(
            version=__version__,
            pid=os.getpid(),
            url=self.url,
            home=str(settings.home.path),
            metas=str(self.metas.repository.folder),
            store=StoreInfo(family="fs" if self.stores.kind == "fs" else "db", backend=self.stores.kind),
            works_db=str(self.stores.databases["works"].place),
            worktrace_db=str(self.stores.databases["trace"].place),
            workspace=str(settings.workspace),
            tmux_socket=settings.tmux_socket,
            index=self.index_info(),
            extraction=self.capture.info(),
            sync=self.sync.info(),
            capture=CaptureInfo(unread_bytes=self.conversations.unread_bytes(), missed_hooks=len(self.hooks.missed())),
        )

    def index_info(self) -> IndexInfo:
        state, pending = self.embedder.state, self.metas.catalog.pending()
        if state == "ready" and not pending:
            pending = self.vectors.count_pending()
        switched_off = self.settings.text("EMBEDDINGS").lower() == "off"
        return IndexInfo(pending=pending, semantic=state, detail=self.embedder.detail, switched_off=switched_off)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self.metas.checkout.refresh_git_index()
