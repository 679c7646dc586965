"""Define the request fields and the URL pattern that the routes for the metas share.

The metas are the git repository of the team's knowledge. An object is one entry in it, and its layer is its type.
"""

from pydantic import Field

from memorytalk.server.http.common import Input

# This ends the path of each route that names one object.
OBJECT_PATH = "/{layer}/{path:anypath}"


class InsistRequest(Input):
    # `insist` skips the check for secrets only when a person sends it. An agent's write is refused all the same.
    insist: bool = Field(default=False, description="Write it despite a likely secret. An agent cannot use this")


class Reasoned(InsistRequest):
    reason: str | None = None
