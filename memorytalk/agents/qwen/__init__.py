"""Launch, connect to and observe Qwen Code."""

import glob
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, Activity, Agent, Launch, Setup, Sight, common, gemini_family
from memorytalk.agents.events import Event
from memorytalk.agents.qwen.transcript import QwenReader
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.json_text import COMMENTED_JSON
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.agents.tool_calls import RENAMED_EDITORS
from memorytalk.base.on_host.system import System

_TOOLS = RENAMED_EDITORS["qwen"]
_SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
_SYSTEM_DEFAULTS = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
_MAC_SYSTEM_FOLDER = Path("/Library/Application Support/QwenCode")
_INPUT_BOX = re.compile(r"^─+\n[>*] ", re.MULTILINE)


class Qwen(Agent):
    name = "qwen"
    description = "Qwen Code"
    tested_version = "0.24.4"
    informing_events: tuple[str, ...] = (
        Event.SESSION_START,
        Event.PROMPT,
        Event.STOP,
        Event.BEFORE_TOOL,
        Event.AFTER_TOOL,
    )
    events: tuple[str, ...] = (*informing_events, Event.PERMISSION, Event.FAILURE, Event.COMPACTED)
    starts_before_its_tools = True
    instruction_files = ("QWEN.md", "AGENTS.md")
    reader = QwenReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return common.folder_from(environment, "QWEN_HOME", ".qwen")

    def launch(self, setup: Setup) -> Launch:
        """Give Qwen a copy of its system settings, with our hooks and MCP server added.

        Qwen itself merges the system settings with the user's.
        """
        server = gemini_family.trusted_server(setup.mcp)
        our_settings = {
            "hooks": {event: [_hook_group(event, setup.hook)] for event in self.events},
            "mcpServers": {MCP_NAME: server | {"alwaysLoadTools": True, "discoveryTimeoutMs": 30_000}},
        }
        system_file = _system_file(setup)
        launch_file = setup.folder / "qwen.json"
        setup.system.write(
            launch_file, json.dumps(common.merged(gemini_family.read_settings(system_file, setup.system), our_settings))
        )
        # Qwen looks for its defaults beside its system settings, so it would not find them beside our copy.
        defaults_file = setup.environment.get(_SYSTEM_DEFAULTS) or str(system_file.with_name("system-defaults.json"))
        argv = ["qwen", "--resume", setup.resume] if setup.resume else ["qwen"]
        return Launch(argv, {_SYSTEM_SETTINGS: str(launch_file), _SYSTEM_DEFAULTS: defaults_file})

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        settings = self._settings(environment)
        edits.set_grouped_hooks(settings, self.events, link.hook, _hook_group)
        edits.set_server(settings, link.server, alwaysLoadTools=True)
        return [settings]

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        settings = self._settings(environment)
        return gemini_family.server_exclusion(settings) or edits.switched_off(settings, ("disableAllHooks", True))

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        if payload.get("hook_event_name") != Event.PROMPT:
            return common.with_tool_named(payload, _TOOLS)
        if not payload.get("prompt"):  # Qwen sends an empty prompt after each tool's result.
            return {**payload, "hook_event_name": Event.TURN_START}
        # Neither field is always what the person typed. `prompt` replaces a slash command with the text of its file,
        # and `submitted_prompt` replaces a long paste with a label.
        prompt, submitted = str(payload["prompt"]), str(payload.get("submitted_prompt"))
        if gemini_family.SLASH_COMMAND.match(submitted):
            return {**payload, "prompt": submitted, "generated_prompt": prompt.replace(submitted, "").strip()}
        return {**payload, "prompt": gemini_family.without_attached_files(prompt)}

    def hook_output(self, event: str, text: str) -> str:
        return common.hook_output(event, gemini_family.safe_from_escaping(event, text))

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        return common.named_transcript(payload)

    def subagent_patterns(self, transcript: Path) -> list[str]:
        return [f"../subagents/{glob.escape(transcript.stem)}/agent-*.jsonl"]

    def activity(self, sight: Sight) -> Activity | None:
        bottom = common.last_lines(sight.screen(), 8)
        if not _INPUT_BOX.search(bottom):
            return "blocked" if "Waiting for user confirmation" in bottom or common.shows_dialog(bottom) else None
        return "busy" if "esc to cancel)" in bottom or "Enter to steer" in bottom else "idle"

    def _settings(self, environment: Mapping[str, str]) -> SettingsFile:
        return SettingsFile(self.data_folder(environment) / "settings.json", COMMENTED_JSON)


def _hook_group(event: str, command: str) -> dict[str, Any]:
    return {**common.hook_filter(event, f"^({'|'.join(_TOOLS)})$"), "hooks": [{"type": "command", "command": command}]}


def _system_file(setup: Setup) -> Path:
    if named := setup.environment.get(_SYSTEM_SETTINGS):
        return Path(named)
    folder = _MAC_SYSTEM_FOLDER if setup.system.is_folder(_MAC_SYSTEM_FOLDER) else Path("/etc/qwen-code")
    return folder / "settings.json"
