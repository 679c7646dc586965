"""The stream of server-sent events that tells the web page and scripts what has changed."""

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

from memorytalk.app.events.detectors import Detectors
from memorytalk.app.events.feed import Feed
from memorytalk.base.values.changes import Change, ChangeEvent
from memorytalk.server.http.common import By, router
from memorytalk.server.http.long_polls import Waiter
from memorytalk.server.parts import Part
from memorytalk.users.accounts import Accounts

routes = router("/api", "events")

# A stream pauses for this long after each write, so that a burst of events is sent together.
_BURST_SECONDS = 0.1
# A stream waits a random time of up to this long before each write.
_SPREAD_SECONDS = 0.05
# A proxy closes a silent connection, so an idle stream sends a ping this often.
_PING_SECONDS = 15
_PING = format_sse_event(comment="ping")
# A proxy buffers a response unless these headers tell it not to.
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
# This describes the stream's events in the OpenAPI document.
_EACH_EVENT: dict[str, Any] = {"model": Change, "content": {"text/event-stream": {"schema": {"type": "object"}}}}


class _EventStream(StreamingResponse):
    """This response writes a burst of events at once.

    FastAPI's response for server-sent events passes each event through two queues and writes it separately, which
    delays the web terminals that share the event loop.
    """

    media_type = "text/event-stream"


async def _listen(feed: Part[Feed], detectors: Part[Detectors]) -> AsyncIterator[None]:
    """Count the request as a listener until it ends.

    This is a dependency, so that it ends with the request even if the stream is abandoned in the middle of an event.
    """
    with feed.listening():
        await run_in_threadpool(detectors.catch_up, feed)
        yield


@routes.get("/events", response_class=_EventStream, responses={200: _EACH_EVENT}, dependencies=[Depends(_listen)])
async def stream_events(
    feed: Part[Feed],
    accounts: Part[Accounts],
    by: By,
    waiter: Waiter,
    last_event_id: Annotated[str | None, Header()] = None,
) -> _EventStream:
    """Stream changes as server-sent events.

    Each event is a `Change`. Unless the stream can resume from `Last-Event-ID`, the first has the topic `reset`, which
    means that anything may have changed.
    """

    async def bursts(last_id: str | None) -> AsyncIterator[bytes]:
        while not waiter.is_over:
            read_new_events = partial(feed.after, last_id)
            events = await waiter.until(
                feed.grew, read_new_events, seconds=_PING_SECONDS, is_ready=bool, in_memory=True
            )
            # One change wakes every stream. If they all wrote at once, they would hold up the event loop, and the web
            # terminals that share it would lag.
            await asyncio.sleep(random.uniform(0, _SPREAD_SECONDS))
            # End the stream if its key has been revoked since the request began.
            if by.key and not accounts.keys.is_valid(by.key):
                return
            last_id = events[-1].id if events else last_id
            yield b"".join(map(_encoded, events)) or _PING
            await asyncio.sleep(_BURST_SECONDS)

    return _EventStream(bursts(last_event_id), headers=_UNBUFFERED)


def _encoded(event: ChangeEvent) -> bytes:
    fields = {name: value for name, value in vars(event.change).items() if value is not None}
    return format_sse_event(data_str=json.dumps(fields), id=event.id)
