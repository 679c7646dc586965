import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import Depends, Header
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent

from memorytalk.api.common import Bench, By, router
from memorytalk.api.waiting import Waiter
from memorytalk.models.changes import Change

routes = router("/api", "events")

_BURST_SECONDS = 0.1
_WAIT_SECONDS = 60


async def _listen(bench: Bench) -> AsyncIterator[None]:
    """As a dependency, it ends with the request even if the stream is abandoned in mid-event."""
    with bench.feed.listening():
        await run_in_threadpool(bench.gather_changes)
        yield


@routes.get("/events", response_class=EventSourceResponse, dependencies=[Depends(_listen)])
async def stream_events(
    bench: Bench, by: By, waiter: Waiter, last_event_id: Annotated[str | None, Header()] = None
) -> AsyncIterator[Change | ServerSentEvent]:
    """Server-sent events, each a `Change`. The first is `reset`, unless the stream can go on from `Last-Event-ID`."""
    while not waiter.is_over:
        events = await waiter.until(bench.feed.grew, partial(bench.feed.after, last_event_id), _WAIT_SECONDS, bool)
        if by.key and all(key.id != by.key for key in bench.accounts.keys.visible_to(by)):
            return
        for event in events:
            last_event_id = event.id
            yield ServerSentEvent(id=event.id, data={k: v for k, v in vars(event.change).items() if v is not None})
        await asyncio.sleep(_BURST_SECONDS)
