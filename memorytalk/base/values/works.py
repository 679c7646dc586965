"""These values describe works, their worklets, inboxes and worktrees, and projects.

A work is one task. A worklet is an agent, a shell or a web page that is open in a work, and an inbox is a work's queue
of incoming news. A work's change has "landed" once it is on the base branch.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from memorytalk.base.phrases import Phrase, Wording, joined, term
from memorytalk.base.values.history import HistoryFinding

RunStatus = Literal["running", "passed", "failed", "overridden", "interrupted"]
Stage = Literal["unlanded", "setup_failed", "check_failed", "pull_request_failing", "landed", "reverted"]
WorkStatus = Literal["running", "archived"]
Outcome = Literal["done", "dropped"]
WorkletState = Literal["starting", "idle", "busy", "blocked", "exited", "unreachable"]
LeftoverKind = Literal[
    "unmerged",
    "uncommitted",
    "ignored",
    "hidden",
    "repository",
    "submodule",
    "unpushed",
    "commits",
    "off_branch",
    "in_use",
    "other_home",
    "unknown",
]
_STAGES: dict[Stage, Phrase] = {
    "unlanded": Phrase("stage.unlanded", "not landed"),
    "setup_failed": Phrase("stage.setup_failed", "set-up failed"),
    "check_failed": Phrase("stage.check_failed", "check failed"),
    "pull_request_failing": Phrase("stage.pull_request_failing", "pull request failing"),
    "landed": Phrase("stage.landed", "landed"),
    "reverted": Phrase("stage.reverted", "reverted"),
}
_LEFTOVERS: dict[LeftoverKind, str] = {
    "unmerged": "commits that are not on {}",
    "uncommitted": "uncommitted files: {}",
    "ignored": "ignored files that the clone lacks: {}",
    "hidden": "edits to files marked assume-unchanged or skip-worktree: {}",
    "repository": "repositories of their own: {}",
    "submodule": "uncommitted files in submodules: {}",
    "unpushed": "submodules with commits that were never pushed: {}",
    "commits": "commits that are on no branch: {}",
    "off_branch": "it is no longer on {}",
    "in_use": "worklets that still run in it: {}",
    "other_home": "it belongs to another home",
    "unknown": "git could not check or remove it: {}",
}


@dataclass(frozen=True, kw_only=True)
class ForgeIssue:
    """A GitHub or GitLab issue is stored as it was when a work was made from it. Anyone may have written its text."""

    url: str
    title: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Work:
    id: str
    goal: str
    created_by: str
    parent: str | None
    status: WorkStatus
    created_at: str
    archived_at: str | None
    outcome: Outcome | None
    reason: str
    # The works that must be done first.
    after: list[str]
    # The works in `after` that are not done.
    waiting_on: list[str]
    # The works in `waiting_on` that were dropped. These waits do not end until a person acts.
    waiting_on_dropped: list[str] = field(default_factory=list)
    claimed_by: str | None
    # Whether news in its inbox wakes its idle agent.
    wake: bool
    viewers: list[str]
    # The summary that it was archived with.
    answer: str = ""
    # How far the work's change has got, or null if there is neither a change nor a failure. It sums up `changes`, `run`
    # and `pull_request`, and is the field that views show.
    stage: Stage | None = None
    # The state of the changes in its worktree, if it has had one.
    changes: Literal["none", "unlanded", "landed"] | None = None
    # The status of its latest set-up or check.
    run: RunStatus | None = None
    pull_request: str | None = None
    # The URI of the worklet that will start once the work's dependencies are done.
    queued: str | None = None
    issue: ForgeIssue | None = None

    def wait_labels(self, *, short: bool = False) -> list[str]:
        """Return the ids of the works that this one waits on, with a mark on those that were dropped."""
        return [
            (earlier[-8:] if short else earlier) + (" (dropped)" if earlier in self.waiting_on_dropped else "")
            for earlier in self.waiting_on
        ]

    @property
    def is_failing(self) -> bool:
        return self.stage in ("setup_failed", "check_failed", "pull_request_failing")

    @property
    def delivery(self) -> str:
        """Describe the work's stage in a few words, or return "" if there is nothing to report."""
        parts = [_STAGES["unlanded"]] if self.is_failing and self.changes == "unlanded" else []
        parts += [_STAGES[self.stage]] if self.stage else []
        parts += [Phrase("stage.check_overridden", "check overridden")] if self.run == "overridden" else []
        if self.pull_request and self.pull_request != "failing":
            parts.append(Phrase("stage.pull_request", "pull request {}", term("pull_request", self.pull_request)))
        return joined(", ", parts)


@dataclass(frozen=True, kw_only=True)
class WorkNode(Work):
    children: list["WorkNode"] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Leftover:
    """A leftover is something that a merge cannot include, or that prevents a worktree from being removed."""

    kind: LeftoverKind
    # The first few files, commits or worklets.
    names: list[str]
    # How many more there are.
    more: int = 0

    @property
    def text(self) -> str:
        return _LEFTOVERS[self.kind].format(", ".join(self.names) + (f" and {self.more:,} more" if self.more else ""))


@dataclass(frozen=True, kw_only=True)
class KeptWorktree:
    """This worktree was not removed, for the given reasons."""

    path: str
    branch: str
    reasons: list[Leftover]


@dataclass(frozen=True, kw_only=True)
class UpdatedWork(Work):
    # An archived work's worktree, if it could not be removed.
    kept: KeptWorktree | None = None


@dataclass(frozen=True, kw_only=True)
class WorkDiff:
    branch: str
    base_branch: str
    # The worktree; null once it has been merged and tidied away.
    path: str | None
    files: list[str]
    patch: str
    truncated: bool
    # The diff's revision. Pass it to a merge, which then lands exactly this diff or nothing.
    rev: str
    left_out: list[Leftover]
    kept: KeptWorktree | None = None
    # The earlier fixes that the change undoes, and the removed code that it names. They never stop a merge.
    history: list[HistoryFinding] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class WorkMerge:
    branch: str
    base_branch: str
    # The base branch's new tip; null if there was nothing to merge.
    commit: str | None
    files: list[str]
    left_out: list[Leftover]
    kept: KeptWorktree | None = None
    # The earlier fixes that the change undoes, and the removed code that it names. They never stop a merge.
    history: list[HistoryFinding] = field(default_factory=list)
    check: RunStatus | None = None


@dataclass(frozen=True, kw_only=True)
class Viewers:
    current: list[str]


@dataclass(frozen=True, kw_only=True)
class WorkManager:
    work: str | None


@dataclass(frozen=True, kw_only=True)
class Column:
    id: str
    alias: str
    collapsed: bool
    position: int


@dataclass(frozen=True, kw_only=True)
class Window:
    """A window says where a worklet is shown: `url` opens it, and `embed` is a web page worklet's own address."""

    url: str | None
    embed: str | None


@dataclass(frozen=True, kw_only=True)
class Handle:
    """A handle says how to attach to a worklet's terminal."""

    kind: Literal["tmux", "none"]
    capabilities: list[str]
    # What `tmux attach` needs, on the worklet's machine.
    socket: str | None = None
    session: str | None = None
    # The whole command, which for a worklet on a host goes through ssh.
    command: list[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Worklet:
    id: str
    uri: str
    scheme: str
    # None on the server's own machine.
    host: str | None
    cwd: str | None
    project: str | None
    created_by: str
    created_at: str
    last_attached: str
    column: str
    position: int
    collapsed: bool
    alive: bool
    state: WorkletState
    exit_code: int | None
    window: Window | None
    handle: Handle | None
    # Set when `cwd` was in a worktree that has been removed: the matching directory in the repository.
    cwd_in_repository: str | None = None


@dataclass(frozen=True, kw_only=True)
class OpenWorklet(Worklet):
    work: str
    goal: str


@dataclass(frozen=True, kw_only=True)
class SchemeInfo:
    name: str
    protocols: list[str]
    description: str
    agent: bool = False


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """Some input was typed into a worklet's terminal."""

    input_id: str
    state: WorkletState


@dataclass(frozen=True, kw_only=True)
class Screen:
    text: str
    state: WorkletState
    exit_code: int | None


@dataclass(frozen=True, kw_only=True)
class InboxItem:
    id: int
    ts: str
    # The kind of news: `message`, `work`, or the kind of knowledge that changed, such as `card`.
    layer: str
    # The path of the object that changed, or the id of the work that the news comes from.
    path: str
    subject: str
    sha: str | None
    by: str
    # The rule that chose this inbox, such as `parent` or `manager`.
    routed_by: str
    read: bool
    # The subject in a form that can be translated. A message has none.
    phrase: Wording | None = None


@dataclass(frozen=True, kw_only=True)
class Acknowledged:
    count: int


@dataclass(frozen=True, kw_only=True)
class ManagedFolder:
    path: str
    work: str
    status: WorkStatus | Literal["unknown"]


@dataclass(frozen=True, kw_only=True)
class Managed:
    folders: list[ManagedFolder]
    unmanaged: list[InboxItem]


@dataclass(frozen=True, kw_only=True)
class Project:
    name: str
    git: bool
    location: str
    folders: list[str]
    # Whether agents may settle knowledge, which otherwise only a person may do.
    agents_settle: bool = False
    # `setup` and `check` are shell commands, and `base` is the branch that worktrees start from. Each may be empty.
    setup: str = ""
    check: str = ""
    base: str = ""
    # Whether an agent may merge into the base branch.
    agents_merge: bool = False


@dataclass(frozen=True, kw_only=True)
class WorkTrace:
    """A trace records what happened in a work, as OTLP/JSON.

    Pass `seq` back as `after` to get only what has changed since.
    """

    traces: dict[str, Any]
    logs: dict[str, Any]
    seq: str
