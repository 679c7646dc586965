"""These MCP tools look things up. Each tool's docstring is sent to the model as the tool's description."""

from contextlib import suppress
from typing import Annotated

from pydantic import AliasChoices, Field
from pydantic.json_schema import SkipJsonSchema

from memorytalk.app.memories.actions import MemoryActions
from memorytalk.app.search.brief_requests import BriefRequests
from memorytalk.app.search.lookup import Lookup
from memorytalk.app.why.cards import Stories
from memorytalk.app.why.code import CodeStories
from memorytalk.base.history.questions import LocalBlame
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked, shorten
from memorytalk.base.values.recall import Hit
from memorytalk.errors import BadPath, NotFound
from memorytalk.knowledge.recall.search import Search
from memorytalk.server.mcp.tool import Call, Tags
from memorytalk.server.mcp.views import reference
from memorytalk.server.parts import Part

_MOST_HITS = 10
_PAGE_CHARACTERS = 16_000


def recall(
    call: Call,
    searcher: Part[Search],
    actions: Part[MemoryActions],
    briefs: Part[BriefRequests],
    query: str,
    tags: Tags = (),
    everywhere: bool = False,
) -> str:
    """Find what this project knows of a topic: cards, memories, issues, documents and commits. If that is not enough,
    `everywhere` searches all projects and conversations."""
    if everywhere:
        return search(call, searcher, query, tags=tags)
    query = checked(query, Phrase("field.query", "query"), required=True)
    directory = actions.usable_directory(call.by.directory, call.by)
    return briefs.for_query(query, directory=directory, budget=None, tags=tags, by=call.by).text


def search(call: Call, searcher: Part[Search], query: str, layer: str | None = None, tags: Tags = ()) -> str:
    """Search everything, in all projects. Each hit has a kind and an id for `read`. `layer` limits the search to card,
    issue or origin (source documents).
    """
    query = checked(query, Phrase("field.query", "query"), required=True)
    result = searcher(query, limit=_MOST_HITS, layer=layer, tags=tags, by=call.by)
    pending_notice = "\nThe newest conversations are not searchable yet." if result.rounds_pending else ""
    return (reference("\n".join(map(_hit_line, result.hits))) if result.hits else "Nothing matches.") + pending_notice


def read(
    call: Call, lookup: Part[Lookup], id: str, kind: str | None = None, offset: Annotated[int, Field(ge=0)] = 0
) -> str:
    """Read in full what `recall` gave, by its path or id. Give `kind` where two share a path."""
    return _page(lookup.read(id, kind, by=call.by).text, offset)


def why(
    call: Call,
    stories: Part[Stories],
    code_stories: Part[CodeStories],
    target: Annotated[str, Field(validation_alias=AliasChoices("target", "card"))],
    offset: Annotated[int, Field(ge=0)] = 0,
    local: SkipJsonSchema[LocalBlame | None] = None,
) -> str:
    """Learn why code or a card is as it is. `target` is FILE[:LINE[-LINE]], a commit or a card's path."""
    # `memory.talk mcp` adds `local`, which it reads from the clone that the agent is in.
    with suppress(NotFound, BadPath):
        return _page(stories.why(target, by=call.by).text, offset)
    story = code_stories.complete(local, by=call.by) if local else code_stories.why(target, by=call.by)
    return _page(story.text, offset)


def _page(text: str, offset: int) -> str:
    """Return one page of a long text, and tell the agent how to get the next."""
    end = offset + _PAGE_CHARACTERS
    more_hint = f"\n\n{len(text) - end:,} more characters: read on with offset={end}." if len(text) > end else ""
    return reference(text[offset:end]) + more_hint


def _hit_line(hit: Hit) -> str:
    status = f" ({state})" if (state := hit.standing or hit.status) else ""
    return f"- {hit.layer or hit.kind} `{hit.id}`{status}: {hit.snippet or shorten(hit.title, 160)}"
