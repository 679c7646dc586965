"""These values follow a work's change through set-up, checks, a pull request and the merge.

A work is one task with its own git worktree, and a check is a run of the project's test command.
"""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.phrases import Wording
from memorytalk.base.values.works import RunStatus, Worklet, WorkMerge

RunKind = Literal["setup", "check", "finish", "merge"]
# `not_tried`: an earlier child failed, or the merge was cancelled. `waiting`: a work that the child depends on has not
# landed. `passed_over`: the child was skipped, for example because it has nothing to merge.
ChildResult = Literal["landed", "failed", "not_tried", "waiting", "passed_over"]
PullState = Literal["open", "failing", "merged", "closed"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """A run is one execution of a project's set-up or check command.

    For a check, `kind` says why it ran: `check` on request, `finish` when an agent finished, and `merge` to test the
    result of a merge.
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
    """Progress is the state of a work's set-up, check and pull request."""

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
    # Whether the work was archived, and had to be reopened.
    reopened: bool
    # Whether the agent had exited, and had to be started again.
    resumed: bool


@dataclass(frozen=True, kw_only=True)
class ChildMerge:
    """When a work's children are merged, each child has one of these results."""

    work: str
    goal: str
    result: ChildResult
    # Why the merge failed, is waiting or was skipped.
    reason: str = ""
    # The reason in a form that can be translated.
    phrase: Wording | None = None
    # A failure's error code.
    error: str | None = None
    # What to do about the failure.
    hint: str = ""
    merge: WorkMerge | None = None
