"""What several agents have in common."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memorytalk.agents import HOOK_SECONDS

# The line under a menu or a question, such as `enter to confirm · esc to cancel`.
_DIALOG_FOOTER = re.compile(r"\b(enter (to )?(confirm|continue|select)|esc (to )?(cancel|back|exit))\b|↵ confirm", re.I)


def folder_from(environment: Mapping[str, str], variable: str, default: str) -> Path:
    return Path(environment.get(variable) or Path(environment.get("HOME") or Path.home(), default))


def hook_handler(command: str) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": HOOK_SECONDS}


def stdio_server(command: Sequence[str]) -> dict[str, Any]:
    return {"command": command[0], "args": list(command[1:])}


def additional_context(event: str, text: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}, ensure_ascii=False)


def named_transcript(payload: Mapping[str, Any]) -> Path | None:
    path = payload.get("transcript_path")
    return Path(path) if isinstance(path, str) and path.endswith(".jsonl") else None


def last_lines(screen: str, count: int) -> str:
    return "\n".join([line for line in screen.splitlines() if line.strip()][-count:])


def shows_dialog(screen: str) -> bool:
    return _DIALOG_FOOTER.search(screen) is not None
