"""A worklet's terminal, over a WebSocket.

Offer the subprotocols `terminal` and `bearer.TOKEN`. Binary messages are the terminal's bytes, both ways. Text
messages, from the viewer only, are the JSON of `Resize`, `Shown` or `ToBottom`. A refusal closes the socket with
4000, and the error's code as the reason: `gone` says that the program has ended. While its host cannot be
reached, the socket closes with 1013.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Literal

from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from pydantic import Field, TypeAdapter, ValidationError

from memorytalk.errors import HostUnreachable, Invalid, MemoryTalkError
from memorytalk.server.http.common import Bench, Input
from memorytalk.server.http.subprotocols import headers_of
from memorytalk.worklets.machines import tmux
from memorytalk.worklets.machines.attachment import Attachment, Size, attached

routes = APIRouter()

_PROTOCOL = "terminal"
_REFUSED = 4000
_TRY_AGAIN_LATER = 1013
_MOST_CELLS = 1000
# A browser takes all that it is sent, however far behind its screen is. So we wait for it to say what it has shown.
_MOST_UNSHOWN_BYTES = 256 * 1024
_RECHECK_SECONDS = 1.0

Cells = Annotated[int, Query(ge=1, le=_MOST_CELLS)]


class Resize(Input):
    type: Literal["resize"]
    columns: int = Field(ge=1, le=_MOST_CELLS)
    rows: int = Field(ge=1, le=_MOST_CELLS)


class Shown(Input):
    type: Literal["shown"]
    bytes: int = Field(ge=0)


class ToBottom(Input):
    """Leave the scrollback, which swallows keys."""

    type: Literal["bottom"]


_CONTROL = TypeAdapter[Resize | Shown | ToBottom](Resize | Shown | ToBottom)


@routes.websocket("/api/works/{work_id}/worklets/{worklet_id}/terminal")
async def terminal(
    socket: WebSocket, work_id: str, worklet_id: str, bench: Bench, columns: Cells = 80, rows: Cells = 24
) -> None:
    token = headers_of(socket.scope).get("authorization", "").partition(" ")[2].strip()

    def attach_command() -> list[str]:
        record, _ = bench.terminals.live(bench.works.get(work_id).id, worklet_id)
        return bench.terminals.tmux_of(record).attach_command(record.id)

    async def until_revoked() -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            if token:  # The home's owner has none.
                await run_sync(bench.accounts.bearer, token)

    # Accepted first, since a browser is not told why a handshake failed.
    await socket.accept(_PROTOCOL if _PROTOCOL in socket.scope["subprotocols"] else None)
    code, reason = 1000, ""
    try:
        async with attached(await run_sync(attach_command), Size(columns, rows)) as attachment:
            relay = _Relay(socket, attachment)
            await _race(relay.show, relay.listen, until_revoked)
        await run_sync(attach_command)  # Says so if the worklet has ended. Otherwise someone has detached us.
    except WebSocketDisconnect:
        return
    except HostUnreachable as error:
        code, reason = _TRY_AGAIN_LATER, error.code
    except MemoryTalkError as error:
        code, reason = _REFUSED, error.code
    with suppress(WebSocketDisconnect, RuntimeError):  # The viewer may have left meanwhile.
        await socket.close(code, reason)


class _Relay:
    def __init__(self, socket: WebSocket, attachment: Attachment) -> None:
        self._socket, self._attachment = socket, attachment
        self._unshown, self._progress = 0, asyncio.Event()

    async def show(self) -> None:
        while output := await self._attachment.read():
            self._unshown += len(output)
            try:
                await self._socket.send_bytes(output)
            except RuntimeError as error:  # uvicorn has closed the socket, as it does when it stops.
                raise WebSocketDisconnect from error
            while self._unshown > _MOST_UNSHOWN_BYTES:
                self._progress.clear()
                await self._progress.wait()

    async def listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (keys := message.get("bytes")) is not None:
                await self._attachment.write(tmux.for_the_program(keys))
            else:
                await self._obey(message["text"])
        raise WebSocketDisconnect

    async def _obey(self, text: str) -> None:
        try:
            control = _CONTROL.validate_json(text)
        except ValidationError as error:
            raise Invalid("That is not a control message.", hint="Send keys as binary messages.") from error
        match control:
            case Resize():
                self._attachment.resize(Size(control.columns, control.rows))
            case Shown():
                self._unshown = max(0, self._unshown - control.bytes)
                self._progress.set()
            case ToBottom():
                await self._attachment.write(tmux.TO_BOTTOM)


async def _race(*jobs: Callable[[], Coroutine[None, None, None]]) -> None:
    """Ends as the first of them does, once the others have stopped."""
    tasks = [asyncio.create_task(job()) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    done.pop().result()
