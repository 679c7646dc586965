"""The parameter types of a route that can wait for a change before it replies."""

from typing import Annotated

from fastapi import Query

from memorytalk.base import limits
from memorytalk.server.long_polls import LongPolls
from memorytalk.server.parts import Part

Waiter = Part[LongPolls]
Wait = Annotated[float, Query(ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for something new")]
