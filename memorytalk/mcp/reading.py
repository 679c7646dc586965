"""Tools that look things up."""

from typing import Annotated

from pydantic import Field

from memorytalk import limits
from memorytalk.errors import Invalid, NotFound
from memorytalk.mcp.tool import Call
from memorytalk.mcp.views import reference, work_line
from memorytalk.meta_views import render_meta
from memorytalk.metas.paths import ORIGIN, Address, address_of, clean_path
from memorytalk.models.recall import Hit
from memorytalk.text import checked, shorten
from memorytalk.workbench import operations

_HITS = 10
_PAGE_CHARACTERS = 16_000


def recall(call: Call, query: str) -> str:
    """What the team knows about a question in this project: the relevant cards in full, and open issues."""
    query = checked(query, "query", required=True)
    return operations.recall(call.bench, query, directory=call.directory, budget=None, by=call.by).text


def search(call: Call, query: str, layer: str | None = None) -> str:
    """Search everything, in all projects, by keyword. Gives a kind and an id for `read`.
    `layer` keeps to card, issue or origin (source documents)."""
    query = checked(query, "query", required=True)
    # Asked layer by layer, search finds nothing but metas.
    layers = list(call.bench.metas.layers.known) if call.has_tool_key and not layer else [layer]
    hits = [hit for each in layers for hit in call.bench.search(query, limit=_HITS, layer=each).hits]
    best = sorted(hits, key=lambda hit: -hit.score)[:_HITS]
    return reference("\n".join(map(_hit_line, best))) if best else "Nothing matches."


def read(call: Call, id: str, kind: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read a card, a whole issue or an origin file by its path, or a work and its children by its id.
    `kind` is needed only where two share a path."""
    is_work = kind == "work" or (not kind and id.startswith("work_") and "/" not in id)
    text = _work(call, id) if is_work and not call.has_tool_key else _meta(call, id, kind)
    end = offset + _PAGE_CHARACTERS
    more = f"\n\n{len(text) - end:,} more characters: read on with offset={end}." if len(text) > end else ""
    return reference(text[offset:end]) + more


def _hit_line(hit: Hit) -> str:
    status = f" ({hit.status})" if hit.status else ""
    return f"- {hit.layer or hit.kind} `{hit.id}`{status}: {hit.snippet or shorten(hit.title, 160)}"


def _meta(call: Call, path: str, layer: str | None) -> str:
    metas = call.bench.metas
    meta = metas.read(metas.address(layer, path) if layer else _find(call, clean_path(path)))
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


def _work(call: Call, ref: str) -> str:
    bench = call.bench
    work = bench.works.forest(root=bench.works.get(ref).id)[0]
    lines = [work_line(bench, work, whole=True)]
    if work.parent:
        lines.append(f"Part of {work.parent}")
    if work.children:
        lines += ["Children:", *(f"- {work_line(bench, child)}" for child in work.children)]
    return "\n".join(lines)
