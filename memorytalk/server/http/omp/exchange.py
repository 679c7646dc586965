"""The Open Memory Protocol's routes that export and import memories. Both stream the file, as it may be large."""

import tempfile
from typing import IO, cast, get_args

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect
from typing_extensions import TypedDict

from memorytalk.base.actor import Actor
from memorytalk.base.settings import Settings
from memorytalk.base.values.exchange import Imported, OnConflict
from memorytalk.errors import Invalid
from memorytalk.knowledge.memories.exchange import export_json, import_memories
from memorytalk.knowledge.memories.store import Memories
from memorytalk.server.http.common import By, router
from memorytalk.server.http.omp.export_file import ExportFile
from memorytalk.server.http.omp.shapes import OmpMemory
from memorytalk.server.parts import Part

routes = router("/v1", "omp")


class OmpExport(TypedDict):
    omp_version: str
    exported_at: str
    server: str
    memories: list[OmpMemory]


_EXPORT_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/OmpExport"}}},
    }
}


@routes.get("/export", response_model=OmpExport)
def omp_export(memories: Part[Memories], by: By) -> StreamingResponse:
    """Export every memory that the caller may see."""
    return StreamingResponse(export_json(memories, by=by), media_type="application/json")


@routes.post("/import", openapi_extra=_EXPORT_AS_BODY)
async def omp_import(
    request: Request, settings: Part[Settings], memories: Part[Memories], by: By, conflict: OnConflict | None = None
) -> Imported:
    """Import memories from an export.

    `conflict` says what to do with a memory that already exists, and is by default `skip`. It may also be a field of
    the body.
    """
    # Save the whole body before importing anything, since `conflict` may be its last field. A `TemporaryFile` has no
    # name on disk, so a crash leaves nothing behind.
    with tempfile.TemporaryFile(dir=settings.home.path) as file:
        try:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        except ClientDisconnect as error:
            raise Invalid("The upload was cut short.", hint="Send it again.") from error
        return await run_in_threadpool(_import, memories, file, conflict, by)


def _import(memories: Memories, file: IO[bytes], conflict: OnConflict | None, by: Actor) -> Imported:
    export = ExportFile(file)
    chosen = conflict or export.conflict or "skip"
    if chosen not in get_args(OnConflict):
        raise Invalid(f"`conflict` must be one of {', '.join(get_args(OnConflict))}.", hint="Nothing was imported.")
    return import_memories(memories, export.records(), conflict=cast(OnConflict, chosen), by=by)
