from dataclasses import dataclass
from typing import Literal

from memorytalk.models.memories import Memory
from memorytalk.models.metas import Standing


@dataclass(frozen=True, kw_only=True)
class Hit:
    kind: str
    id: str
    title: str
    snippet: str
    score: float
    layer: str | None = None
    file: str | None = None
    line: int | None = None
    status: str | None = None


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    query: str
    hits: list[Hit]
    counts: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class BriefItem:
    kind: str
    standing: Standing
    shown: Literal["full", "title"]
    why: str
    path: str | None = None
    id: str | None = None
    rev: str | None = None

    @property
    def version(self) -> str:
        """Differs when there is something new to tell about it."""
        return f"{self.kind} {self.path or self.id} {self.rev} {self.standing}"


@dataclass(frozen=True, kw_only=True)
class Brief:
    text: str
    tokens: int
    items: list[BriefItem]
    omitted: int


Mode = Literal["keyword", "semantic", "hybrid"]


@dataclass(frozen=True, kw_only=True)
class FoundMemories:
    memories: list[Memory]
    mode_used: Mode
