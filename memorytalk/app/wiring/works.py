"""Build users, projects and works, and the worklets (agents and shells) that run in works."""

from memorytalk.app.privacy.outbound import OutboundCheck
from memorytalk.app.wiring.storage import StorageParts
from memorytalk.knowledge.inbox_router import InboxRouter
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.launches import Launches
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.worklets.states import States
from memorytalk.worklets.terminals import Terminals
from memorytalk.worklets.worktrees.checks import Checker
from memorytalk.worklets.worktrees.merges import WorktreeMerges
from memorytalk.worklets.worktrees.publisher import Publisher
from memorytalk.worklets.worktrees.runs import Runs
from memorytalk.worklets.worktrees.setup import WorktreeSetup
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.columns import Columns
from memorytalk.works.dependencies import Dependencies
from memorytalk.works.inbox import Inbox
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works


class WorkParts(StorageParts):
    def _build_works(self) -> None:
        """Build the records of users, projects and works, and the trace of what happens in them."""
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
        """Build the parts that run programs: worktrees, hosts, worklets and their terminals."""
        self.worktrees = Worktrees(
            self._works_db, self.works, self._home / "worktrees", self.settings.home.branch_suffix
        )
        self._merges = WorktreeMerges(self.works, self.worktrees, self.outbound.redacted)
        self.columns = Columns(self._works_db, self.trace)
        self.hosts = Hosts(self._works_db, self.settings, self.url)
        self._environment = self.hosts.local.machine.worklet_environment
        self.runs = Runs(self._works_db, self._environment, self.settings.number("COMMAND_SECONDS", 1800, least=1))
        self.worktree_setup = WorktreeSetup(self.worktrees, self._merges, self.works, self.projects, self.runs)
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
