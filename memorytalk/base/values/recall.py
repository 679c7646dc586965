from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from memorytalk.base.phrases import Wording, wording_of
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.standing import Standing

Mode = Literal["keyword", "semantic", "hybrid"]
KindName = Literal["meta", "position", "work", "memory", "note", "round"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    kind: KindName | Literal["user", "passage", "chat"]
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

    def followed_by(self, more: list[Hit], limit: int) -> Self:
        """In the room that is left."""
        hits = (self.hits + more)[:limit]
        return replace(self, hits=hits, counts=Counter(hit.kind for hit in hits))


@dataclass(frozen=True, kw_only=True)
class Explained:
    why: str
    # The same, for another language.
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
        """Differs when there is something new to tell about it."""
        return f"{self.kind} {self.path} {self.id} {self.rev} {self.standing}"


@dataclass(frozen=True, kw_only=True)
class Omission(Explained):
    kind: str
    id: str


@dataclass(frozen=True, kw_only=True)
class Brief:
    text: str
    tokens: int
    items: list[BriefItem]
    omitted: int
    # Only when an explanation is asked for.
    passed_over: list[Omission] = field(default_factory=list)
    mode_used: Mode | None = None


@dataclass(frozen=True, kw_only=True)
class FoundMemories:
    memories: list[Memory]
    mode_used: Mode
