"""The Open Memory Protocol's routes that store and find memories. The memory store validates each field."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import Field
from typing_extensions import TypedDict

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.values.memories import Memory, MemoryType
from memorytalk.base.values.recall import Mode
from memorytalk.errors import NotFound
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.memories.filters import Filter, Order
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.recall.search import Search
from memorytalk.server.http.common import By, router
from memorytalk.server.http.omp.shapes import OmpInput, OmpMemory, omp_memory
from memorytalk.server.parts import Part

routes = router("/v1/memories", "omp")

_PAGE = 100
_MOST_TAGS = 100


class MemoryNotFound(NotFound):
    code = "memory_not_found"


class OmpSourceChange(OmpInput):
    tool: str = ""
    timestamp: str | None = None
    session_id: str | None = None
    user_id: str | None = None


# Here and in `OmpNewMemory`, a bare `Field()` removes the inherited default, and so makes the field required.
class OmpNewSource(OmpSourceChange):
    tool: str = Field()


class OmpChange(OmpInput):
    """A field that is left out is not changed. Null clears `namespace` and `expires_at`."""

    content: str = ""
    type: MemoryType = "semantic"
    source: OmpSourceChange = Field(default_factory=OmpSourceChange)
    tags: list[str] = Field(default_factory=list)
    namespace: str | None = None
    expires_at: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)


class OmpNewMemory(OmpChange):
    content: str = Field()
    type: MemoryType = Field()
    source: OmpNewSource = Field()


class OmpFilter(OmpInput):
    type: MemoryType | None = None
    tool: str | None = None
    namespace: str | None = None
    tags: list[str] = Field(default_factory=list, max_length=_MOST_TAGS, description="All must match")

    def wanted(self, *, from_query: bool) -> Filter:
        """Return this as the store's filter. In a query string, tags may also be separated by commas."""
        tags = ",".join(self.tags).split(",")[:_MOST_TAGS] if from_query else self.tags
        tags = [tag.strip() for tag in tags if tag.strip()]
        return Filter(type=self.type, tool=self.tool or None, namespace=self.namespace or None, tags=tags)


class OmpListQuery(OmpFilter):
    limit: int = Field(20, ge=1, description=f"More than {_PAGE} counts as {_PAGE}")
    offset: int = Field(0, ge=0, lt=2**31)
    sort: Order = "created_at_desc"


class OmpSearch(OmpFilter):
    q: str = Field(min_length=1, max_length=limits.TEXT_CHARACTERS)
    limit: int = Field(10, ge=1, le=_PAGE)
    mode: Mode | None = Field(None, description="By default, by words and by meaning once the embedding model is ready")


class OmpPage(TypedDict):
    memories: list[OmpMemory]
    total: int
    limit: int
    offset: int


class OmpFound(TypedDict):
    memories: list[OmpMemory]
    total: int
    mode_used: Mode


@routes.post("", status_code=201)
def omp_create_memory(body: OmpNewMemory, memories: Part[Memories], by: By) -> OmpMemory:
    """Store a memory."""
    return omp_memory(memories.add(Draft(**body.model_dump()), by=by))


@routes.get("")
def omp_list_memories(query: Annotated[OmpListQuery, Query()], memories: Part[Memories], by: By) -> OmpPage:
    """List the memories that the caller may see."""
    limit, wanted = min(query.limit, _PAGE), query.wanted(from_query=True)
    page = memories.page(wanted, order=query.sort, limit=limit, offset=query.offset, by=by)
    return {
        "memories": list(map(omp_memory, page.memories)),
        "total": page.total,
        "limit": limit,
        "offset": query.offset,
    }


@routes.post("/search")
def omp_search(body: OmpSearch, search: Part[Search], by: By) -> OmpFound:
    """Search memories, with the query in the body."""
    return _search(search, body, body.wanted(from_query=False), by)


@routes.get("/search")
def omp_search_by_address(query: Annotated[OmpSearch, Query()], search: Part[Search], by: By) -> OmpFound:
    """Search memories, with the query in the URL."""
    return _search(search, query, query.wanted(from_query=True), by)


@routes.get("/{memory_id}")
def omp_get_memory(memory_id: str, memories: Part[Memories], by: By) -> OmpMemory:
    """Read a memory."""
    return omp_memory(_get_by_full_id(memories, memory_id, by))


@routes.put("/{memory_id}")
def omp_update_memory(memory_id: str, body: OmpChange, memories: Part[Memories], by: By) -> OmpMemory:
    """Edit a memory."""
    changes = body.model_dump(exclude_unset=True)
    return omp_memory(memories.update(_get_by_full_id(memories, memory_id, by).id, by=by, **changes))


@routes.delete("/{memory_id}", status_code=204)
def omp_delete_memory(memory_id: str, memories: Part[Memories], by: By) -> None:
    """Erase a memory permanently."""
    memories.delete(_get_by_full_id(memories, memory_id, by).id, by=by)


def _search(search: Search, query: OmpSearch, wanted: Filter, by: Actor) -> OmpFound:
    found = search.memories(query.q, wanted, limit=query.limit, mode=query.mode, by=by)
    return {
        "memories": list(map(omp_memory, found.memories)),
        "total": len(found.memories),
        "mode_used": found.mode_used,
    }


def _get_by_full_id(memories: Memories, memory_id: str, by: Actor) -> Memory:
    """Return the memory with exactly this id. A partial id is refused, so a model's guess cannot erase a memory."""
    try:
        return memories.get(memory_id, by=by, exact=True)
    except NotFound as error:
        raise MemoryNotFound(error.message, hint="List or search the memories for its id.") from error
