from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Round:
    id: str
    timestamp: str | None
    role: Literal["human", "assistant", "tool"]
    text: str
