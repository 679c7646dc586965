"""Build the use cases that answer questions: lookups and reports."""

from memorytalk.app.reports.attention import AttentionList
from memorytalk.app.reports.fallout import Fallouts
from memorytalk.app.reports.own_conversations import OwnConversations
from memorytalk.app.reports.people import People
from memorytalk.app.reports.period import Reports
from memorytalk.app.reports.recall_stats import RecallStats
from memorytalk.app.reports.server_status import ServerStatus
from memorytalk.app.search.brief_requests import BriefRequests
from memorytalk.app.search.lookup import Lookup
from memorytalk.app.why.cards import Stories
from memorytalk.app.why.citations import Citations
from memorytalk.app.why.clones import Clones
from memorytalk.app.why.code import CodeStories
from memorytalk.app.why.origins import Origins
from memorytalk.app.wiring.actions import ActionParts
from memorytalk.worklets.worktrees.ownership import OwnCommits
from memorytalk.works.trace.edits import EditRounds


class QueryParts(ActionParts):
    def _build_lookups(self) -> None:
        """Build the parts that answer `recall`, `read` and `why`."""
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
