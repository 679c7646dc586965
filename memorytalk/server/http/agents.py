"""Routes that start agents, wait for them, hand a work from one to another, and answer their hooks.

A work is one task, and a worklet is an agent or a shell that is open in it. A hook is a command that an agent runs at
an event such as a prompt. A receipt records what knowledge an agent was given.
"""

import time
from functools import partial
from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from pydantic import Field

from memorytalk.app.agent_control.handoff import Handoffs
from memorytalk.app.agent_control.hooks import Hooks, parse_payload
from memorytalk.app.agent_control.spawner import Spawner
from memorytalk.app.works.delegation import Delegation
from memorytalk.base import limits
from memorytalk.base.notice import NOTICES_HEADER
from memorytalk.base.values.agents import HandedOff, Receipt, Spawned, Waited
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.server.http.common import By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.long_polls import Wait, Waiter
from memorytalk.server.http.works import WorkId
from memorytalk.server.parts import Part
from memorytalk.users.accounts import Accounts

routes = router("/api", "agents")


class Spawn(Input):
    uri: str
    goal: str
    prompt: str | None = Field(default=None, description="An agent's first prompt; by default, the goal")
    after: list[str] = Field(default_factory=list, max_length=limits.PAGE)
    worktree: bool = False
    host: str | None = Field(default=None, min_length=1)


@routes.post("/works/{work_id}/spawn", status_code=201)
def spawn(work: WorkId, body: Spawn, spawner: Part[Spawner], by: By) -> Reply[Spawned]:
    """Create a child work and start an agent in it.

    With `after`, the agent starts once those works are done.
    """
    return ok(spawner.spawn(work, **body.model_dump(), by=by))


@routes.get("/works/{work_id}/wait")
async def wait_for(
    work: WorkId, delegation: Part[Delegation], waiter: Waiter, worklet: str | None = None, wait: Wait = 0
) -> Reply[Waited]:
    """Wait for a work's agents to stop working.

    The wait ends when all of them are idle or have exited, or when one is blocked. With `worklet`, only that worklet
    counts.
    """
    read_states = partial(delegation.agent_states, work, worklet)
    return ok(
        await waiter.until(delegation.agents_checked, read_states, seconds=wait, is_ready=lambda waited: waited.settled)
    )


@routes.get("/works/{work_id}/receipts")
def list_receipts(
    work: WorkId, receipts: Part[Receipts], limit: Limit = 50, before: Number = None
) -> Reply[list[Receipt]]:
    """List what a work's agents were given, newest first."""
    return ok(receipts.of_work(work, limit=limit, before=before))


@routes.post("/hooks/{agent}", response_class=PlainTextResponse)
async def hook(
    agent: str,
    request: Request,
    response: Response,
    accounts: Part[Accounts],
    hooks: Part[Hooks],
    by: By,
    event: str | None = None,
    x_memory_talk_deadline: Annotated[float | None, Header()] = None,
    x_memory_talk_patience: Annotated[float | None, Header()] = None,
) -> str:
    """Answer an agent's hook.

    The body is the payload that the agent gave its hook. The reply is plain text, for the hook to print.
    """
    payload = parse_payload(await request.body(), event)
    # A local hook sends the time at which it stops waiting. A remote hook sends the number of seconds that it will wait
    # (its "patience") instead, because its clock may differ from ours.
    if x_memory_talk_patience is not None:
        x_memory_talk_deadline = time.time() + x_memory_talk_patience
    if not accounts.get(by.name).notices:
        response.headers[NOTICES_HEADER] = "off"
    return await run_in_threadpool(hooks.handle, agent, payload, deadline=x_memory_talk_deadline, by=by)


class Successor(Input):
    uri: str = Field(description="An agent's URI. With no path, it opens where the previous agent ran")


@routes.post("/works/{work_id}/handoff", status_code=201)
def continue_in_another_agent(work: WorkId, body: Successor, handoffs: Part[Handoffs], by: By) -> Reply[HandedOff]:
    """Hand a work over to another agent.

    The new agent's first prompt has the goal, the working notes, the latest rounds and the state of the diff.
    """
    return ok(handoffs.hand_off(work, body.uri, by=by))
