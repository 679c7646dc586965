"""Run a command such as `tmux attach` on a pseudo-terminal, so that one viewer in a browser can use it.

The terminal is read and written through the asyncio event loop.
"""

import asyncio
import os
import signal
import subprocess
import termios
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from memorytalk.base.phrases import Phrase
from memorytalk.errors import PlatformFailure

_READ_BYTES = 64 * 1024


@dataclass(frozen=True)
class Size:
    columns: int
    rows: int


class Attachment:
    def __init__(self, argv: Sequence[str], size: Size) -> None:
        # tmux refuses to attach from what looks like the inside of another tmux.
        environment = {name: value for name, value in os.environ.items() if name != "TMUX"}
        self._terminal, far_end = os.openpty()
        try:
            termios.tcsetwinsize(far_end, (size.rows, size.columns))
            self._process = subprocess.Popen(
                argv,
                stdin=far_end,
                stdout=far_end,
                stderr=far_end,
                env=environment | {"TERM": "xterm-256color"},
                start_new_session=True,
            )
        except BaseException:
            os.close(self._terminal)
            raise
        finally:
            os.close(far_end)
        os.set_blocking(self._terminal, False)

    async def read(self) -> bytes:
        """Wait for output and return it. Return empty bytes once the program has ended."""
        loop = asyncio.get_running_loop()
        while True:
            await self._ready(loop.add_reader, loop.remove_reader)
            try:
                return os.read(self._terminal, _READ_BYTES)
            except BlockingIOError:
                continue
            except OSError:  # Linux reports the end of a pseudo-terminal as an error.
                return b""

    async def write(self, data: bytes) -> None:
        """Write all of `data`, waiting until the program has accepted it or has ended."""
        loop, unwritten = asyncio.get_running_loop(), memoryview(data)
        with suppress(OSError):
            while unwritten:
                try:
                    unwritten = unwritten[os.write(self._terminal, unwritten) :]
                except BlockingIOError:
                    await self._ready(loop.add_writer, loop.remove_writer)

    def resize(self, size: Size) -> None:
        with suppress(termios.error):
            termios.tcsetwinsize(self._terminal, (size.rows, size.columns))
        # The pseudo-terminal is not the program's controlling terminal, so the kernel does not signal the resize.
        self._process.send_signal(signal.SIGWINCH)

    def close(self) -> None:
        self._process.kill()
        os.close(self._terminal)
        self._process.wait()

    async def _ready(self, watch: Callable[[int, Callable[[], None]], None], unwatch: Callable[[int], bool]) -> None:
        ready = asyncio.Event()
        watch(self._terminal, ready.set)
        try:
            await ready.wait()
        finally:
            unwatch(self._terminal)


@asynccontextmanager
async def attached(argv: Sequence[str], size: Size) -> AsyncIterator[Attachment]:
    try:
        attachment = await asyncio.to_thread(Attachment, argv, size)
    except OSError as error:
        raise PlatformFailure(
            Phrase("terminal.cannot_open", "Cannot open a terminal: {}.", error.strerror), hint="Close some, and retry."
        ) from error
    try:
        yield attachment
    finally:
        await asyncio.shield(asyncio.to_thread(attachment.close))
