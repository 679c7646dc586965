from collections.abc import Iterable

from memorytalk.recall.documents import Document
from memorytalk.trace.conversations import Conversations


class RoundSource:
    name = "rounds"

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations

    def changes(self, cursor: int) -> tuple[Iterable[Document], int]:
        return [], cursor
