"""Launch, connect to and observe GitHub Copilot CLI."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, Activity, Agent, Launch, Setup, Sight, common
from memorytalk.agents.copilot.transcript import CopilotReader
from memorytalk.agents.events import Event
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.base.on_host.system import System

_NOTIFICATION_EVENT = "Notification"
_INPUT_BOX = re.compile(r"^─+\n❯(?! \d+\. )", re.MULTILINE)


class Copilot(Agent):
    """We register our hooks under Claude Code's event names, which makes Copilot send payloads much like Claude's."""

    name = "copilot"
    description = "GitHub Copilot CLI"
    tested_version = "1.0.102"
    informing_events: tuple[str, ...] = (
        Event.SESSION_START,
        Event.PROMPT,
        Event.STOP,
        Event.BEFORE_TOOL,
        Event.AFTER_TOOL,
    )
    events: tuple[str, ...] = (*informing_events, _NOTIFICATION_EVENT, "PreCompact")
    starts_before_its_tools = True
    instruction_files = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")
    reader = CopilotReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return common.folder_from(environment, "COPILOT_HOME", ".copilot")

    def launch(self, setup: Setup) -> Launch:
        if isinstance(setup.mcp, str):
            server = {"type": "http", "url": setup.mcp, "headers": {"Authorization": "Bearer ${MEMORY_TALK_TOKEN}"}}
        else:
            server = common.stdio_server(setup.mcp)
        plugin = setup.folder / "copilot"
        files = {
            "plugin.json": {"name": "memory-talk", "hooks": "hooks.json"},
            "hooks.json": {"hooks": {event: [common.hook_group(event, setup.hook)] for event in self.events}},
            "servers.json": {"mcpServers": {MCP_NAME: {**server, "tools": ["*"]}}},
        }
        for name, content in files.items():
            setup.system.write(plugin / name, json.dumps(content))
        argv = [
            "copilot",
            "--plugin-dir",
            str(plugin),
            f"--additional-mcp-config=@{plugin}/servers.json",
            f"--allow-tool={MCP_NAME}",
        ]
        return Launch([*argv, f"--resume={setup.resume}"] if setup.resume else argv)

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        folder = self.data_folder(environment)
        hooks, servers = SettingsFile(folder / "hooks/memory-talk.json"), SettingsFile(folder / "mcp-config.json")
        edits.set_grouped_hooks(hooks, self.events, link.hook)
        edits.set_server(servers, link.server, tools=["*"])
        return [hooks, servers]

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        event = payload.get("hook_event_name")
        if event == _NOTIFICATION_EVENT:
            is_asking = payload.get("notification_type") in ("permission_prompt", "elicitation_dialog")
            return {
                **payload,
                "session_id": payload.get("sessionId"),
                "hook_event_name": Event.PERMISSION if is_asking else Event.OTHER,
            }
        return {**payload, "hook_event_name": Event.COMPACTED} if event == "PreCompact" else payload

    def hook_output(self, event: str, text: str) -> str:
        answers: dict[str, dict[str, str]] = {
            Event.BEFORE_TOOL: {"permissionDecision": "deny", "permissionDecisionReason": text},
            Event.STOP: {"decision": "block", "reason": text},
        }
        return json.dumps(answers.get(event, {"additionalContext": text}), ensure_ascii=False)

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        return self.data_folder(environment) / f"session-state/{payload['session_id']}/events.jsonl"

    def subagent_patterns(self, transcript: Path) -> list[str]:
        return []

    def activity(self, sight: Sight) -> Activity | None:
        bottom = common.last_lines(sight.screen(), 12)
        if not _INPUT_BOX.search(bottom):
            return "blocked" if common.shows_dialog(bottom) else None
        return "busy" if re.search(r"\besc\b|Loading", common.last_lines(bottom, 1)) else "idle"
