"""`Client.works` manages works, with their changes, inboxes, traces and columns.

A work is one task, with a goal, and works form a tree. A work's trace is the record of what happened in it.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from memorytalk.base.values.works import (
    Acknowledged,
    Column,
    InboxItem,
    Outcome,
    UpdatedWork,
    Viewers,
    Work,
    WorkDiff,
    WorkManager,
    WorkMerge,
    WorkNode,
    WorkStatus,
    WorkTrace,
)
from memorytalk.client.connection import Connection, encoded_id

if TYPE_CHECKING:
    from memorytalk.base.values.recall import Brief

LONG_SECONDS = 3600  # A merge can take this long, because the repository's git hooks may run its tests.


def work_route(work: str, rest: str = "") -> str:
    return f"/works/{encoded_id(work, beside=('servers',))}{rest}"


@dataclass(frozen=True)
class WorksClient:
    _api: Connection

    def create(
        self, goal: str = "", *, parent: str | None = None, after: Sequence[str] = (), issue: str | None = None
    ) -> Work:
        """Create a work. Given the URL of a GitHub or GitLab `issue` and no goal, it takes the issue's title."""
        long_timeout_api = copy(self._api)
        long_timeout_api.timeout = LONG_SECONDS  # GitHub or GitLab may be slow to return the issue.
        api = self._api if issue is None else long_timeout_api
        return api.send(Work, "POST", "/works", goal=goal, parent=parent, after=after, issue=issue)

    def forest(
        self,
        *,
        root: str | None = None,
        created_by: str | None = None,
        status: WorkStatus | None = None,
        ready: bool = False,
        fresh: bool = False,
    ) -> list[WorkNode]:
        """Return the works as trees.

        With `ready`, return a flat list of the works that can be claimed. With `fresh`, the server first asks git which
        works' changes have reached their base branch.
        """
        return self._api.get(
            list[WorkNode], "/works", root=root, created_by=created_by, status=status, ready=ready, fresh=fresh or None
        )

    def get(self, work: str) -> Work:
        return self._api.get(Work, work_route(work))

    def update(
        self,
        work: str,
        *,
        goal: str | None = None,
        status: WorkStatus | None = None,
        parent: str | None = None,
        outcome: Outcome | None = None,
        reason: str | None = None,
        answer: str | None = None,
        after: Sequence[str] | None = None,
        add_after: Sequence[str] | None = None,
        remove_after: Sequence[str] | None = None,
        wake: bool | None = None,
    ) -> UpdatedWork:
        """Change the given fields. An empty `parent` makes the work a root, and `after` replaces its dependencies.

        `add_after` and `remove_after` change only the dependencies that they name.
        """
        changes = {"goal": goal, "status": status, "parent": parent, "outcome": outcome, "reason": reason}
        dependencies = {"after": after, "add_after": add_after, "remove_after": remove_after}
        return self._api.send(
            UpdatedWork, "PATCH", work_route(work), answer=answer, wake=wake, **dependencies, **changes
        )

    def claim(self, work: str) -> Work:
        return self._api.send(Work, "POST", work_route(work, "/claim"))

    def release(self, work: str) -> Work:
        return self._api.request(Work, "DELETE", work_route(work, "/claim"))

    def diff(self, work: str) -> WorkDiff:
        return self._api.get(WorkDiff, work_route(work, "/diff"))

    def merge(self, work: str, *, rev: str | None = None, insist: bool = False) -> WorkMerge:
        """Merge a work's changes into its base branch.

        If `rev` is given, from `diff`, raise `Conflict` unless the changes still match that diff. Changes that look
        unsafe, such as by adding a secret, raise `Unsafe`. A person can override that with `insist`.
        """
        long_timeout_api = copy(self._api)
        long_timeout_api.timeout = LONG_SECONDS
        return long_timeout_api.send(WorkMerge, "POST", work_route(work, "/merge"), rev=rev, insist=insist)

    def cancel_merge(self, work: str) -> bool:
        """Stop a merge that is under way. Return False if there is none, or if it is too late."""
        return bool(self._api.request(bool, "DELETE", work_route(work, "/merge")))

    def recall(
        self,
        work: str,
        *,
        query: str | None = None,
        budget: int | None = None,
        tags: Sequence[str] = (),
        explain: bool = False,
    ) -> "Brief":
        from memorytalk.base.values.recall import Brief

        return self._api.get(Brief, work_route(work, "/recall"), q=query, budget=budget, tag=tags, explain=explain)

    def trace(
        self, work: str, *, subtree: bool = False, worklet: str | None = None, after: str | None = None, wait: float = 0
    ) -> WorkTrace:
        return self._api.get(
            WorkTrace, work_route(work, "/trace"), subtree=subtree, worklet=worklet, after=after, wait=wait
        )

    def inbox(
        self,
        work: str,
        *,
        unread: bool = False,
        wait: float = 0,
        limit: int | None = None,
        after: int | None = None,
        before: int | None = None,
    ) -> list[InboxItem]:
        page = {"limit": limit, "after": after, "before": before}
        return self._api.get(list[InboxItem], work_route(work, "/inbox"), unread=unread, wait=wait, **page)

    def acknowledge(self, work: str, ids: Sequence[int] | None = None) -> Acknowledged:
        return self._api.send(Acknowledged, "POST", work_route(work, "/inbox/ack"), ids=ids)

    def tell(self, work: str, text: str) -> InboxItem:
        return self._api.send(InboxItem, "POST", work_route(work, "/inbox"), text=text)

    def manager(self, work: str) -> WorkManager:
        return self._api.get(WorkManager, work_route(work, "/manager"))

    def set_manager(self, work: str, manager: str | None) -> WorkManager:
        return self._api.send(WorkManager, "PUT", work_route(work, "/manager"), work=manager)

    def viewers(self, work: str) -> Viewers:
        return self._api.get(Viewers, work_route(work, "/users"))

    def touch(self, work: str) -> Viewers:
        """Mark the caller as viewing a work, and return its viewers."""
        return self._api.send(Viewers, "POST", work_route(work, "/users/touch"))

    def leave(self, work: str) -> Viewers:
        return self._api.send(Viewers, "POST", work_route(work, "/users/leave"))

    def columns(self, work: str) -> list[Column]:
        return self._api.get(list[Column], work_route(work, "/columns"))

    def add_column(
        self, work: str, alias: str = "", *, beside: str | None = None, side: Literal["left", "right"] = "right"
    ) -> list[Column]:
        return self._api.send(list[Column], "POST", work_route(work, "/columns"), alias=alias, beside=beside, side=side)

    def update_column(
        self, work: str, column: str, *, alias: str | None = None, collapsed: bool | None = None
    ) -> list[Column]:
        route = work_route(work, f"/columns/{encoded_id(column)}")
        return self._api.send(list[Column], "PATCH", route, alias=alias, collapsed=collapsed)

    def remove_column(self, work: str, column: str) -> list[Column]:
        return self._api.request(list[Column], "DELETE", work_route(work, f"/columns/{encoded_id(column)}"))
