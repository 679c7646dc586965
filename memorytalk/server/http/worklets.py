"""Routes for worklets: the agents, shells and web pages that are open in a work.

A work is one task. A round is one message of an agent's conversation, or one command of a shell.
"""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from memorytalk.app.agent_control.driver import Driver
from memorytalk.base.values.agents import Sent
from memorytalk.base.values.trace import Round
from memorytalk.base.values.works import Screen, Worklet
from memorytalk.server.http.common import By, Input, Limit, Reply, ok, router
from memorytalk.server.http.works import WorkId
from memorytalk.server.parts import Part
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.terminals import Terminals
from memorytalk.works.columns import Columns
from memorytalk.works.trace.conversations import Conversations

routes = router("/api/works/{work_id}/worklets", "worklets")


class WorkletCreate(Input):
    uri: str
    column: str | None = None
    prompt: str | None = Field(default=None, description="Text to type once the program is ready for it")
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
def list_worklets(work: WorkId, worklets: Part[Worklets], closed: bool = False) -> Reply[list[Worklet]]:
    """List a work's open worklets.

    With `closed`, list the closed ones instead. Their rounds can still be read.
    """
    return ok(worklets.closed(work) if closed else worklets.all(work))


@routes.post("", status_code=201)
def open_worklet(work: WorkId, body: WorkletCreate, worklets: Part[Worklets], by: By) -> Reply[Worklet]:
    """Open an agent, a shell or a web page in a work."""
    return ok(worklets.open(work, **body.model_dump(), by=by))


@routes.get("/{worklet_id}")
def read_worklet(work: WorkId, worklet_id: str, worklets: Part[Worklets]) -> Reply[Worklet]:
    """Return a worklet and its state."""
    return ok(worklets.get(work, worklet_id))


@routes.patch("/{worklet_id}")
def update_worklet(
    work: WorkId, worklet_id: str, body: WorkletUpdate, worklets: Part[Worklets]
) -> Reply[list[Worklet]]:
    """Collapse or expand a worklet in the web interface."""
    worklets.set_collapsed(work, worklet_id, body.collapsed)
    return list_worklets(work, worklets)


@routes.delete("/{worklet_id}")
def close_worklet(work: WorkId, worklet_id: str, worklets: Part[Worklets], by: By) -> Reply[None]:
    """Close a worklet.

    Its program is ended. Its trace, the record of what happened in it, remains.
    """
    worklets.close(work, worklet_id, by=by)
    return ok(None)


@routes.post("/{worklet_id}/attach")
def reenter_worklet(work: WorkId, worklet_id: str, worklets: Part[Worklets], by: By) -> Reply[Worklet]:
    """Return to a worklet, and start its program again if that has ended."""
    return ok(worklets.reenter(work, worklet_id, by=by))


@routes.post("/{worklet_id}/move")
def move_worklet(
    work: WorkId, worklet_id: str, body: WorkletMove, columns: Part[Columns], worklets: Part[Worklets], by: By
) -> Reply[list[Worklet]]:
    """Move a worklet to a position in a column."""
    columns.move(worklets.record(work, worklet_id), body.column, body.index, by=by)
    return list_worklets(work, worklets)


@routes.post("/{worklet_id}/input")
def send_input(
    work: WorkId, worklet_id: str, body: WorkletInput, terminals: Part[Terminals], driver: Part[Driver], by: By
) -> Reply[Sent]:
    """Type text or press keys in a worklet's terminal.

    A `blocked` agent accepts only keys, and a `busy` one needs `force`.
    """
    if body.kind == "keys":  # An agent's hook confirms that a prompt arrived, but nothing confirms a key press.
        return ok(Sent(**vars(terminals.press(work, worklet_id, body.keys, by=by)), confirmed=False))
    paste = body.kind == "paste"
    return ok(driver.send(work, worklet_id, body.text, submit=body.submit, paste=paste, force=body.force, by=by))


@routes.get("/{worklet_id}/rounds")
def read_rounds(
    work: WorkId,
    worklet_id: str,
    worklets: Part[Worklets],
    conversations: Part[Conversations],
    limit: Limit = 500,
    after: str | None = None,
    before: str | None = None,
) -> Reply[list[Round]]:
    """Read an agent's conversation, or a shell's commands, oldest first.

    Without `after` or `before`, the reply has the latest rounds.
    """
    worklet = worklets.record(work, worklet_id, closed_too=True).id
    return ok(conversations.rounds(worklet, limit=limit, after=after, before=before))


@routes.get("/{worklet_id}/screen")
def read_screen(
    work: WorkId, worklet_id: str, terminals: Part[Terminals], history: Annotated[int, Query(ge=0, le=20_000)] = 0
) -> Reply[Screen]:
    """Read the text on a worklet's terminal.

    `history` adds that many lines of scrollback. After the program has exited, the reply is its last screen.
    """
    return ok(terminals.screen(work, worklet_id, history=history))
