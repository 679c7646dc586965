"""These values follow a work's change through set-up, checks, a pull request and the merge."""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.phrases import Wording
from memorytalk.base.values.works import RunStatus, Worklet, WorkMerge

RunKind = Literal["setup", "check", "finish", "merge"]
ChildResult = Literal["landed", "failed", "not_tried", "waiting", "passed_over"]
PullState = Literal["open", "failing", "merged", "closed"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """This is one run of a project's set-up or check command.

    `kind` is `check` for a check on request, `finish` for one when an agent finishes, and `merge` for one of a merged
    result.
    """

    id: int
    work: str
    kind: RunKind
    command: str
    # The git tree that was checked.
    tree: str | None
    status: RunStatus
    # The end of the output, with secrets masked.
    output: str
    by: str
    started_at: str
    overridden_by: str | None


@dataclass(frozen=True, kw_only=True)
class Published:
    remote: str
    branch: str
    # The pull request's URL. If `state` is null, this is the address at which to open one, if that is known.
    url: str | None = None
    state: PullState | None = None


@dataclass(frozen=True, kw_only=True)
class Progress:
    """This is the state of a work's set-up, check and pull request."""

    setup: Run | None
    check: Run | None
    # Whether that check ran on the files as they are now.
    check_is_current: bool
    has_check: bool
    published: Published | None


@dataclass(frozen=True, kw_only=True)
class HandedBack:
    """A merge conflict was passed to the work's agent, which is asked to resolve it as soon as it is idle."""

    worklet: Worklet
    base_branch: str
    files: list[str]
    reopened: bool
    resumed: bool


@dataclass(frozen=True, kw_only=True)
class ChildMerge:
    """This is the result for one child when a work's children were merged."""

    work: str
    goal: str
    result: ChildResult
    # Why it failed, is waiting or was skipped. `phrase` is the same text in a form that can be translated.
    reason: str = ""
    phrase: Wording | None = None
    # A failure's code and next step.
    error: str | None = None
    hint: str = ""
    merge: WorkMerge | None = None
