"""Fit text and the items of a brief, which is the context that an agent is given, into a token budget."""

from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import BriefItem


def clipped(text: str, tokens: int) -> str:
    """Return the text, cut short and ended with an ellipsis if it is longer than `tokens`."""
    if tokens_in(text) <= tokens:
        return text
    text = text[: tokens * 4]
    while text and (excess := tokens_in(text) + 1 - tokens) > 0:
        text = text[:-excess]
    return f"{text}…"


class BriefSection:
    """A section of a brief has a heading and entries. While it has no entries, it has no text and costs no tokens."""

    def __init__(self, heading: str) -> None:
        self._parts = [f"\n## {heading}\n"]
        self._tokens = tokens_in(self._parts[0])
        self.items: list[BriefItem] = []

    @property
    def text(self) -> str:
        return "".join(self._parts) if self.items else ""

    @property
    def tokens(self) -> int:
        return self._tokens if self.items else 0

    def add(self, entry: str, item: BriefItem, *, room: int) -> bool:
        """Add the entry if the whole section then needs at most `room` tokens, and return whether it was added."""
        if (needed := self._tokens + tokens_in(entry)) > room:
            return False
        self._parts.append(entry)
        self._tokens = needed
        self.items.append(item)
        return True
