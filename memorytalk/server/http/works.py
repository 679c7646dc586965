from typing import Annotated, Literal

from fastapi import Depends
from pydantic import Field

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
from memorytalk.server.http.common import Bench, By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.long_polls import Wait, Waiter

routes = router("/api/works", "works")


def _work(work_id: str, bench: Bench) -> str:
    return bench.works.get(work_id).id


WorkId = Annotated[str, Depends(_work)]


class WorkCreate(Input):
    goal: str = Field("", description="With an `issue`, its title by default")
    issue: str | None = Field(None, max_length=2000, description="The URL of a GitHub or GitLab issue")
    parent: str | None = None
    after: list[str] = Field([], max_length=limits.PAGE, description="The works that must be done first")


class WorkUpdate(Input):
    goal: str | None = None
    status: WorkStatus | None = None
    parent: str | None = Field(None, description="Empty makes the work a root")
    outcome: Outcome | None = None
    reason: str | None = None
    answer: str | None = Field(None, description="Sent to the manager on archiving; by default the agent's last")
    after: list[str] | None = Field(None, max_length=limits.PAGE, description="Replaces the works that it waits on")
    wake: bool | None = None


class MergeRequest(Input):
    rev: str | None = Field(None, description="A diff's `rev`: land exactly that, or answer `conflict`")
    insist: bool = Field(default=False, description="Merge what was refused as `unsafe`. For people only")


class ManagerChoice(Input):
    work: str | None = None


class MessageRequest(Input):
    text: str


class Acknowledgement(Input):
    ids: list[Annotated[int, Field(ge=0, lt=2**31)]] | None = Field(
        None, max_length=limits.PAGE, description="Null for all"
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
    bench: Bench,
    root: str | None = None,
    created_by: str | None = None,
    status: WorkStatus | None = None,
    ready: bool = False,
    fresh: bool = False,
    limit: Number = None,
    after: str | None = None,
) -> Reply[list[WorkNode]]:
    """The forest. `limit` counts trees, and `after` is the last root of the previous page.

    `ready` gives a flat list of the works that can be claimed. `fresh` first asks git what has landed.
    """
    if fresh:
        bench.worktrees.refresh_all(among=bench.works.subtree(bench.works.get(root).id) if root else None)
    return ok(
        bench.works.forest(root=root, created_by=created_by, status=status, ready=ready, limit=limit, after=after)
    )


@routes.post("", status_code=201)
def create_work(body: WorkCreate, bench: Bench, by: By) -> Reply[Work]:
    return ok(bench.work_actions.create(**body.model_dump(), by=by))


@routes.get("/servers")
def list_schemes(bench: Bench) -> Reply[list[SchemeInfo]]:
    """The URI schemes that a worklet can have."""
    return ok(bench.worklets.schemes.describe())


@routes.get("/{work_id}")
def read_work(work: WorkId, bench: Bench, by: By) -> Reply[Work]:
    """Reading a work counts as looking at it."""
    bench.works.viewers.touch(work, by.name)
    return ok(bench.works.get(work))


@routes.patch("/{work_id}")
def update_work(work: WorkId, body: WorkUpdate, bench: Bench, by: By) -> Reply[UpdatedWork]:
    """Archiving ends the work's worklets. Its children go on. `kept` says why its worktree stays, if it does."""
    return ok(bench.work_actions.update(work, **body.model_dump(), by=by))


@routes.post("/{work_id}/claim")
def claim_work(work: WorkId, bench: Bench, by: By) -> Reply[Work]:
    """Of any number of claims, one wins. The rest get `conflict`, even those of the same user."""
    return ok(bench.works.claim(work, by=by))


@routes.delete("/{work_id}/claim")
def release_work(work: WorkId, bench: Bench, by: By) -> Reply[Work]:
    return ok(bench.works.release(work, by=by))


@routes.get("/{work_id}/diff")
def diff_work(work: WorkId, bench: Bench) -> Reply[WorkDiff]:
    """What its worktree holds that its base branch does not: committed, uncommitted and untracked."""
    bench.worktrees.refresh(work)
    return ok(bench.worktrees.diff(work, bench.settings.home.history_cache))


@routes.post("/{work_id}/merge")
def merge_work(work: WorkId, bench: Bench, by: By, body: MergeRequest | None = None) -> Reply[WorkMerge]:
    """Land those changes on the base branch. `conflict` and `unsafe` name the files, and change nothing."""
    return ok(bench.delivery.merge(work, **(body.model_dump() if body else {}), by=by))


@routes.delete("/{work_id}/merge")
def cancel_merge(work: WorkId, bench: Bench, by: By) -> Reply[bool]:
    """Stop a merge that is under way, which then answers `conflict`. False if there is none, or it is too late."""
    return ok(bench.delivery.cancel_merge(work, by=by))


@routes.get("/{work_id}/trace")
async def read_trace(
    work: WorkId,
    bench: Bench,
    waiter: Waiter,
    subtree: bool = False,
    worklet: str | None = None,
    after: Number = None,
    limit: Limit = limits.PAGE,
    wait: Wait = 0,
) -> Reply[WorkTrace]:
    """OTLP/JSON. An open span has no end. Pass `seq` as `after` for the next page, or to wait for changes."""

    def look() -> WorkTrace:
        return bench.work_actions.read_trace(work, subtree=subtree, worklet=worklet, after=after or 0, limit=limit)

    return ok(await waiter.until(bench.trace.changed, look, wait, lambda trace: int(trace.seq) > (after or 0)))


@routes.get("/{work_id}/inbox")
async def read_inbox(
    work: WorkId,
    bench: Bench,
    waiter: Waiter,
    unread: bool = False,
    limit: Limit = 500,
    after: Number = None,
    before: Number = None,
    wait: Wait = 0,
) -> Reply[list[InboxItem]]:
    """Oldest first: the latest items, or with `unread` or `after` the earliest. `wait` awaits an unread one."""

    def look() -> list[InboxItem]:
        return bench.news.read(work, unread=unread, limit=limit, after=after, before=before)

    return ok(await waiter.until(bench.inbox.arrived, look, wait, lambda items: any(not item.read for item in items)))


@routes.post("/{work_id}/inbox", status_code=201)
def tell(work: WorkId, body: MessageRequest, bench: Bench, by: By) -> Reply[InboxItem]:
    return ok(bench.works.tell(work, body.text, by=by))


@routes.post("/{work_id}/inbox/seen")
def mark_seen(work: WorkId, bench: Bench, by: By, body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    """Take items off the caller's own `/attention`. They stay unread for the work's agent."""
    return ok(Acknowledged(count=bench.inbox.mark_seen(work, body.ids if body else None, by.name)))


@routes.post("/{work_id}/inbox/ack")
def acknowledge(work: WorkId, bench: Bench, body: Acknowledgement | None = None) -> Reply[Acknowledged]:
    return ok(Acknowledged(count=bench.news.acknowledge(work, body.ids if body else None)))


@routes.get("/{work_id}/manager")
def read_manager(work: WorkId, bench: Bench) -> Reply[WorkManager]:
    """The work that hears of this one's events: by default its parent."""
    return ok(WorkManager(work=bench.works.manager(work)))


@routes.put("/{work_id}/manager")
def set_manager(work: WorkId, body: ManagerChoice, bench: Bench, by: By) -> Reply[WorkManager]:
    return ok(WorkManager(work=bench.works.set_manager(work, body.work, by=by)))


@routes.get("/{work_id}/users")
def list_viewers(work: WorkId, bench: Bench) -> Reply[Viewers]:
    return ok(Viewers(current=bench.works.viewers.of(work)))


@routes.post("/{work_id}/users/touch")
def touch(work: WorkId, bench: Bench, by: By) -> Reply[Viewers]:
    bench.works.viewers.touch(work, by.name)
    return list_viewers(work, bench)


@routes.post("/{work_id}/users/leave")
def leave(work: WorkId, bench: Bench, by: By) -> Reply[Viewers]:
    bench.works.viewers.leave(work, by.name)
    return list_viewers(work, bench)


@routes.get("/{work_id}/columns")
def list_columns(work: WorkId, bench: Bench) -> Reply[list[Column]]:
    return ok(bench.columns.all(work))


@routes.post("/{work_id}/columns", status_code=201)
def add_column(work: WorkId, body: ColumnCreate, bench: Bench, by: By) -> Reply[list[Column]]:
    bench.columns.add(work, **body.model_dump(), by=by)
    return list_columns(work, bench)


@routes.patch("/{work_id}/columns/{column_id}")
def update_column(work: WorkId, column_id: str, body: ColumnUpdate, bench: Bench, by: By) -> Reply[list[Column]]:
    bench.columns.update(work, column_id, **body.model_dump(), by=by)
    return list_columns(work, bench)


@routes.delete("/{work_id}/columns/{column_id}")
def remove_column(work: WorkId, column_id: str, bench: Bench, by: By) -> Reply[list[Column]]:
    """Only an empty column, and never the last."""
    bench.columns.remove(work, column_id, by=by)
    return list_columns(work, bench)
