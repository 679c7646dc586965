"""Parse a hook's payload into a `HookCall`. The event names are Claude Code's, which most agents share."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from memorytalk.agents.tool_calls import ToolCall, read_tool_call
from memorytalk.base import limits
from memorytalk.base.text import printable

_SUBAGENT_ID_CHARACTERS = 100


class Event(StrEnum):
    SESSION_START = "SessionStart"
    PROMPT = "UserPromptSubmit"
    TURN_START = "TurnStarted"
    PERMISSION = "PermissionRequest"
    BEFORE_TOOL = "PreToolUse"
    AFTER_TOOL = "PostToolUse"
    TOOL_FAILED = "PostToolUseFailure"
    SUBAGENT_START = "SubagentStart"
    SUBAGENT_STOP = "SubagentStop"
    COMPACTED = "PostCompact"
    STOP = "Stop"
    FAILURE = "StopFailure"
    INTERRUPT = "Interrupt"
    # No hook sends this event. We use it when we submit a slash command, which fires no hook.
    COMMAND = "Command"
    # This stands for any event that we do not know. It ends a turn.
    OTHER = "Other"

    @classmethod
    def _missing_(cls, value: object) -> "Event":
        return cls.OTHER

    @property
    def opens_turn(self) -> bool:
        return self in (Event.PROMPT, Event.TURN_START)

    @property
    def follows_tool(self) -> bool:
        return self in (Event.AFTER_TOOL, Event.TOOL_FAILED)

    @property
    def is_within_turn(self) -> bool:
        return self.follows_tool or self in (Event.BEFORE_TOOL, Event.SUBAGENT_START, Event.SUBAGENT_STOP)


@dataclass(frozen=True, kw_only=True)
class HookCall:
    """A hook call is one hook's payload, in the same form for every agent."""

    event: Event
    # This is the event's name in the payload.
    name: str
    prompt: str
    # This is text that a program wrote, such as a scheduled prompt or an expanded slash command. The transcript or a
    # later hook will show it as if a person had typed it.
    generated_prompt: str
    # This says why a session starts, such as `startup`, `resume` or `compact`.
    source: str
    is_resumed: bool
    # This is the id of the subagent that the event comes from, or None for the main agent.
    subagent: str | None
    directory: str | None
    tool: ToolCall
    # This is true if the turn has continued because a hook refused to let it stop.
    was_continued: bool

    # The remaining fields come only from a laptop, which is a machine whose files the server cannot read.
    # The top folder of the git checkout that the agent works in.
    top: str
    # The top folders of the project's other checkouts in which an edit changes files.
    other_tops: list[str]
    # The text that an edit is about to replace.
    file_text: str
    # This is true at the start of a session if another agent has started this one.
    is_delegated: bool
    # The history warnings that the laptop has found in its own clone since its last hook. They are not yet validated.
    findings: list[dict[str, Any]]

    @property
    def resets_context(self) -> bool:
        """Tell whether the agent needs a new brief, because its conversation was cleared, compacted or resumed.

        The start of a new conversation does not count, as there is no earlier context to lose. Its hook may also arrive
        after that of the first prompt, and the agent would then be given the brief twice.
        """
        is_restart = self.event == Event.SESSION_START and self.source not in ("startup", "new")
        return is_restart or self.event == Event.COMPACTED


def read_call(payload: Mapping[str, Any]) -> HookCall:
    name = str(payload.get("hook_event_name"))
    event = Event(name)
    findings = payload.get("findings")
    return HookCall(
        event=event,
        name=name,
        prompt=_text_of(payload.get("prompt")) if event is Event.PROMPT else "",
        generated_prompt=_text_of(payload.get("generated_prompt")),
        source=str(payload.get("source") or ""),
        is_resumed=event is Event.SESSION_START and payload.get("source") == "resume",
        subagent=printable(str(payload["agent_id"]))[:_SUBAGENT_ID_CHARACTERS] if payload.get("agent_id") else None,
        directory=payload["cwd"] if isinstance(payload.get("cwd"), str) else None,
        tool=read_tool_call(payload.get("tool_name"), payload.get("tool_input")),
        was_continued=payload.get("stop_hook_active") is True,
        top=str(payload.get("top") or ""),
        other_tops=list(map(str, tops)) if isinstance(tops := payload.get("other_tops"), list) else [],
        file_text=str(payload.get("file_text") or ""),
        is_delegated=payload.get("is_delegated") is True,
        findings=[each for each in findings if isinstance(each, dict)] if isinstance(findings, list) else [],
    )


def _text_of(prompt: object) -> str:
    """Return a prompt's text. Kimi sends a list of parts, and the other agents send a string."""
    parts = [part.get("text") for part in prompt if isinstance(part, dict)] if isinstance(prompt, list) else [prompt]
    return printable("\n".join(part for part in parts if isinstance(part, str))[: limits.TEXT_CHARACTERS])
