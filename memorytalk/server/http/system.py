"""Routes that report on the server itself."""

from memorytalk.app.reports.server_status import ServerStatus
from memorytalk.base.values.system import Health, Info
from memorytalk.server.http.common import Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api/system", "system")


@routes.get("/health")
async def health() -> Reply[Health]:
    """Check that the server is up.

    This needs no token.
    """
    return ok(Health(ok=True))


@routes.get("/info")
def info(status: Part[ServerStatus]) -> Reply[Info]:
    """Return the server's version, where it stores its data, and how far its background jobs have got."""
    return ok(status.info())
