"""Let a request wait for a change without occupying a thread."""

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
        self.is_over = False  # It becomes true when the server begins to stop.
        self._ended = Signal()

    def end(self) -> None:
        """Answer every waiting request now, as if it had timed out. A stopping server would otherwise cut them off."""
        self.is_over = True
        self._ended.fire()

    async def until(
        self,
        signal: Signal,
        read: Callable[[], T],
        seconds: float,
        is_ready: Callable[[T], object],
        *,
        in_memory: bool = False,
    ) -> T:
        """Call `read` now and after each signal, until `is_ready` accepts its result or the time is up.

        Return the last result. `read` runs on a thread, unless `in_memory` promises that it cannot block.
        """
        loop = asyncio.get_running_loop()
        woken = asyncio.Event()
        deadline = loop.time() + seconds
        with signal.connected(lambda: loop.call_soon_threadsafe(woken.set)), self._ended.connected(woken.set):
            while True:
                result = read() if in_memory else await run_sync(read)
                if is_ready(result) or loop.time() >= deadline or self.is_over:
                    return result
                step_back()  # Background jobs pause for a request, so let them run while this one waits.
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await woken.wait()
                woken.clear()
