"""Define what the requests of the routes that write to the metas have in common."""

from pydantic import Field

from memorytalk.server.http.common import Input

# This ends the path of each route that names one object.
OBJECT_PATH = "/{layer}/{path:anypath}"


class InsistRequest(Input):
    # `insist` skips the check for secrets only when a person sends it. An agent's write is refused all the same.
    insist: bool = Field(default=False, description="Write it despite a likely secret. An agent cannot use this")


class Reasoned(InsistRequest):
    reason: str | None = None
