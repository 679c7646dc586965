"""Connect a viewer to the terminal of a worklet, which is an agent or a shell in tmux, over a WebSocket.

The client offers the subprotocols `terminal` and `bearer.TOKEN`. Binary messages carry the terminal's bytes in both
directions. Only the client sends text messages, which are the JSON of `Resize`, `Shown` or `ToBottom`.

On an error, the socket closes with code 4000 and the error's code as the reason; `gone` means that the program has
ended. If the worklet's host cannot be reached, it closes with 1013.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Literal

from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from pydantic import Field, TypeAdapter, ValidationError

from memorytalk.errors import HostUnreachable, Invalid, MemoryTalkError
from memorytalk.server.http.common import Input
from memorytalk.server.http.subprotocols import headers_of
from memorytalk.server.parts import Part
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.machines import tmux
from memorytalk.worklets.machines.attachment import Attachment, Size, attached
from memorytalk.worklets.terminals import Terminals
from memorytalk.works.tree import Works

routes = APIRouter()

_PROTOCOL = "terminal"
_NORMAL_CLOSURE = 1000
_REFUSED = 4000
_TRY_AGAIN_LATER = 1013
_MAX_CELLS = 1000  # The limit for both the columns and the rows of a terminal.
# A browser accepts any amount of output, however far behind its screen is. So once this much has been sent but not yet
# drawn, sending pauses until a `Shown` message reports progress.
_MAX_UNSHOWN_BYTES = 256 * 1024
_RECHECK_SECONDS = 1.0  # An open terminal checks this often whether its token has been revoked.

Cells = Annotated[int, Query(ge=1, le=_MAX_CELLS)]


class Resize(Input):
    type: Literal["resize"]
    columns: int = Field(ge=1, le=_MAX_CELLS)
    rows: int = Field(ge=1, le=_MAX_CELLS)


class Shown(Input):
    """The viewer has drawn this many more bytes, so the server may send more."""

    type: Literal["shown"]
    bytes: int = Field(ge=0)


class ToBottom(Input):
    """Leave tmux's scrollback, in which keys do not reach the program."""

    type: Literal["bottom"]


_CONTROL = TypeAdapter[Resize | Shown | ToBottom](Resize | Shown | ToBottom)


@routes.websocket("/api/works/{work_id}/worklets/{worklet_id}/terminal")
async def terminal(
    socket: WebSocket,
    work_id: str,
    worklet_id: str,
    terminals: Part[Terminals],
    works: Part[Works],
    accounts: Part[Accounts],
    columns: Cells = 80,
    rows: Cells = 24,
) -> None:
    token = headers_of(socket.scope).get("authorization", "").partition(" ")[2].strip()

    def attach_command() -> list[str]:
        record, _ = terminals.live(works.get(work_id).id, worklet_id)
        return terminals.tmux_of(record).attach_command(record.id)

    async def until_revoked() -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            if token:  # The home's owner needs no token.
                await run_sync(accounts.bearer, token)  # This raises once the token is revoked.

    # Accept before checking anything, because a browser is not told why a handshake failed.
    await socket.accept(_PROTOCOL if _PROTOCOL in socket.scope["subprotocols"] else None)
    code, reason = _NORMAL_CLOSURE, ""
    try:
        async with attached(await run_sync(attach_command), Size(columns, rows)) as attachment:
            relay = _Relay(socket, attachment)
            await _race(relay.show, relay.listen, until_revoked)
        await run_sync(attach_command)  # This raises if the worklet has ended. Otherwise someone has detached us.
    except WebSocketDisconnect:
        return
    except HostUnreachable as error:
        code, reason = _TRY_AGAIN_LATER, error.code
    except MemoryTalkError as error:
        code, reason = _REFUSED, error.code
    with suppress(WebSocketDisconnect, RuntimeError):  # The viewer may have left meanwhile.
        await socket.close(code, reason)


class _Relay:
    """A relay copies the terminal's output to the socket, and keys and control messages the other way."""

    def __init__(self, socket: WebSocket, attachment: Attachment) -> None:
        self._socket, self._attachment = socket, attachment
        self._unshown_bytes = 0  # The output that was sent, and that the viewer has not yet reported as drawn.
        self._viewer_progress = asyncio.Event()

    async def show(self) -> None:
        while output := await self._attachment.read():
            self._unshown_bytes += len(output)
            try:
                await self._socket.send_bytes(output)
            except RuntimeError as error:  # uvicorn has closed the socket, as it does when it stops.
                raise WebSocketDisconnect from error
            while self._unshown_bytes > _MAX_UNSHOWN_BYTES:
                self._viewer_progress.clear()
                await self._viewer_progress.wait()

    async def listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (keys := message.get("bytes")) is not None:
                await self._attachment.write(tmux.escape_prefix(keys))
            else:
                await self._handle_control(message["text"])
        raise WebSocketDisconnect

    async def _handle_control(self, text: str) -> None:
        try:
            control = _CONTROL.validate_json(text)
        except ValidationError as error:
            raise Invalid("That is not a control message.", hint="Send keys as binary messages.") from error
        match control:
            case Resize():
                self._attachment.resize(Size(control.columns, control.rows))
            case Shown():
                self._unshown_bytes = max(0, self._unshown_bytes - control.bytes)
                self._viewer_progress.set()
            case ToBottom():
                await self._attachment.write(tmux.TO_BOTTOM)


async def _race(*jobs: Callable[[], Coroutine[None, None, None]]) -> None:
    """Run the jobs until one ends. Then cancel the others, wait for them, and raise the first one's error if any."""
    tasks = [asyncio.create_task(job()) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    done.pop().result()
