"""Translate Gemini CLI's hook event names into Claude Code's. A laptop's hook imports this too."""

from collections.abc import Mapping
from typing import Any

GEMINI_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "PreCompress": "PostCompact",
}
# Gemini has no hooks for a subagent, so the start and the end of a call to this tool stand in for them.
GEMINI_SUBAGENT_TOOL = "invoke_agent"
_AROUND_A_SUBAGENT = {"BeforeTool": "SubagentStart", "AfterTool": "SubagentStop"}


def with_usual_event_name(payload: Mapping[str, Any]) -> dict[str, Any]:
    name, result = payload.get("hook_event_name"), payload.get("tool_response")
    if payload.get("tool_name") == GEMINI_SUBAGENT_TOOL:
        name = _AROUND_A_SUBAGENT.get(str(name), name)
    if name == "AfterTool" and isinstance(result, dict) and result.get("error"):
        return {**payload, "hook_event_name": "PostToolUseFailure"}
    return {**payload, "hook_event_name": GEMINI_EVENTS.get(str(name), name)}
