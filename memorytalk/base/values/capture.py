"""This value reports the state and the token use of extraction, in which a language model proposes memories."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ExtractionInfo:
    state: Literal["off", "on", "capped", "stalled"] = "off"
    provider: str | None = None
    model: str | None = None
    # Why it is stalled, and what to do about any state but `on`.
    cause: str = ""
    hint: str = ""
    # Stretches of conversation that the model has yet to read.
    waiting: int = 0
    daily_tokens: int = 0
    # Since midnight UTC. Failed calls count in all three.
    tokens: int = 0
    calls: int = 0
    failed_calls: int = 0
