"""Launch, connect to and observe OpenCode. It accepts only JavaScript hooks, so `plugin.js` runs our hook command."""

import glob
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, Activity, Agent, Launch, Setup, Sight, common
from memorytalk.agents.events import Event
from memorytalk.agents.opencode.settings import OpenCodeSettings
from memorytalk.agents.opencode.transcript import FOLDER, OpenCodeReader, unquoted
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.json_text import JSONC
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.agents.tool_calls import RENAMED_EDITORS
from memorytalk.base.on_host.system import System
from memorytalk.errors import Invalid

_PLUGIN = Path(__file__).with_name("plugin.js")
_CONFIG = "OPENCODE_CONFIG_CONTENT"
_TOOLS = RENAMED_EDITORS["opencode"]


class OpenCode(Agent):
    name = "opencode"
    description = "OpenCode"
    tested_version = "1.19.5"
    informing_events: tuple[str, ...] = (Event.PROMPT, Event.SUBAGENT_START, Event.BEFORE_TOOL, Event.AFTER_TOOL)
    events: tuple[str, ...] = (*informing_events, Event.SESSION_START, Event.STOP, Event.COMPACTED, Event.PERMISSION)
    starts_before_its_tools = True
    reader = OpenCodeReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return common.folder_from(environment, "XDG_DATA_HOME", ".local/share") / "opencode"

    def launch(self, setup: Setup) -> Launch:
        if isinstance(setup.mcp, str):
            headers = {"Authorization": "Bearer {env:MEMORY_TALK_TOKEN}"}
            server: dict[str, Any] = {"type": "remote", "url": setup.mcp, "headers": headers, "oauth": False}
        else:
            server = {"type": "local", "command": list(setup.mcp)}
        setup.system.write(plugin := setup.folder / "opencode.js", _PLUGIN.read_bytes())
        our_settings = {"plugin": [self._plugin(plugin, setup.hook, setup.environment)], "mcp": {MCP_NAME: server}}
        try:
            config = common.merged(JSONC.parse(setup.environment.get(_CONFIG, "")), our_settings)
        except ValueError as error:
            raise Invalid(f"{_CONFIG} is not JSON: {error}.", hint="Move it into a file.") from error
        return Launch(
            ["opencode", "--session", setup.resume] if setup.resume else ["opencode"], {_CONFIG: json.dumps(config)}
        )

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        settings = OpenCodeSettings(environment)
        settings.set_plugin(self._plugin(_PLUGIN, link.hook, environment) if link.hook else None)
        if server := link.server:
            command = [server["command"], *server["args"]]
            settings.set_server({"type": "local", "command": command, "environment": server["env"]})
        else:
            settings.set_server({})
        return settings.files

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        if environment.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            return "OPENCODE_PURE is set"
        files = OpenCodeSettings(environment).files
        files_with_switch = [file for file in files if file.value_at("mcp", MCP_NAME, "enabled") is not None]
        # OpenCode loads the files in order, so the last one that has the setting decides.
        return (
            edits.switched_off(files_with_switch[-1], (f"mcp.{MCP_NAME}.enabled", False)) if files_with_switch else None
        )

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        if isinstance(prompt := payload.get("prompt"), str):
            return {**payload, "prompt": unquoted(prompt)}
        return common.with_tool_named(payload, _TOOLS)

    def hook_output(self, event: str, text: str) -> str:
        return text

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        return common.named_transcript(payload)

    def subagent_patterns(self, transcript: Path) -> list[str]:
        return [f"{glob.escape(transcript.stem)}/agent-*.jsonl"]

    def activity(self, sight: Sight) -> Activity | None:
        screen = sight.screen()
        if re.search(r"enter (confirm|submit)", common.last_lines(screen, 4)):
            return "blocked"
        if not re.search(r"ctrl\+p\s+commands", bottom := common.last_lines(screen, 6)):
            return None
        return "busy" if re.search(r"esc (again to )?interrupt", bottom) else "idle"

    def _plugin(self, file: Path, hook: str, environment: Mapping[str, str]) -> list[Any]:
        return [file.as_uri(), {"command": hook, "folder": str(self.data_folder(environment) / FOLDER)}]
