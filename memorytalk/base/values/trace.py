"""These values are the rounds of a conversation: its prompts, answers, tool calls and tool results."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["human", "assistant", "tool"]


@dataclass(frozen=True, kw_only=True)
class Round:
    id: str
    timestamp: str | None
    role: Role
    text: str
    # A prompt that memory.talk typed to wake the agent.
    automatic: bool = False
    subagent: str | None = None
    # A tool call and its result are two rounds with the same `call`. Only the first names the `tool`.
    call: str | None = None
    tool: str | None = None
    failed: bool = False


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """An exchange has one round, whose id is `round`, together with the rounds around it."""

    round: str
    work: str | None
    worklet: str | None
    conversation: str | None = None
    rounds: list[Round]
