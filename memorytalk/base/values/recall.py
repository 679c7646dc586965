"""These values are the results of search and recall.

Recall chooses the few items, such as cards and memories, to put into an agent's context. The resulting text is a brief.
Search lists every match instead. A round is one message of a conversation.
"""

from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.phrases import Wording, wording_of
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.standing import Standing

Mode = Literal["keyword", "semantic", "hybrid"]
KindName = Literal["meta", "position", "work", "memory", "note", "round", "passage", "chat"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    kind: KindName | Literal["user"]
    id: str
    title: str
    snippet: str
    score: float
    why: str = ""
    standing: Standing | None = None
    layer: str | None = None
    file: str | None = None
    line: int | None = None
    status: str | None = None


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    query: str
    hits: list[Hit]
    counts: dict[str, int]
    mode_used: Mode = "keyword"
    # A long transcript is still being indexed, so the newest rounds were not searched.
    rounds_pending: bool = False


@dataclass(frozen=True, kw_only=True)
class Explained:
    why: str
    # The text of `why` in a form that can be translated.
    phrase: Wording | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "phrase", wording_of(self.why) or self.phrase)


@dataclass(frozen=True, kw_only=True)
class BriefItem(Explained):
    kind: str
    standing: Standing
    shown: Literal["full", "part", "title"]
    path: str | None = None
    id: str | None = None
    rev: str | None = None

    @property
    def version(self) -> str:
        """Return a key that changes whenever the item has a new revision or standing."""
        return f"{self.kind} {self.path} {self.id} {self.rev} {self.standing}"

    def titled(self, title: str) -> "TitledItem":
        fields = {name: value for name, value in vars(self).items() if name != "title"}
        return TitledItem(**fields, title=title)


@dataclass(frozen=True, kw_only=True)
class TitledItem(BriefItem):
    """A titled item is for a person to read.

    The title may be private, so it is not stored in the record of what an agent was given.
    """

    title: str


@dataclass(frozen=True, kw_only=True)
class Omission(Explained):
    """An omission is a match that was left out of a brief, with the reason."""

    kind: str
    id: str


@dataclass(frozen=True, kw_only=True)
class Brief:
    text: str
    tokens: int
    items: list[BriefItem]
    omitted: int
    # For a query: the part of `text` that a hook would give to an agent.
    given: str | None = None
    # For a query: the other matches. Each has one line in `text`, after the `given` part.
    weaker: list[BriefItem] = field(default_factory=list)
    # The matches that were left out. They are listed only when an explanation is asked for.
    passed_over: list[Omission] = field(default_factory=list)
    mode_used: Mode | None = None


@dataclass(frozen=True, kw_only=True)
class FoundMemories:
    memories: list[Memory]
    mode_used: Mode


@dataclass(frozen=True, kw_only=True)
class FoundText:
    """A search result is returned with its full text."""

    kind: str
    id: str
    text: str
