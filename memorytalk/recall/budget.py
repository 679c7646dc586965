"""Fitting whole items into a number of tokens."""

from dataclasses import dataclass, field

from memorytalk.models.recall import BriefItem


def tokens_in(text: str) -> int:
    """An estimate that needs no model: four ASCII characters to a token, and one for any other character.

    So a text never has more than four bytes for each of its tokens, which is what agents' hook limits count.
    """
    plain = len(text.encode("ascii", errors="ignore"))
    return -(-plain // 4) + len(text) - plain


def clipped(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    text = text[: tokens * 4]
    while text and (excess := tokens_in(text) + 1 - tokens) > 0:
        text = text[:-excess]
    return f"{text}…"


@dataclass
class Section:
    heading: str
    entries: list[str] = field(default_factory=list)
    items: list[BriefItem] = field(default_factory=list)

    @property
    def text(self) -> str:
        return f"\n## {self.heading}\n" + "".join(self.entries) if self.entries else ""

    def add(self, entry: str, item: BriefItem, *, room: int) -> bool:
        """Take the entry if the whole section then needs at most `room` tokens."""
        if len(entry) > room * 4 or tokens_in(f"\n## {self.heading}\n{''.join(self.entries)}{entry}") > room:
            return False
        self.entries.append(entry)
        self.items.append(item)
        return True
