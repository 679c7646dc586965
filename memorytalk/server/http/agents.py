import time
from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from pydantic import Field

from memorytalk.app.agent_control.hooks import parse_payload
from memorytalk.base import limits
from memorytalk.base.notice import NOTICES_HEADER
from memorytalk.base.values.agents import HandedOff, Receipt, Spawned, Waited
from memorytalk.server.http.common import Bench, By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.long_polls import Wait, Waiter
from memorytalk.server.http.works import WorkId

routes = router("/api", "agents")


class Spawn(Input):
    uri: str
    goal: str
    prompt: str | None = Field(default=None, description="An agent's first prompt; by default, the goal")
    after: list[str] = Field(default_factory=list, max_length=limits.PAGE)
    worktree: bool = False
    host: str | None = Field(default=None, min_length=1)


@routes.post("/works/{work_id}/spawn", status_code=201)
def spawn(work: WorkId, body: Spawn, bench: Bench, by: By) -> Reply[Spawned]:
    """Make a child and start its agent; with `after`, once those works are done."""
    return ok(bench.spawner.spawn(work, **body.model_dump(), by=by))


@routes.get("/works/{work_id}/wait")
async def wait_for(
    work: WorkId, bench: Bench, waiter: Waiter, worklet: str | None = None, wait: Wait = 0
) -> Reply[Waited]:
    """Until the worklet, or each of the work's agents, is idle or has exited, or one is blocked."""

    def look() -> Waited:
        return bench.watcher.standing(work, worklet, launch_pending=not worklet and bench.spawner.is_pending(work))

    return ok(await waiter.until(bench.watcher.looked, look, wait, lambda waited: waited.settled))


@routes.get("/works/{work_id}/receipts")
def list_receipts(work: WorkId, bench: Bench, limit: Limit = 50, before: Number = None) -> Reply[list[Receipt]]:
    """What the work's agents were given, newest first."""
    return ok(bench.receipts.of_work(work, limit=limit, before=before))


@routes.post("/hooks/{agent}", response_class=PlainTextResponse)
async def hook(
    agent: str,
    request: Request,
    response: Response,
    bench: Bench,
    by: By,
    event: str | None = None,
    x_memory_talk_deadline: Annotated[float | None, Header()] = None,
    x_memory_talk_patience: Annotated[float | None, Header()] = None,
) -> str:
    """Takes the payload that an agent gave its hook. The answer, with no envelope, is what the hook should print."""
    payload = parse_payload(await request.body(), event)
    if x_memory_talk_patience is not None:  # Another machine's clock may differ.
        x_memory_talk_deadline = time.time() + x_memory_talk_patience
    if not bench.accounts.get(by.name).notices:
        response.headers[NOTICES_HEADER] = "off"
    return await run_in_threadpool(bench.hooks.handle, agent, payload, deadline=x_memory_talk_deadline, by=by)


class Successor(Input):
    uri: str = Field(description="An agent's URI. With no path, it opens where the previous agent ran")


@routes.post("/works/{work_id}/handoff", status_code=201)
def continue_in_another_agent(work: WorkId, body: Successor, bench: Bench, by: By) -> Reply[HandedOff]:
    """Its first prompt holds the goal, the working notes, the latest rounds and the state of the diff."""
    return ok(bench.handoffs.hand_off(work, body.uri, by=by))
