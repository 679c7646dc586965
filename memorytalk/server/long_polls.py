"""Requests that wait for news."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from anyio.to_thread import run_sync

from memorytalk.base.background import Signal
from memorytalk.base.priority import step_back

T = TypeVar("T")


class LongPolls:
    def __init__(self) -> None:
        self.is_over, self._ended = False, Signal()

    def end(self) -> None:
        """Answer every waiter now, as if its time were up. A stopping server would otherwise cut them off."""
        self.is_over = True
        self._ended.fire()

    async def until(
        self,
        signal: Signal,
        look: Callable[[], T],
        seconds: float,
        found: Callable[[T], object],
        *,
        in_memory: bool = False,
    ) -> T:
        """Look again at each signal until something is found or the time is up. Holds no thread while it waits.

        A look that is `in_memory` cannot block, so it needs no thread at all.
        """
        loop, stirred = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + seconds
        with signal.connected(lambda: loop.call_soon_threadsafe(stirred.set)), self._ended.connected(stirred.set):
            while True:
                result = look() if in_memory else await run_sync(look)
                if found(result) or loop.time() >= deadline or self.is_over:
                    return result
                step_back()
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await stirred.wait()
                stirred.clear()
