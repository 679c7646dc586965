from pathlib import Path

from pydantic import Field

from memorytalk.base.text import printable
from memorytalk.base.values.sync import HeldBack, SyncReport
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api/metas", "metas")


class SyncRequest(Input):
    remote: str | None = Field(default=None, description="A URL, a path or a remote's name; by default the remembered")
    directory: str | None = Field(default=None, description="Where on the server a relative path starts")
    remember: bool = Field(default=False, description="Use this remote from now on, as the first one is")


@routes.post("/sync")
def sync(bench: Bench, by: By, body: SyncRequest | None = None) -> Reply[SyncReport]:
    """Fetch, merge and push. Only admin and the home's owner may name the remote."""
    body = body or SyncRequest()
    directory = Path(printable(body.directory)) if body.directory else None
    return ok(bench.sync.run(body.remote, directory=directory, remember=body.remember, by=by))


@routes.get("/held-back")
def held_back(bench: Bench) -> Reply[list[HeldBack]]:
    """The incoming commits that were refused, newest first."""
    return ok(bench.sync.held_back())
