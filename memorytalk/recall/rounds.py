"""Rounds in the search index."""

from collections.abc import Iterable
from typing import Any

from memorytalk.recall.documents import Document
from memorytalk.trace.conversations import Conversations

# No layer can have this name, so nothing that asks for layers is given a round.
ROUNDS = "#rounds"


class RoundSource:
    name = "rounds"

    def __init__(self, conversations: Conversations) -> None:
        self._rounds = conversations.stored

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        rows, reached = self._rounds.since(cursor)
        return (_document(row) for row in rows if not row.automatic), reached


def _document(row: Any) -> Document:
    key = f"{row.worklet or row.conversation}#{row.id}"
    return Document(kind="round", layer=ROUNDS, key=key, text=row.text, status=row.role)
