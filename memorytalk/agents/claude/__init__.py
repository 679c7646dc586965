"""Launch, connect to and observe Claude Code."""

import argparse
import glob
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, READ_ONLY_TOOLS, Activity, Agent, Launch, Setup, Sight, common
from memorytalk.agents.claude.transcript import ClaudeReader
from memorytalk.agents.events import Event
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.base.on_host.system import System
from memorytalk.errors import Invalid

_STATUSES: dict[str, Activity] = {"idle": "idle", "busy": "busy", "waiting": "blocked"}
_SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")


class Claude(Agent):
    name = "claude"
    description = "Claude Code"
    tested_version = "2.1.358"
    informing_events: tuple[str, ...] = (
        *(Event.SESSION_START, Event.PROMPT, Event.STOP, Event.SUBAGENT_START),
        *(Event.BEFORE_TOOL, Event.AFTER_TOOL, Event.TOOL_FAILED),
    )
    events: tuple[str, ...] = (*informing_events, Event.PERMISSION, Event.FAILURE)
    starts_before_its_tools = True
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    reader = ClaudeReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return common.folder_from(environment, "CLAUDE_CONFIG_DIR", ".claude")

    def launch(self, setup: Setup) -> Launch:
        if isinstance(setup.mcp, str):
            server = {"type": "http", "url": setup.mcp, "headers": {"Authorization": "Bearer ${MEMORY_TALK_TOKEN}"}}
        else:
            server = common.stdio_server(setup.mcp)
        hooks = {event: [common.hook_group(event, setup.hook)] for event in self.events}
        user_settings, arguments = _take_settings(setup.arguments)
        # Claude merges both files with the user's own settings. Without `alwaysLoad`, it would hide our MCP tools
        # behind a search tool.
        files = {
            "mcp-config": {"mcpServers": {MCP_NAME: {**server, "alwaysLoad": True}}},
            "settings": common.merged(user_settings, {"hooks": hooks, "permissions": {"allow": [f"mcp__{MCP_NAME}"]}}),
        }
        argv = ["claude"]
        for option, content in files.items():
            setup.system.write(setup.folder / f"{option}.json", json.dumps(content))
            argv += [f"--{option}", str(setup.folder / f"{option}.json")]
        return Launch([*argv, "--resume", setup.resume] if setup.resume else argv, arguments=arguments)

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        settings = SettingsFile(self.data_folder(environment) / "settings.json")
        state = SettingsFile(common.folder_from(environment, "CLAUDE_CONFIG_DIR", default="") / ".claude.json")
        edits.set_grouped_hooks(settings, self.events, link.hook)
        edits.set_server(state, link.server, alwaysLoad=True)
        with (
            settings.editing(settings.data, "permissions", dict) as permissions,
            settings.editing(permissions, "allow", list) as allowed,
        ):
            our_rules = [f"mcp__{MCP_NAME}__{tool}" for tool in READ_ONLY_TOOLS]
            if link.server:
                allowed.extend([rule for rule in our_rules if rule not in allowed])
            else:
                allowed[:] = [rule for rule in allowed if rule not in our_rules]
        return [settings, state]

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        settings = SettingsFile(self.data_folder(environment) / "settings.json")
        return edits.switched_off(settings, ("disableAllHooks", True))

    def translated(self, payload: Mapping[str, Any]) -> Mapping[str, Any]:
        """When the agent schedules a prompt for itself, mark that prompt as generated.

        Claude later submits the prompt through the same hook as a typed one, and the two could not be told apart.
        """
        match payload:
            case {"tool_name": tool, "tool_input": {"prompt": prompt}} if tool in _SCHEDULING_TOOLS:
                return {**payload, "generated_prompt": prompt}
        return payload

    def hook_output(self, event: str, text: str) -> str:
        return common.hook_output(event, text)

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        return common.named_transcript(payload)

    def subagent_patterns(self, transcript: Path) -> list[str]:
        return [f"{glob.escape(transcript.stem)}/subagents/**/agent-*.jsonl"]

    def activity(self, sight: Sight) -> Activity | None:
        """Read the activity from Claude's status file. Hooks are not enough, because none fires when Esc ends a turn.

        The file appears only after the dialogs that Claude shows at startup, so those are detected on the screen.
        """
        if status := _STATUSES.get(self._status(sight)):
            return status
        return "blocked" if common.shows_dialog(common.last_lines(sight.screen(), 3)) else None

    def _status(self, sight: Sight) -> str:
        """Return the status that the agent has written to `sessions/<pid>.json`, or "" if none is found."""
        folder = self.data_folder(sight.environment) / "sessions"
        own_file = folder / f"{sight.pid}.json"
        for file in map(Path, sight.system.find(folder, own_file.name) or sight.system.find(folder, "*.json")):
            try:
                status = json.loads(sight.system.read(file))
                # Where `claude` is a wrapper script, the file is named after the script's child process.
                if file == own_file or sight.system.session_of(int(status["pid"])) == sight.pid:
                    return str(status["status"])
            except (OSError, ValueError, LookupError, TypeError):
                continue
        return ""


def _take_settings(arguments: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the user's `--settings` and their other arguments.

    Claude reads only the last `--settings`, so the user's must be merged with ours.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--settings", default="{}")
    options, rest = parser.parse_known_args(arguments)
    try:
        text = options.settings if options.settings.lstrip().startswith("{") else Path(options.settings).read_bytes()
        return dict(json.loads(text)), rest
    except (OSError, ValueError, TypeError) as error:
        raise Invalid(f"Cannot read --settings: {error}.", hint="Give a JSON object, or a file with one.") from error
