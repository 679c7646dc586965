"""A hook's event, as the rest of memory.talk sees it. The names are Claude Code's, which most agents share."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from memorytalk.base import limits
from memorytalk.base.text import printable


class Event(StrEnum):
    SESSION_START = "SessionStart"
    PROMPT = "UserPromptSubmit"
    TURN_START = "TurnStarted"
    PERMISSION = "PermissionRequest"
    COMPACTED = "PostCompact"
    STOP = "Stop"
    FAILURE = "StopFailure"
    INTERRUPT = "Interrupt"
    # Not a hook: we have submitted a slash command, which fires none.
    COMMAND = "Command"
    # One of another agent's that we do not know. It ends a turn.
    OTHER = "Other"

    @classmethod
    def _missing_(cls, value: object) -> "Event":
        return cls.OTHER

    @property
    def opens_turn(self) -> bool:
        return self in (Event.PROMPT, Event.TURN_START)

    @property
    def resets_context(self) -> bool:
        return self in (Event.SESSION_START, Event.COMPACTED)


@dataclass(frozen=True, kw_only=True)
class HookCall:
    event: Event
    # As the agent spells the event.
    name: str
    prompt: str
    is_resumed: bool
    from_subagent: bool


def read_call(payload: Mapping[str, Any]) -> HookCall:
    event = Event(name := str(payload.get("hook_event_name")))
    return HookCall(
        event=event,
        name=name,
        prompt=_text_of(payload.get("prompt")) if event is Event.PROMPT else "",
        is_resumed=event is Event.SESSION_START and payload.get("source") == "resume",
        from_subagent=bool(payload.get("agent_id")),
    )


def _text_of(prompt: object) -> str:
    """Kimi gives a list of parts."""
    parts = [part.get("text") for part in prompt if isinstance(part, dict)] if isinstance(prompt, list) else [prompt]
    return printable("\n".join(part for part in parts if isinstance(part, str))[: limits.TEXT_CHARACTERS])
