from dataclasses import replace
from itertools import chain
from typing import Annotated, Any

from fastapi import Depends, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.values.erasure import Erasure
from memorytalk.base.values.exchange import Chat, Imported, OnConflict
from memorytalk.base.values.memories import Erased, Memory, MemoryPage, MemoryType, Remembered
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.recall import FoundMemories
from memorytalk.knowledge.memories import exchange
from memorytalk.knowledge.memories.store import Filter
from memorytalk.server.http.common import Bench, By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.metas import InsistRequest
from memorytalk.server.http.recall import Question
from memorytalk.server.http.works import WorkId

routes = router("/api", "memories")

_TTL = "Such as 90s, 30m, 12h, 7d, 2w or never"
_BASE_REV = "The `rev` that you read. If it has changed since, this is refused"


class MemoryCreate(Input):
    content: str = Field(max_length=limits.TEXT_CHARACTERS)
    type: MemoryType = "semantic"
    tags: list[str] = Field([], description="At most 20")
    project: str | None = Field(None, description="By default the work's, else the directory's. Empty for none")
    directory: str | None = Field(None, max_length=4096, description="On the server")
    ttl: str = Field("never", description=_TTL)
    shared: bool | None = Field(None, description="By default, only in a work")
    quote: str | None = Field(None, max_length=limits.TEXT_CHARACTERS, description="The person's exact words")
    paths: list[str] = Field([], description="Patterns as in `.gitignore`, for an instruction about some files only")
    replaces: str | None = Field(None, max_length=4096, description="The id of a memory, or the path of a card")


class MemoryUpdate(Input):
    content: str | None = Field(None, max_length=limits.TEXT_CHARACTERS)
    type: MemoryType | None = None
    tags: list[str] | None = None
    project: str | None = Field(None, description="Empty for none")
    ttl: str | None = Field(None, description=_TTL)
    shared: bool | None = None
    paths: list[str] | None = Field(None, description="The files at which it is given, as in .gitignore")
    base_rev: str | None = Field(None, description=_BASE_REV)


class PruneRequest(Input):
    days: int = Field(ge=0, le=36_500)
    dry_run: bool = False


class Promotion(InsistRequest):
    card: str | None = Field(None, description="Its path. By default its first words, in the project's folder")
    text: str | None = Field(None, max_length=limits.TEXT_CHARACTERS, description="By default the memory's")
    forbid: list[str] = Field([], max_length=50, description="Regular expressions that no new line may match")
    paths: list[str] | None = Field(None, max_length=50, description="As in .gitignore. By default the memory's")
    base_rev: str | None = Field(None, description=_BASE_REV)


class MemoryImport(Input):
    memories: list[Any]
    conflict: OnConflict = "skip"


class NoteCreate(Input):
    text: str = Field(max_length=limits.TEXT_CHARACTERS)


def _filter(
    bench: Bench,
    type: MemoryType | None = None,
    tag: Annotated[list[str] | None, Query(max_length=20, description="All must match")] = None,
    project: str | None = None,
    owner: str | None = None,
    shared_only: bool = False,
    is_note: Annotated[bool | None, Query(description="Only working notes, or none of them")] = None,
    is_instruction: Annotated[bool | None, Query(description="Only people's instructions, or none of them")] = None,
) -> Filter:
    return Filter(
        type=type,
        tags=tag or (),
        namespace=bench.memory_actions.namespace(project),
        owner=owner,
        shared_only=shared_only,
        is_note=is_note,
        is_instruction=is_instruction,
    )


Wanted = Annotated[Filter, Depends(_filter)]


@routes.get("/memories")
def list_memories(wanted: Wanted, bench: Bench, by: By, limit: Limit = 50, offset: Number = 0) -> Reply[MemoryPage]:
    """The caller's own and the shared ones, newest first."""
    page = bench.memories.page(wanted, limit=limit, offset=offset or 0, by=by)
    return ok(replace(page, memories=bench.instruction_lists.counted(page.memories)))


@routes.post("/memories", status_code=201)
def add_memory(body: MemoryCreate, bench: Bench, by: By) -> Reply[Remembered]:
    """Store a memory. It is an instruction if the caller's user typed `quote` in the caller's session."""
    return ok(bench.memory_actions.remember(**body.model_dump(), by=by))


@routes.get("/memories/search")
def search_memories(q: Question, wanted: Wanted, bench: Bench, by: By, limit: Limit = 20) -> Reply[FoundMemories]:
    found = bench.search.memories(q, wanted, limit=limit, by=by)
    return ok(replace(found, memories=bench.instruction_lists.counted(found.memories)))


@routes.get("/memories/projects")
def list_projects_of_memories(bench: Bench, by: By) -> Reply[list[str]]:
    return ok(bench.memories.projects(by=by))


@routes.get("/chats")
def list_chats(bench: Bench, by: By, limit: Limit = 50, offset: Number = 0) -> Reply[list[Chat]]:
    """The conversations that the caller's chat tools have saved, latest first."""
    return ok(bench.chats.recent(limit=limit, offset=offset or 0, by=by))


@routes.get("/memories/export", response_model=Reply[dict[str, Any]])
def export_memories(bench: Bench, by: By) -> StreamingResponse:
    """An Open Memory Protocol export of all that the caller may see."""
    pieces = chain(['{"message": "ok", "data": '], exchange.export_json(bench.memories, by=by), ["}"])
    return StreamingResponse(pieces, media_type="application/json")


@routes.post("/memories/import")
def import_memories(body: MemoryImport, bench: Bench, by: By) -> Reply[Imported]:
    """Open Memory Protocol objects, which become the caller's private memories."""
    return ok(exchange.import_memories(bench.memories, body.memories, conflict=body.conflict, by=by))


@routes.post("/memories/prune")
def prune_memories(body: PruneRequest, bench: Bench, by: By) -> Reply[MemoryPage]:
    """Erase the caller's memories that nobody has recalled or edited for so many days."""
    return ok(bench.memory_actions.prune(**body.model_dump(), by=by))


@routes.get("/memories/{memory_id}")
def read_memory(memory_id: str, bench: Bench, by: By) -> Reply[Memory]:
    return ok(bench.instruction_lists.counted([bench.memories.get(memory_id, by=by)])[0])


@routes.patch("/memories/{memory_id}")
def edit_memory(memory_id: str, body: MemoryUpdate, bench: Bench, by: By) -> Reply[Memory]:
    """What is replaced is erased."""
    return ok(bench.memory_actions.edit(memory_id, **body.model_dump(exclude_none=True), by=by))


@routes.delete("/memories/{memory_id}")
def delete_memory(memory_id: str, bench: Bench, by: By, with_round: bool = False) -> Reply[Erased]:
    """Erase it for good. `with_round` also blanks the round that it came from."""
    return ok(bench.memory_deletion.forget(memory_id, with_round=with_round, by=by))


@routes.post("/memories/{memory_id}/promote", status_code=201)
def promote_memory(memory_id: str, body: Promotion, bench: Bench, by: By) -> Reply[Meta]:
    """Write a new card that cites it. Git does not forget."""
    options = body.model_dump(exclude={"card", "text"})
    return ok(bench.memory_actions.promote(memory_id, body.card, body=body.text, **options, by=by))


@routes.get("/works/{work_id}/notes")
def list_notes(work: WorkId, bench: Bench, by: By, limit: Limit = 50, offset: Number = 0) -> Reply[MemoryPage]:
    """Newest first."""
    return ok(bench.memories.page(Filter(work=work, is_note=True), limit=limit, offset=offset or 0, by=by))


@routes.post("/works/{work_id}/notes", status_code=201)
def add_note(work: WorkId, body: NoteCreate, bench: Bench, by: By) -> Reply[Memory]:
    """A working note, which is the team's, and expires."""
    return ok(bench.memory_actions.note(work, body.text, by=by))


class UnwantedText(Input):
    text: str
    dry_run: bool = False


@routes.post("/erase")
def erase_text(body: UnwantedText, bench: Bench, by: By) -> Reply[Erasure]:
    """Take a text out of all that the caller may see, except git. With `dry_run`, only say where it is. For people."""
    return ok(bench.eraser.erase(body.text, dry_run=body.dry_run, by=by))
