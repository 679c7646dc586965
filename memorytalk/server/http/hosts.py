"""Routes for the other machines on which the server starts worklets (agents and shells) over SSH."""

from pydantic import Field

from memorytalk.base.values.hosts import Host
from memorytalk.server.http.common import By, Input, Reply, ok, router
from memorytalk.server.parts import Part
from memorytalk.worklets.machines.hosts import Hosts

routes = router("/api/hosts", "hosts")


class HostCreate(Input):
    name: str
    destination: str = Field(description="`user@box`, or a name from the ssh config")
    port: int | None = None
    config: str | None = Field(default=None, description="An ssh config file on the server, in place of the user's")
    options: list[str] = Field(default_factory=list, max_length=50, description="As `ssh -o` takes them: `Name=value`")


@routes.get("")
def list_hosts(hosts: Part[Hosts]) -> Reply[list[Host]]:
    """List the hosts on which worklets can run."""
    return ok(hosts.all())


@routes.post("", status_code=201)
def add_host(body: HostCreate, hosts: Part[Hosts], by: By) -> Reply[Host]:
    """Add a host.

    The server connects to it, and checks that it has what a worklet needs. Only `admin` may do this.
    """
    return ok(hosts.add(**body.model_dump(), by=by))


@routes.delete("/{name}")
def remove_host(name: str, hosts: Part[Hosts], by: By) -> Reply[None]:
    """Remove a host.

    This is refused while the host has open worklets. Only `admin` may do this.
    """
    hosts.remove(name, by=by)
    return ok(None)
