"""Routes for works, and for each work's diff, trace, inbox, viewers and columns.

A work is one task, with a goal, and works form a tree. A worklet is an agent, a shell or a web page that is open in a
work. The trace records what happened in a work, and the inbox receives its messages and its children's results.
"""

from typing import Annotated, Literal

from fastapi import Depends
from pydantic import Field

from memorytalk.app.delivery.merges import WorkDelivery
from memorytalk.app.works.actions import WorkActions
from memorytalk.app.works.inboxes import Inboxes
from memorytalk.app.works.queries import WorkQueries
from memorytalk.base import limits
from memorytalk.base.values.works import (
    Acknowledged,
    Column,
    InboxItem,
    Outcome,
    SchemeInfo,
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
from memorytalk.server.http.common import By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.long_polls import Wait, Waiter
from memorytalk.server.parts import Part
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.works.columns import Columns
from memorytalk.works.inbox import Inbox
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works

routes = router("/api/works", "works")


def _work(work_id: str, works: Part[Works]) -> str:
    """Resolve the work named in the path, which may be given by part of its id, to its full id."""
    return works.get(work_id).id


WorkId = Annotated[str, Depends(_work)]


class WorkCreate(Input):
    goal: str = Field("", description="By default, the title of the `issue`")
    issue: str | None = Field(None, max_length=2000, description="The URL of a GitHub or GitLab issue")
    parent: str | None = None
    after: list[str] = Field([], max_length=limits.PAGE, description="The works that must be done first")


class WorkUpdate(Input):
    goal: str | None = None
    status: WorkStatus | None = None
    parent: str | None = Field(None, description="An empty string makes the work a root")
    outcome: Outcome | None = None
    reason: str | None = None
    answer: str | None = Field(
        None, description="The result to send to the manager on archiving. By default, the agent's last answer"
    )
    after: list[str] | None = Field(None, max_length=limits.PAGE, description="Replaces the works that it waits on")
    add_after: list[str] = Field([], max_length=limits.PAGE, description="More works to wait on. The others remain")
    remove_after: list[str] = Field([], max_length=limits.PAGE, description="Works to stop waiting on")
    wake: bool | None = None


class MergeRequest(Input):
    rev: str | None = Field(
        None, description="The `rev` of a diff. If the changes differ from it, the reply is `conflict`"
    )
    insist: bool = Field(default=False, description="Merge even if it is `unsafe`. Only a person may")


class ManagerChoice(Input):
    work: str | None = None


class MessageRequest(Input):
    text: str


class Acknowledgement(Input):
    ids: list[Annotated[int, Field(ge=0, lt=2**31)]] | None = Field(
        None, max_length=limits.PAGE, description="The ids of the items, or null for all"
    )


class ColumnCreate(Input):
    alias: str = ""
    beside: str | None = None
    side: Literal["left", "right"] = "right"


class ColumnUpdate(Input):
    alias: str | None = None
    collapsed: bool | None = None


@routes.get("")
def list_works(
    queries: Part[WorkQueries],
    root: str | None = None,
    created_by: str | None = None,
    status: WorkStatus | None = None,
    ready: bool = False,
    fresh: bool = False,
    limit: Number = None,
    after: str | None = None,
) -> Reply[list[WorkNode]]:
    """List the works, as trees.

    `limit` counts trees, and `after` is the last root of the previous page. `ready` returns a flat list of the works
    that can be claimed. `fresh` first asks git which works' changes have reached their base branch.
    """
    return ok(
        queries.forest(
            root=root, fresh=fresh, created_by=created_by, status=status, ready=ready, limit=limit, after=after
        )
    )


@routes.post("", status_code=201)
def create_work(body: WorkCreate, actions: Part[WorkActions], by: By) -> Reply[Work]:
    """Create a work."""
    return ok(actions.create(**body.model_dump(), by=by))


@routes.get("/servers")
def list_schemes(worklets: Part[Worklets]) -> Reply[list[SchemeInfo]]:
    """List the URI schemes that a worklet can have."""
    return ok(worklets.schemes.describe())


@routes.get("/{work_id}")
def read_work(work: WorkId, works: Part[Works], by: By) -> Reply[Work]:
    """Read a work.

    This also counts the caller as one of its current viewers.
    """
    works.viewers.touch(work, by.name)
    return ok(works.get(work))


@routes.patch("/{work_id}")
def update_work(work: WorkId, body: WorkUpdate, actions: Part[WorkActions], by: By) -> Reply[UpdatedWork]:
    """Change, move, archive or reopen a work.

    Archiving ends the work's worklets, but not its children. If its worktree is not removed, `kept` says why.
    """
    return ok(actions.update(work, **body.model_dump(), by=by))


@routes.post("/{work_id}/claim")
def claim_work(work: WorkId, works: Part[Works], by: By) -> Reply[Work]:
    """Claim a work, so that nobody else takes it.

    Only the first claim succeeds. The others get `conflict`, even those of the same user.
    """
    return ok(works.claim(work, by=by))


@routes.delete("/{work_id}/claim")
def release_work(work: WorkId, works: Part[Works], by: By) -> Reply[Work]:
    """Release the claim on a work."""
    return ok(works.release(work, by=by))


@routes.get("/{work_id}/diff")
def diff_work(work: WorkId, queries: Part[WorkQueries]) -> Reply[WorkDiff]:
    """Show the changes in a work's worktree that its base branch does not have.

    They include committed, uncommitted and untracked changes.
    """
    return ok(queries.diff(work))


@routes.post("/{work_id}/merge")
def merge_work(
    work: WorkId, delivery: Part[WorkDelivery], by: By, body: MergeRequest | None = None
) -> Reply[WorkMerge]:
    """Merge a work's changes into its base branch.

    The errors `conflict` and `unsafe` name the files at fault, and change nothing.
    """
    return ok(delivery.merge(work, **(body.model_dump() if body else {}), by=by))


@routes.delete("/{work_id}/merge")
def cancel_merge(work: WorkId, delivery: Part[WorkDelivery], by: By) -> Reply[bool]:
    """Cancel a merge that is under way.

    The merge's own request then gets `conflict`. The reply is false if there is no merge, or if it is too late.
    """
    return ok(delivery.cancel_merge(work, by=by))


@routes.get("/{work_id}/trace")
async def read_trace(
    work: WorkId,
    actions: Part[WorkActions],
    trace: Part[Trace],
    waiter: Waiter,
    subtree: bool = False,
    worklet: str | None = None,
    after: Number = None,
    limit: Limit = limits.PAGE,
    wait: Wait = 0,
) -> Reply[WorkTrace]:
    """Read a work's trace, as OTLP/JSON.

    A span that is still open has the attribute `memorytalk.open`. Pass the reply's `seq` as `after` to get the next
    page, or to wait for changes.
    """

    def read() -> WorkTrace:
        return actions.read_trace(work, subtree=subtree, worklet=worklet, after=after or 0, limit=limit)

    return ok(await waiter.until(trace.changed, read, seconds=wait, is_ready=lambda page: int(page.seq) > (after or 0)))


@routes.get("/{work_id}/inbox")
async def read_inbox(
    work: WorkId,
    inboxes: Part[Inboxes],
    inbox: Part[Inbox],
    waiter: Waiter,
    unread: bool = False,
    limit: Limit = 500,
    after: Number = None,
    before: Number = None,
    wait: Wait = 0,
) -> Reply[list[InboxItem]]:
    """Read a work's inbox, oldest item first.

    If there are more than `limit`, the reply has the latest ones. With `unread` or `after`, it has the earliest ones.
    `wait` is how many seconds to wait for an unread item.
    """

    def read() -> list[InboxItem]:
        return inboxes.read(work, unread=unread, limit=limit, after=after, before=before)

    return ok(
        await waiter.until(
            inbox.arrived, read, seconds=wait, is_ready=lambda items: any(not item.read for item in items)
        )
    )


@routes.post("/{work_id}/inbox", status_code=201)
def tell(work: WorkId, body: MessageRequest, works: Part[Works], by: By) -> Reply[InboxItem]:
    """Send a message to a work's inbox."""
    return ok(works.tell(work, body.text, by=by))


@routes.post("/{work_id}/inbox/seen")
def mark_seen(work: WorkId, inbox: Part[Inbox], by: By, body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    """Mark inbox items as seen by the caller.

    They leave the caller's `/api/attention`, but remain unread for the work's agent.
    """
    return ok(Acknowledged(count=inbox.mark_seen(work, body.ids if body else None, by.name)))


@routes.post("/{work_id}/inbox/ack")
def acknowledge(work: WorkId, inboxes: Part[Inboxes], body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    """Mark items in a work's inbox as read."""
    return ok(Acknowledged(count=inboxes.acknowledge(work, body.ids if body else None)))


@routes.get("/{work_id}/manager")
def read_manager(work: WorkId, works: Part[Works]) -> Reply[WorkManager]:
    """Return a work's manager, whose inbox gets the news about it.

    By default this is its parent.
    """
    return ok(WorkManager(work=works.manager(work)))


@routes.put("/{work_id}/manager")
def set_manager(work: WorkId, body: ManagerChoice, works: Part[Works], by: By) -> Reply[WorkManager]:
    """Choose a work's manager.

    A null `work` makes it the parent again.
    """
    return ok(WorkManager(work=works.set_manager(work, body.work, by=by)))


@routes.get("/{work_id}/users")
def list_viewers(work: WorkId, works: Part[Works]) -> Reply[Viewers]:
    """List the users who are viewing a work now."""
    return ok(Viewers(current=works.viewers.of(work)))


@routes.post("/{work_id}/users/touch")
def touch(work: WorkId, works: Part[Works], by: By) -> Reply[Viewers]:
    """Count the caller as viewing a work."""
    works.viewers.touch(work, by.name)
    return list_viewers(work, works)


@routes.post("/{work_id}/users/leave")
def leave(work: WorkId, works: Part[Works], by: By) -> Reply[Viewers]:
    """Stop counting the caller as viewing a work."""
    works.viewers.leave(work, by.name)
    return list_viewers(work, works)


@routes.get("/{work_id}/columns")
def list_columns(work: WorkId, columns: Part[Columns]) -> Reply[list[Column]]:
    """List the columns in which a work's worklets are shown."""
    return ok(columns.all(work))


@routes.post("/{work_id}/columns", status_code=201)
def add_column(work: WorkId, body: ColumnCreate, columns: Part[Columns], by: By) -> Reply[list[Column]]:
    """Add a column to a work."""
    columns.add(work, **body.model_dump(), by=by)
    return list_columns(work, columns)


@routes.patch("/{work_id}/columns/{column_id}")
def update_column(
    work: WorkId, column_id: str, body: ColumnUpdate, columns: Part[Columns], by: By
) -> Reply[list[Column]]:
    """Rename, collapse or expand a column."""
    columns.update(work, column_id, **body.model_dump(), by=by)
    return list_columns(work, columns)


@routes.delete("/{work_id}/columns/{column_id}")
def remove_column(work: WorkId, column_id: str, columns: Part[Columns], by: By) -> Reply[list[Column]]:
    """Remove a column.

    It must be empty, and must not be the work's only column.
    """
    columns.remove(work, column_id, by=by)
    return list_columns(work, columns)
