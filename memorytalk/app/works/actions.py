"""Create, update and archive works, together with their dependencies, worklets, worktrees and notes.

A work is one task in a tree of tasks, and a worklet is an agent or a shell that runs in it. A work's manager is the
work that gets news about it, by default its parent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memorytalk.app.agent_control.hooks import Hooks
from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.values.works import UpdatedWork, Work, WorkTrace
from memorytalk.knowledge.capture.jobs import Capture
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.worktrees.forges.issues import read_issue
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.dependencies import Dependencies
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.otlp import to_otlp
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class WorkActions:
    _works: Works
    _dependencies: Dependencies
    _inboxes: Inboxes
    _conversations: Conversations
    _worklets: Worklets
    _worktrees: Worktrees
    _trace: Trace
    _capture: Capture
    _hooks: Hooks
    _delivery: WorkDelivery
    # This is the environment in which `gh` and `glab` run.
    _environment: Mapping[str, str]

    def create(
        self,
        goal: str = "",
        *,
        parent: str | None = None,
        after: Sequence[str] = (),
        issue: str | None = None,
        by: Actor,
    ) -> Work:
        """Create a work. Given the URL of an `issue` and no goal, it takes the issue's title as its goal."""
        fetched_issue = None if issue is None else read_issue(issue, self._environment)
        with self._works.changing():
            work = self._works.create(goal, parent=parent, issue=fetched_issue, by=by)
            if after:
                self._dependencies.replace(work.id, after)
        return self._works.get(work.id)

    def update(
        self,
        ref: str,
        *,
        answer: str | None = None,
        after: Sequence[str] | None = None,
        add_after: Sequence[str] = (),
        remove_after: Sequence[str] = (),
        by: Actor,
        **changes: Any,
    ) -> UpdatedWork:
        """Change a work.

        Archiving a work sends its last answer to its manager and ends its worklets, but does not archive its children.
        When an agent archives a work, only agents are ended, since a person may be using a shell there.
        """
        self._inboxes.deliver()  # Deliver now, so that the work still gets the news of commits made while it ran.
        is_archiving = bool(changes.get("outcome")) or changes.get("status") == "archived"
        if is_archiving and by.work == self._works.get(ref).id:
            self._hooks.refuse_finish_if_uninformed(by)
        if (
            is_archiving
            and not may(by, Permission.FINISH_UNCHECKED)
            and changes.get("outcome") != "dropped"
            and self._works.get(ref).status == "running"
        ):
            self._delivery.require_passing(self._works.get(ref).id, by=by)
        if is_archiving:
            self._worktrees.refresh(self._works.get(ref).id)
        # Only an answer that the caller gave becomes the summary in the work's note. Without one, the work's answer
        # defaults to its agent's last reply.
        summary = answer
        if answer is None and is_archiving:
            answer = self._conversations.last_answer(self._works.get(ref).id)
        with self._works.changing():
            work_before = self._works.get(ref)
            if after is not None:
                self._dependencies.replace(work_before.id, after)
            if add_after or remove_after:
                self._dependencies.edit(work_before.id, add=add_after, remove=remove_after)
            work = self._works.update(work_before.id, answer=answer, by=by, **changes)
            if work.outcome == "dropped" and work_before.outcome != "dropped":
                self._dependencies.report_dropped(work.id, by=by)
        self._worklets.end_archived(work.id, agents_only=by.is_agent or not is_archiving)
        if work.status != "archived":
            return UpdatedWork(**vars(work))
        if summary:
            self._conversations.catch_up()
            self._capture.conclude(work.id, summary)
        kept_worktree = self._worktrees.remove_if_safe(work.id)
        # An archived ancestor's worktree may have remained only because this work ran in it.
        for ancestor in self._works.ancestors(work):
            if ancestor.status == "archived":
                self._worktrees.remove_if_safe(ancestor.id)
        return UpdatedWork(**vars(work), kept=kept_worktree)

    def read_trace(self, ref: str, *, subtree: bool, worklet: str | None, after: int, limit: int) -> WorkTrace:
        work = self._works.get(ref)
        works = self._works.subtree(work.id) if subtree else [work.id]
        worklet = self._worklets.record(work.id, worklet, closed_too=True).id if worklet else None
        spans, points = self._trace.read(works, worklet=worklet, after=after, limit=limit)
        return to_otlp(self._works.root_of(work).id, spans, points, after=after)
