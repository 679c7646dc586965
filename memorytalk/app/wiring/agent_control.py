"""Build the parts that talk to running agents."""

from memorytalk.app.agent_control.driver import Driver
from memorytalk.app.agent_control.history_hooks import HistoryHooks
from memorytalk.app.agent_control.hooks import Hooks
from memorytalk.app.agent_control.host_watcher import HostWatcher
from memorytalk.app.agent_control.registry import Registry
from memorytalk.app.agent_control.spawner import Spawner
from memorytalk.app.agent_control.tool_hooks import ToolHooks
from memorytalk.app.agent_control.wakeups import Wakeups
from memorytalk.app.agent_control.watcher import Watcher
from memorytalk.app.wiring.briefing import BriefingParts
from memorytalk.knowledge.approval.rules import Rules
from memorytalk.knowledge.briefing.context_injection import ContextInjector
from memorytalk.knowledge.briefing.fetches import Fetches
from memorytalk.knowledge.briefing.history_notes import HistoryNotes
from memorytalk.knowledge.briefing.messages import Messages


class AgentParts(BriefingParts):
    def _build_hooks(self) -> None:
        """Build the parts that answer agents' hooks."""
        messages = Messages(self._works_db, self.inbox)
        self._fetches = Fetches(self.receipts)
        self.rules = Rules(self.metas, self.projects)
        self._wakeups = Wakeups(self._works_db, messages, self.settings.wake_limit)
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
            self._wakeups,
            self.claims,
            history,
            self._terminal_notices,
        )

    def _build_agent_control(self) -> None:
        """Build the parts that start agents, watch them and type into them."""
        self.driver = Driver(self.terminals, self.states, self._wakeups)
        self.watcher = Watcher(self.works, self.worklets, self.conversations, self.registry, self.driver, self._wakeups)
        self.spawner = Spawner(self._works_db, self.works, self.dependencies, self.worklets, self.worktree_setup)
        self.host_watcher = HostWatcher(self.hosts, self.worklets, self.registry, self.conversations)
        self._cleanup.callback(self.host_watcher.stop)
