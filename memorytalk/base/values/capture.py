"""This value reports the state and the token use of extraction, in which a language model proposes memories."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ExtractionInfo:
    # `capped`: today's token limit is reached. `stalled`: the model's settings are wrong, or its calls fail.
    state: Literal["off", "on", "capped", "stalled"] = "off"
    provider: str | None = None
    model: str | None = None
    # Why extraction is stalled.
    cause: str = ""
    # What to do about any state but `on`.
    hint: str = ""
    # Stretches of conversation that the model has yet to read.
    waiting: int = 0
    daily_tokens: int = 0
    # The three counts below are since midnight UTC, and each includes failed calls.
    tokens: int = 0
    calls: int = 0
    failed_calls: int = 0
