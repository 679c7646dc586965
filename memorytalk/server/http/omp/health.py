from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from typing_extensions import TypedDict

from memorytalk.base.values.exchange import OMP_VERSION
from memorytalk.server.http.common import Bench, caller, router

routes = router("/v1", "omp")


class OmpHealth(TypedDict):
    status: Literal["ok"]
    version: str
    compliance: Literal["OMP-Full"]
    memories_count: int


@routes.get("/health")
async def omp_health(request: Request, bench: Bench) -> OmpHealth:
    """Needs no key. It counts the memories that the caller may see, which for a stranger is none."""
    count = 0
    if request.state.bearer or request.state.is_owner:
        count = (await run_in_threadpool(bench.memories.page, limit=0, by=await caller(request, bench))).total
    return {"status": "ok", "version": OMP_VERSION, "compliance": "OMP-Full", "memories_count": count}
