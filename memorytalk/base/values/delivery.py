from dataclasses import dataclass
from typing import Literal

from memorytalk.base.phrases import Wording
from memorytalk.base.values.works import RunStatus, Worklet, WorkMerge

RunKind = Literal["setup", "check", "finish", "merge"]
ChildResult = Literal["landed", "failed", "not_tried", "waiting", "passed_over"]
PullState = Literal["open", "failing", "merged", "closed"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """A set-up, or a check: asked for, at an agent's finish, or of a merged result."""

    id: int
    work: str
    kind: RunKind
    command: str
    # The git tree that a check saw.
    tree: str | None
    status: RunStatus
    # Its end, masked.
    output: str
    by: str
    started_at: str
    overridden_by: str | None


@dataclass(frozen=True, kw_only=True)
class Published:
    remote: str
    branch: str
    # The pull request's. With no `state`, the address at which to open one, if that is known.
    url: str | None = None
    state: PullState | None = None


@dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a work's change has come."""

    setup: Run | None
    check: Run | None
    # Whether that check saw the files as they are now.
    check_is_current: bool
    has_check: bool
    published: Published | None


@dataclass(frozen=True, kw_only=True)
class HandedBack:
    """A merge conflict that the work's agent is asked to resolve, as soon as it is idle."""

    worklet: Worklet
    base_branch: str
    files: list[str]
    reopened: bool
    resumed: bool


@dataclass(frozen=True, kw_only=True)
class ChildMerge:
    """What became of one child when a work's children were merged."""

    work: str
    goal: str
    result: ChildResult
    # Why it failed, waits or was passed over, and the same for another language.
    reason: str = ""
    phrase: Wording | None = None
    # A failure's code and next step.
    error: str | None = None
    hint: str = ""
    merge: WorkMerge | None = None
