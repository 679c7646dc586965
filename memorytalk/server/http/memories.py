"""Routes for memories, working notes and saved chats, and for erasing a text.

A memory is something that was noticed but that the team has not agreed on. It is stored outside git, so it can expire
or be erased. A working note is a short-lived memory of the progress of a work, which is one task.
"""

from itertools import chain
from typing import Annotated, Any

from fastapi import Depends, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from memorytalk.app.memories.actions import MemoryActions
from memorytalk.app.memories.queries import MemoryQueries
from memorytalk.app.privacy.erasure import Eraser
from memorytalk.app.privacy.memory_deletion import MemoryDeletion
from memorytalk.base import limits
from memorytalk.base.values.erasure import Erasure
from memorytalk.base.values.exchange import Chat, Imported, OnConflict
from memorytalk.base.values.memories import Erased, Memory, MemoryPage, MemoryType, Remembered
from memorytalk.base.values.metas import Meta
from memorytalk.base.values.recall import FoundMemories
from memorytalk.knowledge.memories import exchange
from memorytalk.knowledge.memories.chats import Chats
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.server.http.common import By, Input, Limit, Number, Reply, ok, router
from memorytalk.server.http.meta_requests import InsistRequest
from memorytalk.server.http.recall import Question
from memorytalk.server.http.works import WorkId
from memorytalk.server.parts import Part

routes = router("/api", "memories")

_TTL = "How long until it expires, such as 90s, 30m, 12h, 7d, 2w or never"
_BASE_REV = "The `rev` that you read. If it has changed since, this is refused"


class MemoryCreate(Input):
    content: str = Field(max_length=limits.TEXT_CHARACTERS)
    type: MemoryType = "semantic"
    tags: list[str] = Field([], description="At most 20 tags")
    project: str | None = Field(None, description="By default, that of the work or of `directory`. Empty for none")
    directory: str | None = Field(
        None, max_length=4096, description="A directory on the server, which decides the project"
    )
    ttl: str = Field("never", description=_TTL)
    shared: bool | None = Field(None, description="Whether the team can see it. By default, true only in a work")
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
    paths: list[str] | None = Field(None, description="Patterns as in `.gitignore`, for the files that it is about")
    base_rev: str | None = Field(None, description=_BASE_REV)


class PruneRequest(Input):
    days: int = Field(ge=0, le=36_500)
    dry_run: bool = False


class Promotion(InsistRequest):
    card: str | None = Field(None, description="The card's path. By default, its first words in the project's folder")
    text: str | None = Field(None, max_length=limits.TEXT_CHARACTERS, description="By default, the memory's text")
    forbid: list[str] = Field([], max_length=50, description="Regular expressions that no new line may match")
    paths: list[str] | None = Field(
        None, max_length=50, description="Patterns as in `.gitignore`. By default, the memory's"
    )
    base_rev: str | None = Field(None, description=_BASE_REV)


class MemoryImport(Input):
    memories: list[Any]
    conflict: OnConflict = "skip"


class NoteCreate(Input):
    text: str = Field(max_length=limits.TEXT_CHARACTERS)


def _filter(
    actions: Part[MemoryActions],
    type: MemoryType | None = None,
    tag: Annotated[list[str] | None, Query(max_length=20, description="All must match")] = None,
    project: str | None = None,
    owner: str | None = None,
    shared_only: bool = False,
    is_note: Annotated[bool | None, Query(description="True for working notes only, false to leave them out")] = None,
    is_instruction: Annotated[
        bool | None, Query(description="True for instructions only, false to leave them out")
    ] = None,
) -> Filter:
    """Build a memory filter from the query parameters that listing and searching share."""
    return Filter(
        type=type,
        tags=tag or (),
        namespace=actions.namespace(project),
        owner=owner,
        shared_only=shared_only,
        is_note=is_note,
        is_instruction=is_instruction,
    )


Wanted = Annotated[Filter, Depends(_filter)]


@routes.get("/memories")
def list_memories(
    wanted: Wanted, queries: Part[MemoryQueries], by: By, limit: Limit = 50, offset: Number = 0
) -> Reply[MemoryPage]:
    """List the caller's own memories and the shared ones, newest first."""
    return ok(queries.page(wanted, limit=limit, offset=offset or 0, by=by))


@routes.post("/memories", status_code=201)
def add_memory(body: MemoryCreate, actions: Part[MemoryActions], by: By) -> Reply[Remembered]:
    """Store a memory.

    An agent may give the person's exact words in `quote`. If the person really typed them in that agent's conversation,
    the memory becomes an instruction.
    """
    return ok(actions.remember(**body.model_dump(), by=by))


@routes.get("/memories/search")
def search_memories(
    q: Question, wanted: Wanted, queries: Part[MemoryQueries], by: By, limit: Limit = 20
) -> Reply[FoundMemories]:
    """Search the memories that the caller may see."""
    return ok(queries.search(q, wanted, limit=limit, by=by))


@routes.get("/memories/projects")
def list_projects_of_memories(memories: Part[Memories], by: By) -> Reply[list[str]]:
    """List the projects in which the caller can see memories."""
    return ok(memories.projects(by=by))


@routes.get("/chats")
def list_chats(chats: Part[Chats], by: By, limit: Limit = 50, offset: Number = 0) -> Reply[list[Chat]]:
    """List the conversations that the caller's chat tools have saved, newest first."""
    return ok(chats.recent(limit=limit, offset=offset or 0, by=by))


@routes.get("/memories/export", response_model=Reply[dict[str, Any]])
def export_memories(memories: Part[Memories], by: By) -> StreamingResponse:
    """Export every memory that the caller may see, in the Open Memory Protocol's format."""
    pieces = chain(['{"message": "ok", "data": '], exchange.export_json(memories, by=by), ["}"])
    return StreamingResponse(pieces, media_type="application/json")


@routes.post("/memories/import")
def import_memories(body: MemoryImport, memories: Part[Memories], by: By) -> Reply[Imported]:
    """Import Open Memory Protocol objects as the caller's private memories."""
    return ok(exchange.import_memories(memories, body.memories, conflict=body.conflict, by=by))


@routes.post("/memories/prune")
def prune_memories(body: PruneRequest, actions: Part[MemoryActions], by: By) -> Reply[MemoryPage]:
    """Erase the caller's memories that nobody has recalled or edited for `days` days."""
    return ok(actions.prune(**body.model_dump(), by=by))


@routes.get("/memories/{memory_id}")
def read_memory(memory_id: str, queries: Part[MemoryQueries], by: By) -> Reply[Memory]:
    """Read a memory."""
    return ok(queries.get(memory_id, by=by))


@routes.patch("/memories/{memory_id}")
def edit_memory(memory_id: str, body: MemoryUpdate, actions: Part[MemoryActions], by: By) -> Reply[Memory]:
    """Edit a memory.

    The text that it replaces is erased.
    """
    return ok(actions.edit(memory_id, **body.model_dump(exclude_none=True), by=by))


@routes.delete("/memories/{memory_id}")
def delete_memory(memory_id: str, deletion: Part[MemoryDeletion], by: By, with_round: bool = False) -> Reply[Erased]:
    """Erase a memory permanently.

    `with_round` also blanks the round that it came from.
    """
    return ok(deletion.forget(memory_id, with_round=with_round, by=by))


@routes.post("/memories/{memory_id}/promote", status_code=201)
def promote_memory(memory_id: str, body: Promotion, actions: Part[MemoryActions], by: By) -> Reply[Meta]:
    """Make a new card from a memory.

    The card cites the memory. Unlike a memory, a card cannot be erased from git's history.
    """
    options = body.model_dump(exclude={"card", "text"})
    return ok(actions.promote(memory_id, body.card, body=body.text, **options, by=by))


@routes.get("/works/{work_id}/notes")
def list_notes(
    work: WorkId, memories: Part[Memories], by: By, limit: Limit = 50, offset: Number = 0
) -> Reply[MemoryPage]:
    """List a work's notes, newest first."""
    return ok(memories.page(Filter(work=work, is_note=True), limit=limit, offset=offset or 0, by=by))


@routes.post("/works/{work_id}/notes", status_code=201)
def add_note(work: WorkId, body: NoteCreate, actions: Part[MemoryActions], by: By) -> Reply[Memory]:
    """Add a note to a work.

    The whole team can read it, and it expires.
    """
    return ok(actions.note(work, body.text, by=by))


class UnwantedText(Input):
    text: str
    dry_run: bool = False


@routes.post("/erase")
def erase_text(body: UnwantedText, eraser: Part[Eraser], by: By) -> Reply[Erasure]:
    """Erase a text from everything that the caller may see, except git.

    With `dry_run`, only report where it is. Only a person may do this.
    """
    return ok(eraser.erase(body.text, dry_run=body.dry_run, by=by))
