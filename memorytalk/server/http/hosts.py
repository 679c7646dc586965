from pydantic import Field

from memorytalk.base.values.hosts import Host
from memorytalk.server.http.common import Bench, By, Input, Reply, ok, router

routes = router("/api/hosts", "hosts")


class HostCreate(Input):
    name: str
    destination: str = Field(description="`user@box`, or a name from the ssh config")
    port: int | None = None
    config: str | None = Field(default=None, description="An ssh config file on the server, in place of the user's")
    options: list[str] = Field(default_factory=list, max_length=50, description="As `ssh -o` takes them: `Name=value`")


@routes.get("")
def list_hosts(bench: Bench) -> Reply[list[Host]]:
    return ok(bench.hosts.all())


@routes.post("", status_code=201)
def add_host(body: HostCreate, bench: Bench, by: By) -> Reply[Host]:
    """Connect, and check that it has what a worklet needs. For admin only."""
    return ok(bench.hosts.add(**body.model_dump(), by=by))


@routes.delete("/{name}")
def remove_host(name: str, bench: Bench, by: By) -> Reply[None]:
    """Refused while it has open worklets. For admin only."""
    bench.hosts.remove(name, by=by)
    return ok(None)
