"""What a route that waits for news takes."""

from typing import Annotated

from fastapi import Depends, Query
from starlette.requests import HTTPConnection

from memorytalk.base import limits
from memorytalk.server.long_polls import LongPolls


async def _waiting(connection: HTTPConnection) -> LongPolls:
    waiting: LongPolls = connection.app.state.waiting
    return waiting


Waiter = Annotated[LongPolls, Depends(_waiting)]
Wait = Annotated[float, Query(ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for something new")]
