"""Launch, connect to and observe Kimi Code."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from memorytalk.agents import MCP_NAME, Activity, Agent, Launch, Setup, Sight, common
from memorytalk.agents.events import Event
from memorytalk.agents.kimi.transcript import KimiReader
from memorytalk.agents.linked_folders import changed_settings, link_entries
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.base.on_host.system import System
from memorytalk.base.text import decode, tidy
from memorytalk.errors import Invalid

# These are linked even before they exist, so that conversations, trust and a login from our launch are saved in the
# user's own folder.
_SHARED_FOLDERS = ("sessions", "workspace-trust", "credentials")
_SHARED_FILES = ("session_index.jsonl",)
_BOTTOM_OF_INPUT_BOX = re.compile(r"^ ?╰─+╯?$", re.MULTILINE)


class Kimi(Agent):
    name = "kimi"
    description = "Kimi Code"
    tested_version = "2.1.0"
    events: tuple[str, ...] = (
        *(Event.SESSION_START, Event.PROMPT, Event.PERMISSION, Event.COMPACTED),
        *(Event.TURN_START, Event.STOP, Event.FAILURE, Event.INTERRUPT),
        *(Event.BEFORE_TOOL, Event.AFTER_TOOL, Event.SUBAGENT_START, Event.SUBAGENT_STOP),
    )
    informing_events: tuple[str, ...] = (Event.PROMPT, Event.BEFORE_TOOL, Event.STOP)
    starts_before_its_tools = False
    reader = KimiReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return common.folder_from(environment, "KIMI_CODE_HOME", ".kimi-code")

    def launch(self, setup: Setup) -> Launch:
        """Give Kimi its own data folder, because it has no options for hooks or MCP.

        The folder contains two merged settings files, and links to the rest of the user's data.
        """
        user_folder = self.data_folder(setup.environment)
        launch_folder = setup.folder / "kimi"
        merged_files = {
            "config.toml": self._config(user_folder, launch_folder, setup),
            "mcp.json": _mcp_servers(user_folder, setup),
        }
        for name, text in merged_files.items():
            setup.system.write(launch_folder / name, text)
        link_entries(setup.system, launch_folder, user_folder, folders=_SHARED_FOLDERS, files=_SHARED_FILES)
        argv = ["kimi", "--session", setup.resume] if setup.resume else ["kimi"]
        return Launch(argv, {"KIMI_CODE_HOME": str(launch_folder)})

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        config = SettingsFile(self.data_folder(environment) / "config.toml")
        edits.set_listed_hooks(config, self.events, link.hook)
        return [config, edits.with_server(self.data_folder(environment) / "mcp.json", link)]

    def hook_output(self, event: str, text: str) -> str:
        return (
            json.dumps({"message": text}, ensure_ascii=False) if event == Event.PROMPT else common.denial(event, text)
        )

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        sessions = Path(environment.get("MEMORY_TALK_KIMI_SESSIONS") or self.data_folder(environment) / "sessions")
        found = (system.resolve(session) for session in system.find(sessions, f"wd_*/{payload['session_id']}"))
        return next((Path(session, "agents/main/wire.jsonl") for session in found if session), None)

    def subagent_patterns(self, transcript: Path) -> list[str]:
        return ["../agent-*/wire.jsonl"]

    def activity(self, sight: Sight) -> Activity | None:
        """Read the activity from the screen, on which a dialog replaces the input box."""
        screen = sight.screen()
        if not _BOTTOM_OF_INPUT_BOX.search(common.last_lines(screen, 4)):
            return "blocked" if common.shows_dialog(screen) else None
        if "not set, run /login" in screen:
            return "blocked"
        return "busy" if sight.in_turn() else "idle"

    def _config(self, user_folder: Path, launch_folder: Path, setup: Setup) -> str:
        """Return the user's config with our hooks, and with what Kimi has changed in our copy since the last launch."""
        pristine_copy = setup.folder / "kimi-config.toml"
        try:
            files = (user_folder / "config.toml", pristine_copy, launch_folder / "config.toml")
            config, at_last_launch, now = (tomlkit.parse(_read(file, setup.system)).unwrap() for file in files)
            hooks = [edits.listed_hook(event, setup.hook) for event in self.events]
            config["hooks"] = [*config.get("hooks", []), *hooks]
            setup.system.write(pristine_copy, tomlkit.dumps(config))
            return tomlkit.dumps(config | changed_settings(at_last_launch, now) | {"hooks": config["hooks"]})
        except (ValueError, TypeError) as error:
            raise _unreadable(user_folder / "config.toml", error) from error


def _mcp_servers(user_folder: Path, setup: Setup) -> str:
    if isinstance(setup.mcp, str):
        server = {"url": setup.mcp, "bearerTokenEnvVar": "MEMORY_TALK_TOKEN"}
    else:
        server = common.stdio_server(setup.mcp)
    try:
        config = dict(json.loads(_read(user_folder / "mcp.json", setup.system).strip() or "{}"))
        return json.dumps(config | {"mcpServers": config.get("mcpServers", {}) | {MCP_NAME: server}})
    except (ValueError, TypeError) as error:
        raise _unreadable(user_folder / "mcp.json", error) from error


def _read(file: Path, system: System) -> str:
    try:
        return tidy(decode(system.read(file)) or "")
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def _unreadable(file: Path, error: Exception) -> Invalid:
    return Invalid(f"Cannot read Kimi's {file}: {error}.", hint="Mend that file, and try again.")
