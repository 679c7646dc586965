"""The Open Memory Protocol's health check."""

from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from typing_extensions import TypedDict

from memorytalk.base.values.exchange import OMP_VERSION
from memorytalk.knowledge.memories.store import Memories
from memorytalk.server.http.common import caller, router
from memorytalk.server.parts import Part

routes = router("/v1", "omp")


class OmpHealth(TypedDict):
    status: Literal["ok"]
    version: str
    compliance: Literal["OMP-Full"]
    memories_count: int


@routes.get("/health")
async def omp_health(request: Request, memories: Part[Memories]) -> OmpHealth:
    """Check that the server is up.

    This needs no key. `memories_count` counts the memories that the caller may see, so it is 0 without one.
    """
    count = 0
    if request.state.bearer or request.state.is_owner:
        # An empty page is enough, because only its total is wanted.
        count = (await run_in_threadpool(memories.page, limit=0, by=await caller(request))).total
    return {"status": "ok", "version": OMP_VERSION, "compliance": "OMP-Full", "memories_count": count}
