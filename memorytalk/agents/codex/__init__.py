"""Launch, connect to and observe Codex."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import MCP_NAME, Activity, Agent, Launch, Setup, Sight, common
from memorytalk.agents.codex.transcript import CodexReader
from memorytalk.agents.codex.trust import hook_trust, set_trusted_hooks
from memorytalk.agents.events import Event
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.link import Link
from memorytalk.agents.settings.settings_file import SettingsFile
from memorytalk.base.on_host.system import System

# `connect` installs our MCP server under this name, while `launch` uses MCP_NAME. If the names were the same, Codex
# would merge the two entries and reject the result.
CONNECTED_MCP_NAME = "memorytalk"
_SPINNER = re.compile("[\u2800-\u28ff]")
_INPUT_BOX = re.compile(r"^›(?! \d+\. )", re.MULTILINE)


class Codex(Agent):
    name = "codex"
    description = "Codex"
    tested_version = "0.177.3"
    informing_events: tuple[str, ...] = (
        *(Event.SESSION_START, Event.PROMPT, Event.STOP, Event.SUBAGENT_START),
        *(Event.BEFORE_TOOL, Event.AFTER_TOOL),
    )
    events: tuple[str, ...] = (*informing_events, Event.PERMISSION, Event.INTERRUPT)
    starts_before_its_tools = False
    reader = CodexReader()

    def data_folder(self, environment: Mapping[str, str]) -> Path:
        return common.folder_from(environment, "CODEX_HOME", ".codex")

    def launch(self, setup: Setup) -> Launch:
        """Pass our hooks and MCP server as `-c` options.

        Any `-c` option also stops Codex from using its shared daemon. We need that, because the daemon would run the
        hooks of every launch with the environment of the first launch.
        """
        if isinstance(setup.mcp, str):
            server: dict[str, Any] = {"url": setup.mcp, "bearer_token_env_var": "MEMORY_TALK_TOKEN"}
        else:
            forwarded = [f"MEMORY_TALK_{name}" for name in ("HOME", "SERVER", "TOKEN", "USER", "WORK", "WORKLET")]
            server = common.stdio_server(setup.mcp) | {"env_vars": forwarded}
        options: dict[str, Any] = {f"hooks.{event}": [common.hook_group(event, setup.hook)] for event in self.events}
        # Codex runs only trusted hooks, and stores trust by the path of a hook's settings file. For hooks that come
        # from `-c` options, it uses this made-up path.
        options["hooks.state"] = dict(
            hook_trust("/<session-flags>/config.toml", event, group=0, handler=common.hook_handler(event, setup.hook))
            for event in self.events
        )
        options[f"mcp_servers.{MCP_NAME}"] = server | {"default_tools_approval_mode": "approve"}
        # Disable the server that `connect` may have installed, so that the agent does not get each tool twice.
        options[f"mcp_servers.{CONNECTED_MCP_NAME}"] = {"command": "true", "enabled": False}
        overrides = [word for name, value in options.items() for word in ("-c", f"{name}={_inline_toml(value)}")]
        return Launch(["codex", "resume", *overrides, setup.resume] if setup.resume else ["codex", *overrides])

    def connect(self, link: Link, environment: Mapping[str, str]) -> list[SettingsFile]:
        folder = self.data_folder(environment)
        # Codex stores trust by the file's path, and resolves links in that path only if CODEX_HOME is set.
        folder = folder.resolve() if environment.get("CODEX_HOME") else folder
        hooks = SettingsFile(folder / "hooks.json")
        config = SettingsFile(folder / "config.toml")
        set_trusted_hooks(hooks, config, self.events, link.hook)
        # Codex starts an MCP server with a bare environment, so the variables that ours needs must be listed.
        forwarded = ["MEMORY_TALK_TOKEN", "MEMORY_TALK_WORK"]
        edits.set_server(
            config,
            link.server,
            key="mcp_servers",
            name=CONNECTED_MCP_NAME,
            env_vars=forwarded,
            # Our MCP server may first have to start the memory.talk server, as the hook at a session's start may.
            startup_timeout_sec=common.hook_seconds(Event.SESSION_START),
            default_tools_approval_mode="approve",
        )
        return [hooks, config]

    def switched_off(self, environment: Mapping[str, str]) -> str | None:
        config = SettingsFile(self.data_folder(environment) / "config.toml")
        return edits.switched_off(
            config, ("features.hooks", False), (f"mcp_servers.{CONNECTED_MCP_NAME}.enabled", False)
        )

    def hook_output(self, event: str, text: str) -> str:
        return common.hook_output(event, text)

    def transcript(self, payload: Mapping[str, Any], environment: Mapping[str, str], system: System) -> Path | None:
        return common.named_transcript(payload)

    def subagent_patterns(self, transcript: Path) -> list[str]:
        """Return no patterns, because subagents' files cannot be told by name from the user's other conversations."""
        return []

    def activity(self, sight: Sight) -> Activity | None:
        """Read the terminal's title and the screen. Hooks are not enough, since none fires on an API error."""
        if re.match(r"\[.{1,5}\] Action Required", sight.title):
            return "blocked"
        if _SPINNER.match(sight.title):
            return "busy"
        if common.shows_dialog(common.last_lines(screen := sight.screen(), 1)):
            return "blocked"
        # At startup the input box appears briefly before the trust dialog, so the box alone does not mean idle. The
        # status line that names the model, with ` · ` in it, appears only after that dialog.
        return "idle" if _INPUT_BOX.search(screen) and " · " in common.last_lines(screen, 2) else None


def _inline_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_inline_toml(key)}={_inline_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_inline_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
