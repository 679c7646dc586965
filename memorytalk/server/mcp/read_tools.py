"""Tools that look things up."""

from contextlib import suppress
from typing import Annotated

from pydantic import AliasChoices, Field
from pydantic.json_schema import SkipJsonSchema

from memorytalk.base.history.questions import LocalBlame
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked, shorten
from memorytalk.base.values.recall import Hit
from memorytalk.errors import BadPath, NotFound
from memorytalk.server.mcp.tool import Call, Tags
from memorytalk.server.mcp.views import reference

_HITS = 10
_PAGE_CHARACTERS = 16_000


def recall(call: Call, query: str, tags: Tags = (), everywhere: bool = False) -> str:
    """Find what this project knows of a topic: cards, memories, issues, documents and commits. If that is not enough,
    `everywhere` searches all projects and conversations."""
    if everywhere:
        return search(call, query, tags=tags)
    query = checked(query, Phrase("field.query", "query"), required=True)
    directory = call.bench.memory_actions.usable_directory(call.by.directory, call.by)
    return call.bench.brief_requests.for_query(query, directory=directory, budget=None, tags=tags, by=call.by).text


def search(call: Call, query: str, layer: str | None = None, tags: Tags = ()) -> str:
    """Search everything, in all projects. Gives a kind and an id for `read`.
    `layer` keeps to card, issue or origin (source documents)."""
    query = checked(query, Phrase("field.query", "query"), required=True)
    found = call.bench.search(query, limit=_HITS, layer=layer, tags=tags, by=call.by)
    pending = "\nThe newest conversations are not searchable yet." if found.rounds_pending else ""
    return (reference("\n".join(map(_hit_line, found.hits))) if found.hits else "Nothing matches.") + pending


def read(call: Call, id: str, kind: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read in full what `recall` gave, by its path or id. Give `kind` where two share a path."""
    return _page(call.bench.lookup.read(id, kind, by=call.by).text, offset)


def why(
    call: Call,
    target: Annotated[str, Field(validation_alias=AliasChoices("target", "card"))],
    offset: Annotated[int, Field(ge=0)] = 0,
    local: SkipJsonSchema[LocalBlame | None] = None,
) -> str:
    """Learn why code or a card is as it is. `target` is FILE[:LINE[-LINE]], a commit or a card's path."""
    # `memory.talk mcp` adds `local`, which it reads from the clone that the agent is in.
    with suppress(NotFound, BadPath):
        return _page(call.bench.stories.why(target, by=call.by).text, offset)
    stories = call.bench.code_stories
    return _page((stories.complete(local, by=call.by) if local else stories.why(target, by=call.by)).text, offset)


def _page(text: str, offset: int) -> str:
    end = offset + _PAGE_CHARACTERS
    more = f"\n\n{len(text) - end:,} more characters: read on with offset={end}." if len(text) > end else ""
    return reference(text[offset:end]) + more


def _hit_line(hit: Hit) -> str:
    status = f" ({state})" if (state := hit.standing or hit.status) else ""
    return f"- {hit.layer or hit.kind} `{hit.id}`{status}: {hit.snippet or shorten(hit.title, 160)}"
