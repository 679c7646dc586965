"""Index rounds, which are the single messages of conversations. They can be searched, but are never in a brief."""

from collections.abc import Iterable
from typing import Any

from memorytalk.base.clock import timestamp
from memorytalk.knowledge.recall.documents import IndexedText
from memorytalk.knowledge.recall.kinds.kind import Kind
from memorytalk.knowledge.recall.scope import ROUNDS
from memorytalk.works.trace.conversations import Conversations


class RoundKind(Kind):
    name = "rounds"
    # One step indexes this many rounds. The number is small, because a query may have to wait for a step to finish.
    _STEP = 32

    def __init__(self, conversations: Conversations) -> None:
        self._rounds = conversations.stored

    def changes(self, cursor: int) -> tuple[Iterable[IndexedText], int]:
        rows, reached = self._rounds.since(cursor, self._STEP)
        return (self._document(row) for row in rows if not row.automatic), reached

    def count_since(self, cursor: int, *, but_for: str | None, most: int) -> int:
        return self._rounds.count_since(cursor, but_for=but_for, most=most)

    def _document(self, row: Any) -> IndexedText:
        key = f"{row.worklet or row.conversation}#{row.id}"
        return IndexedText(
            kind="round",
            layer=ROUNDS,
            key=key,
            text=row.text,
            status=row.role,
            owner=None if row.work else row.user,
            position=timestamp(row.time_ns // 10**9),
        )
