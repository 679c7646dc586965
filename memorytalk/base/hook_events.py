"""Claude Code's names for the hook events that Gemini CLI calls otherwise. A laptop's hook imports this too."""

from collections.abc import Mapping
from typing import Any

GEMINI_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "PreCompress": "PostCompact",
}


def with_usual_event_name(payload: Mapping[str, Any]) -> dict[str, Any]:
    name, result = payload.get("hook_event_name"), payload.get("tool_response")
    if name == "AfterTool" and isinstance(result, dict) and result.get("error"):
        return {**payload, "hook_event_name": "PostToolUseFailure"}
    return {**payload, "hook_event_name": GEMINI_EVENTS.get(str(name), name)}
