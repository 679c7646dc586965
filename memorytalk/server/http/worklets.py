from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from memorytalk.base.values.agents import Sent
from memorytalk.base.values.trace import Round
from memorytalk.base.values.works import Screen, Worklet
from memorytalk.server.http.common import Bench, By, Input, Limit, Reply, ok, router
from memorytalk.server.http.works import WorkId

routes = router("/api/works/{work_id}/worklets", "worklets")


class WorkletCreate(Input):
    uri: str
    column: str | None = None
    prompt: str | None = Field(default=None, description="Typed once the program is ready for it")
    worktree: bool = Field(default=False, description="Run in the work's own branch and git worktree")
    host: str | None = Field(default=None, min_length=1, description="Run on this host, and not on the server")


class WorkletUpdate(Input):
    collapsed: bool


class WorkletMove(Input):
    column: str
    index: int | None = Field(None, ge=0)


class WorkletInput(Input):
    kind: Literal["text", "keys", "paste"] = "text"
    text: str = ""
    submit: bool = True
    keys: list[str] = Field([], max_length=200)
    force: bool = False


@routes.get("")
def list_worklets(work: WorkId, bench: Bench, closed: bool = False) -> Reply[list[Worklet]]:
    """List the open worklets, or with `closed`, the closed ones, whose rounds can still be read."""
    return ok(bench.worklets.closed(work) if closed else bench.worklets.all(work))


@routes.post("", status_code=201)
def open_worklet(work: WorkId, body: WorkletCreate, bench: Bench, by: By) -> Reply[Worklet]:
    return ok(bench.worklets.open(work, **body.model_dump(), by=by))


@routes.get("/{worklet_id}")
def read_worklet(work: WorkId, worklet_id: str, bench: Bench) -> Reply[Worklet]:
    return ok(bench.worklets.get(work, worklet_id))


@routes.patch("/{worklet_id}")
def update_worklet(work: WorkId, worklet_id: str, body: WorkletUpdate, bench: Bench) -> Reply[list[Worklet]]:
    bench.worklets.set_collapsed(work, worklet_id, body.collapsed)
    return list_worklets(work, bench)


@routes.delete("/{worklet_id}")
def close_worklet(work: WorkId, worklet_id: str, bench: Bench, by: By) -> Reply[None]:
    """End its program and take it off the work. Its trace stays."""
    bench.worklets.close(work, worklet_id, by=by)
    return ok(None)


@routes.post("/{worklet_id}/attach")
def reenter_worklet(work: WorkId, worklet_id: str, bench: Bench, by: By) -> Reply[Worklet]:
    """The same live place; or, if its program has ended, a new start in it."""
    return ok(bench.worklets.reenter(work, worklet_id, by=by))


@routes.post("/{worklet_id}/move")
def move_worklet(work: WorkId, worklet_id: str, body: WorkletMove, bench: Bench, by: By) -> Reply[list[Worklet]]:
    bench.columns.move(bench.worklets.record(work, worklet_id), body.column, body.index, by=by)
    return list_worklets(work, bench)


@routes.post("/{worklet_id}/input")
def send_input(work: WorkId, worklet_id: str, body: WorkletInput, bench: Bench, by: By) -> Reply[Sent]:
    """Type text or press keys. An agent that is `blocked` takes keys only; one that is `busy` needs `force`."""
    if body.kind == "keys":
        return ok(Sent(**vars(bench.terminals.press(work, worklet_id, body.keys, by=by)), confirmed=False))
    paste = body.kind == "paste"
    return ok(bench.driver.send(work, worklet_id, body.text, submit=body.submit, paste=paste, force=body.force, by=by))


@routes.get("/{worklet_id}/rounds")
def read_rounds(
    work: WorkId, worklet_id: str, bench: Bench, limit: Limit = 500, after: str | None = None, before: str | None = None
) -> Reply[list[Round]]:
    """An agent's conversation, or a shell's commands, oldest first. Without a cursor, the latest."""
    worklet = bench.worklets.record(work, worklet_id, closed_too=True).id
    return ok(bench.conversations.rounds(worklet, limit=limit, after=after, before=before))


@routes.get("/{worklet_id}/screen")
def read_screen(
    work: WorkId, worklet_id: str, bench: Bench, history: Annotated[int, Query(ge=0, le=20_000)] = 0
) -> Reply[Screen]:
    """What the terminal shows, with `history` lines from above it. After an exit, its last screen."""
    return ok(bench.terminals.screen(work, worklet_id, history=history))
