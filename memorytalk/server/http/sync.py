"""Routes that share the metas with other homes through a git remote.

The metas are the git repository of the team's knowledge, and a home is one installation's data folder.
"""

from pathlib import Path

from pydantic import Field

from memorytalk.base.text import printable
from memorytalk.base.values.sync import HeldBack, SyncReport
from memorytalk.knowledge.metas.sync.exchange import Sync
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api/metas", "metas")


class SyncRequest(Input):
    remote: str | None = Field(
        default=None, description="A URL, a path or a remote's name. By default, the remembered remote"
    )
    directory: str | None = Field(
        default=None, description="The directory on the server from which a relative path is resolved"
    )
    remember: bool = Field(
        default=False, description="Use this remote from now on. The first remote is always remembered"
    )


@routes.post("/sync")
def sync(syncer: Part[Sync], by: By, body: SyncRequest | None = None) -> Reply[SyncReport]:
    """Sync the metas with a git remote: fetch, merge and push.

    Only `admin` and the home's owner may name the remote.
    """
    body = body or SyncRequest()
    directory = Path(printable(body.directory)) if body.directory else None
    return ok(syncer.run(body.remote, directory=directory, remember=body.remember, by=by))


@routes.get("/held-back")
def held_back(sync: Part[Sync]) -> Reply[list[HeldBack]]:
    """List the incoming commits that had files which a sync refused, newest first."""
    return ok(sync.held_back())
