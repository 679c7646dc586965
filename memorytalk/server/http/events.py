import asyncio
import json
import random
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Header
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event

from memorytalk.base.values.changes import Change, ChangeEvent
from memorytalk.server.http.common import Bench, By, router
from memorytalk.server.http.long_polls import Waiter

routes = router("/api", "events")

_BURST_SECONDS, _SPREAD_SECONDS = 0.1, 0.05
# A proxy closes a connection that stays silent, and holds back what it is not told to pass on.
_PING_SECONDS, _PING = 15, format_sse_event(comment="ping")
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
_EACH_EVENT: dict[str, Any] = {"model": Change, "content": {"text/event-stream": {"schema": {"type": "object"}}}}


class _EventStream(StreamingResponse):
    """FastAPI's own passes each event through two queues and writes it alone, while terminals wait for the loop."""

    media_type = "text/event-stream"


async def _listen(bench: Bench) -> AsyncIterator[None]:
    """As a dependency, it ends with the request even if the stream is abandoned in mid-event."""
    with bench.feed.listening():
        await run_in_threadpool(bench.gather_changes)
        yield


@routes.get("/events", response_class=_EventStream, responses={200: _EACH_EVENT}, dependencies=[Depends(_listen)])
async def stream_events(
    bench: Bench, by: By, waiter: Waiter, last_event_id: Annotated[str | None, Header()] = None
) -> _EventStream:
    """Server-sent events, each a `Change`. The first is `reset`, unless the stream can go on from `Last-Event-ID`."""

    async def bursts(last_id: str | None) -> AsyncIterator[bytes]:
        while not waiter.is_over:
            missed = partial(bench.feed.after, last_id)
            events = await waiter.until(bench.feed.grew, missed, _PING_SECONDS, bool, in_memory=True)
            # One change wakes every stream. If they all wrote at once, terminals would wait for the loop.
            await asyncio.sleep(random.uniform(0, _SPREAD_SECONDS))
            if by.key and not bench.accounts.keys.is_valid(by.key):
                return
            last_id = events[-1].id if events else last_id
            yield b"".join(map(_encoded, events)) or _PING
            await asyncio.sleep(_BURST_SECONDS)

    return _EventStream(bursts(last_event_id), headers=_UNBUFFERED)


def _encoded(event: ChangeEvent) -> bytes:
    given = {name: value for name, value in vars(event.change).items() if value is not None}
    return format_sse_event(data_str=json.dumps(given), id=event.id)
