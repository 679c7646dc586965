"""Resolve a card's citations to the memories, rounds and sources that they name, if the reader may see them.

A card is a statement in the team's knowledge, and a round is one entry of a conversation. An origin file is outside
material that is stored with the cards.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memorytalk.app.projects.sources import Sources
from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.trace import Exchange
from memorytalk.base.values.why import CitedSource
from memorytalk.errors import NotFound
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import ORIGIN, Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.rounds import ERASED, is_visible_to
from memorytalk.works.trace.store import Trace

_EXCERPT_CHARACTERS = 600
_ROUNDS_AROUND = 200


@dataclass(frozen=True)
class Citations:
    _memories: Memories
    _conversations: Conversations
    _trace: Trace
    _metas: Metas
    _sources: Sources

    def follow_sources(self, citations: Iterable[str], *, by: Actor) -> list[CitedSource]:
        found = (source for citation in dict.fromkeys(citations) for source in self._follow(citation, by))
        return list({(source.kind, source.ref): source for source in found}.values())

    def exchange(self, ref: str, *, around: int = _ROUNDS_AROUND, by: Actor) -> Exchange:
        """Return a round with the rounds around it."""
        row = self._conversations.stored.find(ref)
        if row is None or not is_visible_to(row, by):
            raise NotFound(
                Phrase("why.round_unavailable", "That round is gone, or is not yours to read."),
                hint="Search for its words.",
            )
        rounds = self._conversations.stored.around(row, around)
        # Rounds from outside a work are private, so they must be masked in the reader's work, if there is one.
        self._trace.withheld.add_for_reader(by, [] if row.work else [each.text for each in rounds])
        return Exchange(
            round=str(row.id), work=row.work, worklet=row.worklet, conversation=row.conversation, rounds=rounds
        )

    def _follow(self, citation: str, by: Actor) -> Iterator[CitedSource]:
        scheme, _, ref = citation.partition(":")
        if scheme == "memory":
            yield from self._memory(ref, by)
        elif scheme == "round":
            yield self._round(ref, by)
        elif ref.startswith("//"):
            yield CitedSource(kind="url", ref=citation)
        else:
            yield self._passage(citation, by) or self._origin(citation)

    def _memory(self, ref: str, by: Actor) -> Iterator[CitedSource]:
        if (memory := self._memories.by_ids([ref], by=by).get(ref)) is None:
            yield CitedSource(kind="memory", ref=ref, state="private" if self._memories.exists(ref) else "erased")
        else:
            quote, work = (memory.quote, memory.work) if may(by, Permission.READ_WORKS) else (None, None)
            yield CitedSource(
                kind="memory",
                ref=ref,
                text=memory.content,
                quote=quote,
                by=memory.owner,
                date=memory.created_at,
                work=work,
            )
            if memory.round:
                yield self._round(memory.round, by)

    def _round(self, ref: str, by: Actor) -> CitedSource:
        row = self._conversations.stored.find(ref)
        if not may(by, Permission.READ_WORKS) or (row and not is_visible_to(row, by)):
            return CitedSource(kind="round", ref=ref, state="private")
        if row is None or row.text == ERASED:
            return CitedSource(kind="round", ref=ref, state="erased" if row else "missing")
        # A round from outside a work is private, so it must be masked in the reader's work, if there is one.
        self._trace.withheld.add_for_reader(by, [] if row.work else [row.text])
        return CitedSource(
            kind="round",
            ref=ref,
            text=shorten(row.text, _EXCERPT_CHARACTERS),
            by=row.user if row.role == "human" else row.role,
            date=timestamp(row.time_ns // 10**9),
            work=row.work,
        )

    def _passage(self, citation: str, by: Actor) -> CitedSource | None:
        try:
            found = self._sources.read(citation, by=by)
        except NotFound:
            return None
        text = shorten(found.exchange or found.text, _EXCERPT_CHARACTERS)
        return CitedSource(kind="passage", ref=citation, text=text, date=found.date or None)

    def _origin(self, citation: str) -> CitedSource:
        """Resolve a citation of an origin file. Other text, such as a book's title, is not reported as missing."""
        metas = self._metas
        for file in (Address(ORIGIN, citation), Address(ORIGIN, citation.partition("#")[0])):
            if history := metas.catalog.history(file, limit=1):
                if not metas.repository.head.has(file):
                    return CitedSource(kind="origin", ref=citation, state="missing")
                excerpt = shorten((metas.read(file).content or "")[: 4 * _EXCERPT_CHARACTERS], _EXCERPT_CHARACTERS)
                return CitedSource(
                    kind="origin", ref=citation, text=excerpt, by=history[0]["author"], date=history[0]["date"]
                )
        return CitedSource(kind="other", ref=citation)
