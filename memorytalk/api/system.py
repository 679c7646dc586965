from memorytalk.api.common import Bench, Reply, ok, router
from memorytalk.models.system import Health, Info

routes = router("/api/system", "system")


@routes.get("/health")
async def health() -> Reply[Health]:
    return ok(Health(ok=True))


@routes.get("/info")
def info(bench: Bench) -> Reply[Info]:
    """Where the data lives, and how far the index lags."""
    return ok(bench.info())
