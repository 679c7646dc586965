"""Following a card's citations to what they name, as far as the reader may see."""

from collections.abc import Iterable, Iterator

from memorytalk.actor import Actor
from memorytalk.clock import timestamp
from memorytalk.metas.paths import ORIGIN, Address
from memorytalk.models.why import Source
from memorytalk.text import shorten
from memorytalk.trace.rounds import ERASED, is_visible_to
from memorytalk.workbench.wiring import Workbench

_EXCERPT_CHARACTERS = 600


def follow_sources(bench: Workbench, citations: Iterable[str], *, by: Actor) -> list[Source]:
    found = (source for citation in dict.fromkeys(citations) for source in _follow(bench, citation, by))
    return list({(source.kind, source.ref): source for source in found}.values())


def _follow(bench: Workbench, citation: str, by: Actor) -> Iterator[Source]:
    scheme, _, ref = citation.partition(":")
    if scheme == "memory":
        yield from _memory(bench, ref, by)
    elif scheme == "round":
        yield _round(bench, ref, by)
    elif ref.startswith("//"):
        yield Source(kind="url", ref=citation)
    else:
        yield _origin(bench, citation)


def _memory(bench: Workbench, ref: str, by: Actor) -> Iterator[Source]:
    if (memory := bench.memories.by_ids([ref], by=by).get(ref)) is None:
        yield Source(kind="memory", ref=ref, state="private" if bench.memories.exists(ref) else "erased")
    else:
        quote, work = (None, None) if by.proof == "tool" else (memory.quote, memory.work)
        yield Source(
            kind="memory", ref=ref, text=memory.content, quote=quote, by=memory.owner, date=memory.created_at, work=work
        )
        if memory.round:
            yield _round(bench, memory.round, by)


def _round(bench: Workbench, ref: str, by: Actor) -> Source:
    row = bench.conversations.stored.find(ref)
    if by.proof == "tool" or (row and not is_visible_to(row, by)):
        return Source(kind="round", ref=ref, state="private")
    if row is None or row.text == ERASED:
        return Source(kind="round", ref=ref, state="erased" if row else "missing")
    bench.trace.withheld.overheard(by, [] if row.work else [row.text])
    return Source(
        kind="round",
        ref=ref,
        text=shorten(row.text, _EXCERPT_CHARACTERS),
        by=row.user if row.role == "human" else row.role,
        date=timestamp(row.time_ns // 10**9),
        work=row.work,
    )


def _origin(bench: Workbench, citation: str) -> Source:
    """A source may be any text, such as a book's title, so only what was once a file can be missing."""
    metas = bench.metas
    for file in (Address(ORIGIN, citation), Address(ORIGIN, citation.partition("#")[0])):
        if history := metas.catalog.history(file, limit=1):
            if not metas.repository.head.has(file):
                return Source(kind="origin", ref=citation, state="missing")
            excerpt = shorten((metas.read(file).content or "")[: 4 * _EXCERPT_CHARACTERS], _EXCERPT_CHARACTERS)
            return Source(kind="origin", ref=citation, text=excerpt, by=history[0]["author"], date=history[0]["date"])
    return Source(kind="other", ref=citation)
