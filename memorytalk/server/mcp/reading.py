"""Tools that look things up."""

import re
from typing import Annotated

from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.meta_views import render_meta
from memorytalk.base.names import clean_path
from memorytalk.base.permissions import Permission, require
from memorytalk.base.text import checked, shorten
from memorytalk.base.values.recall import Hit
from memorytalk.errors import Invalid, NotFound
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of
from memorytalk.server.mcp.tool import Call, Tags
from memorytalk.server.mcp.views import memory_heading, reference, work_line

_HITS = 10
_PAGE_CHARACTERS = 16_000
_ID_SHAPES = {"work": re.compile(r"work_[0-9a-f]+"), "memory": re.compile(r"mem_[0-9a-z]{16,}")}
_ROUND_ID = re.compile(r"(?P<worklet>.+)#(?P<number>[1-9][0-9]{0,17})")


def recall(call: Call, query: str, tags: Tags = ()) -> str:
    """What is known about a question in this project: the relevant cards, memories and open issues."""
    query = checked(query, "query", required=True)
    directory = call.bench.remembering.usable_directory(call.by.directory, call.by)
    return call.bench.recalling.for_query(query, directory=directory, budget=None, tags=tags, by=call.by).text


def search(call: Call, query: str, layer: str | None = None, tags: Tags = ()) -> str:
    """Search everything, in all projects. Gives a kind and an id for `read`.
    `layer` keeps to card, issue or origin (source documents)."""
    query = checked(query, "query", required=True)
    found = call.bench.search(query, limit=_HITS, layer=layer, tags=tags, by=call.by)
    found = found if layer or tags else found.followed_by(call.bench.sources.search(query, by=call.by), _HITS)
    pending = "\nThe newest conversations are not searchable yet." if found.rounds_pending else ""
    return (reference("\n".join(map(_hit_line, found.hits))) if found.hits else "Nothing matches.") + pending


def read(call: Call, id: str, kind: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read a card, a whole issue or an origin file by its path; a memory, a work or a round by its id.
    Give the `kind` for a round or a passage, or where two share a path."""
    kind = kind or next((name for name, shape in _ID_SHAPES.items() if shape.fullmatch(id)), None)
    if kind in ("work", "round"):
        require(call.by, Permission.READ_WORKS)
    records = {"work": _work, "round": _round, "memory": _memory, "note": _memory}
    if kind == "passage":
        call.bench.recalling.note_read(id, source := call.bench.sources.read(id, by=call.by), by=call.by)
        return _page(source.text, offset)
    text = records[kind](call, id) if kind in records else _meta(call, id, kind)
    return _page(text, offset)


def why(call: Call, card: str, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Why a card says what it does: decisions, rejected positions, sources and who used it."""
    return _page(call.bench.stories.why(card, by=call.by).text, offset)


def _page(text: str, offset: int) -> str:
    end = offset + _PAGE_CHARACTERS
    more = f"\n\n{len(text) - end:,} more characters: read on with offset={end}." if len(text) > end else ""
    return reference(text[offset:end]) + more


def _hit_line(hit: Hit) -> str:
    status = f" ({state})" if (state := hit.standing or hit.status) else ""
    return f"- {hit.layer or hit.kind} `{hit.id}`{status}: {hit.snippet or shorten(hit.title, 160)}"


def _meta(call: Call, path: str, layer: str | None) -> str:
    metas = call.bench.metas
    meta = metas.read(metas.address(layer, path) if layer else _find(call, clean_path(path)))
    call.bench.recalling.note_read(path, meta, by=call.by)
    if meta.layer != ORIGIN:
        return render_meta(meta)
    if meta.content is None:
        raise Invalid(f"{meta.path} is not text.", hint="`memory.talk meta read origin` can save it to a file.")
    return f"origin `{meta.path}`\n\n{meta.content}"


def _find(call: Call, path: str) -> Address:
    """A disputed card shares its path with its talk page, and comes first."""
    metas = call.bench.metas
    layers = sorted(metas.layers.known, key=lambda layer: layer != "card")
    for address in (*(Address(layer, path) for layer in layers if layer != ORIGIN), address_of(path, layers)):
        if metas.repository.head.has(address):
            return address
    raise NotFound(f"Nothing has the path {shorten(path, limits.PATH_CHARACTERS)!r}.", hint="Find it with `search`.")


def _memory(call: Call, ref: str) -> str:
    memory = call.bench.memories.get(ref, by=call.by)
    call.bench.memories.mark_recalled([memory.id])
    return f"{memory_heading(memory)}\n\n{memory.content}"


def _work(call: Call, ref: str) -> str:
    bench = call.bench
    root = bench.works.get(ref).id
    bench.worktrees.refresh_all(among=bench.works.subtree(root))
    work = bench.works.forest(root=root)[0]
    lines = [work_line(bench, work, whole=True)]
    if work.parent:
        lines.append(f"Part of {work.parent}")
    if work.children:
        lines += ["Children:", *(f"- {work_line(bench, child)}" for child in work.children)]
    return "\n".join(lines)


def _round(call: Call, ref: str) -> str:
    if named := _ROUND_ID.fullmatch(ref):
        for found in call.bench.conversations.rounds(named["worklet"], limit=1, after=str(int(named["number"]) - 1)):
            if found.id == named["number"]:
                return f"round `{ref}` · {found.role} · {found.timestamp}\n\n{found.text}"
    raise NotFound(f"No worklet has the round {shorten(ref)!r}.", hint="Give its id as `search` does: WORKLET#NUMBER.")
