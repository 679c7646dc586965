"""Launch, connect to and observe Gemini CLI."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, Activity, Agent, Launch, Setup, Sight, common, gemini_family
from memorytalk.agents.events import Event
from memorytalk.agents.gemini import home
from memorytalk.agents.gemini.transcript import GeminiReader, subagent_pattern, without_additions
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.json_text import COMMENTED_JSON
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.agents.tool_calls import RENAMED_EDITORS
from memorytalk.base.hook_events import GEMINI_EVENTS, GEMINI_SUBAGENT_TOOL, with_usual_event_name
from memorytalk.base.on_host.system import System

_TOOLS = RENAMED_EDITORS["gemini"]
_NOTIFICATION_EVENT = "Notification"
_GEMINI_EVENT_NAMES = {usual: own for own, usual in GEMINI_EVENTS.items()}
_MATCHERS = {
    "BeforeTool": f"^({'|'.join(_TOOLS)}|{GEMINI_SUBAGENT_TOOL})$",
    # Only manual compression is matched. With the trigger `auto`, this hook fires before every request, whether or not
    # anything is then compressed.
    "PreCompress": "manual",
}
# Gemini hides environment variables that look like secrets from MCP servers, and can be set to hide them from hooks
# too. So our token is passed to both explicitly.
_FORWARDED_VARIABLES = {"MEMORY_TALK_TOKEN": "${MEMORY_TALK_TOKEN:-}"}
_INPUT_BOX = re.compile(r"^ ?(▄+|─+|╭─+╮)\n[ │]*[>*] ", re.MULTILINE)
_BUSY_HINT = re.compile(r"\(esc to cancel|^ *Queued \(press", re.MULTILINE)
_SELECTED_MENU_ITEM = re.compile(r"^ ?│ +● +\d+\. ", re.MULTILINE)


class Gemini(Agent):
    name = "gemini"
    description = "Gemini CLI"
    tested_version = "0.72.0"
    # A session's start is not listed, because after `/clear` Gemini drops the text that its hook returns. The brief is
    # sent with the first prompt instead.
    informing_events: tuple[str, ...] = (Event.PROMPT, Event.STOP, Event.BEFORE_TOOL, Event.AFTER_TOOL)
    events: tuple[str, ...] = (Event.SESSION_START, _NOTIFICATION_EVENT, *GEMINI_EVENTS)
    starts_before_its_tools = True
    reports_typed_prompts = False
    instruction_files = ("GEMINI.md",)
    reader = GeminiReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return home.users_folder(environment)

    def launch(self, setup: Setup) -> Launch:
        our_settings = {
            "hooks": {event: [_hook_group(event, setup.hook)] for event in self.events},
            "mcpServers": {MCP_NAME: gemini_family.trusted_server(setup.mcp) | {"env": _FORWARDED_VARIABLES}},
        }
        argv = ["gemini", "--resume", setup.resume] if setup.resume else ["gemini"]
        return Launch(argv, home.make_home(setup, our_settings))

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        settings = self._settings(environment)
        edits.set_grouped_hooks(settings, self.events, link.hook, _hook_group)
        variables = {"env": link.server.get("env", {}) | _FORWARDED_VARIABLES} if link.server else {}
        edits.set_server(settings, link.server | variables)
        return [settings]

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        settings = self._settings(environment)
        return gemini_family.server_exclusion(settings) or edits.switched_off(settings, ("hooksConfig.enabled", False))

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        payload = common.with_tool_named(with_usual_event_name(payload), _TOOLS)
        if payload["hook_event_name"] == _NOTIFICATION_EVENT:
            return {**payload, "hook_event_name": Event.PERMISSION}
        return {**payload, "prompt": without_additions(str(payload.get("prompt") or ""))}

    def hook_output(self, event: str, text: str) -> str:
        text = gemini_family.safe_from_escaping(event, text)
        if event in (Event.BEFORE_TOOL, Event.STOP):
            return json.dumps({"decision": "deny", "reason": text}, ensure_ascii=False)
        return common.hook_output(_GEMINI_EVENT_NAMES[event], text)

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        """Return the transcript's real path. The payload's path goes through symlinks that may since be gone."""
        if not (reported_path := common.named_transcript(payload)):
            return None
        # If the links are gone, look in the user's own folder. The three parts are `tmp/<project>/chats`.
        chats_folder = system.resolve(reported_path.parent) or self.data_folder(environment).joinpath(
            *reported_path.parts[-4:-1]
        )
        return Path(chats_folder, reported_path.name)

    def subagent_patterns(self, transcript: Path) -> list[str]:
        return [subagent_pattern(transcript)]

    def activity(self, sight: Sight) -> Activity | None:
        """Read both the terminal's title and the screen, since the user can turn the title off.

        We look for a dialog first, because an earlier prompt above the dialog looks like the input box.
        """
        bottom = common.last_lines(sight.screen(), 12)
        if sight.title.startswith("✋") or _SELECTED_MENU_ITEM.search(bottom) or bottom.endswith("╯"):
            return "blocked"
        if not _INPUT_BOX.search(bottom):
            return None
        return "busy" if sight.title.startswith(("✦", "⏲")) or _BUSY_HINT.search(bottom) else "idle"

    def _settings(self, environment: Mapping[str, str]) -> SettingsFile:
        return SettingsFile(self.data_folder(environment) / home.SETTINGS, COMMENTED_JSON)


def _hook_group(event: str, command: str) -> dict[str, Any]:
    milliseconds = common.hook_seconds(GEMINI_EVENTS.get(event, event)) * 1000
    handler = {
        "type": "command",
        "name": "memory.talk",
        "command": command,
        "timeout": milliseconds,
        "env": _FORWARDED_VARIABLES,
    }
    return {**({"matcher": _MATCHERS[event]} if event in _MATCHERS else {}), "hooks": [handler]}
