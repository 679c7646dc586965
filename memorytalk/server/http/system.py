from memorytalk.base.values.system import Health, Info
from memorytalk.server.http.common import Bench, Reply, ok, router

routes = router("/api/system", "system")


@routes.get("/health")
async def health() -> Reply[Health]:
    return ok(Health(ok=True))


@routes.get("/info")
def info(bench: Bench) -> Reply[Info]:
    """Where the data lives, and how far the index lags."""
    return ok(bench.info())
