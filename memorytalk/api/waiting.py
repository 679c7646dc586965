"""Requests that wait for news."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, TypeVar

from fastapi import Depends, Query
from fastapi.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from memorytalk import limits
from memorytalk.background import Signal

T = TypeVar("T")


class Waiting:
    def __init__(self) -> None:
        self._over, self._ended = False, Signal()

    def end(self) -> None:
        """Answer every waiter now, as if its time were up. A stopping server would otherwise cut them off."""
        self._over = True
        self._ended.fire()

    async def until(self, signal: Signal, look: Callable[[], T], seconds: float, found: Callable[[T], object]) -> T:
        """Look again at each signal until something is found or the time is up. Holds no thread while it waits."""
        loop, stirred = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + seconds
        with signal.connected(lambda: loop.call_soon_threadsafe(stirred.set)), self._ended.connected(stirred.set):
            while not found(result := await run_in_threadpool(look)) and loop.time() < deadline and not self._over:
                with suppress(TimeoutError):
                    await asyncio.wait_for(stirred.wait(), deadline - loop.time())
                stirred.clear()
        return result


async def _waiting(connection: HTTPConnection) -> Waiting:
    waiting: Waiting = connection.app.state.waiting
    return waiting


Waiter = Annotated[Waiting, Depends(_waiting)]
Wait = Annotated[float, Query(ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for something new")]
