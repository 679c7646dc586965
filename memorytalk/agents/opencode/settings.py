"""Edit the user's OpenCode settings.

OpenCode merges three files, and a list in a later file replaces the same list in an earlier one.
"""

from collections.abc import Mapping
from typing import Any

from memorytalk.agents import MCP_NAME, common
from memorytalk.agents.settings import edits
from memorytalk.agents.settings.json_text import JSONC
from memorytalk.agents.settings.link import is_our_hook, is_our_server
from memorytalk.agents.settings.settings_file import SettingsFile

_IN_LOADING_ORDER = ("config.json", "opencode.json", "opencode.jsonc")


class OpenCodeSettings:
    def __init__(self, environment: Mapping[str, str]) -> None:
        folder = common.folder_from(environment, "XDG_CONFIG_HOME", ".config") / "opencode"
        self.files = [SettingsFile(folder / name, JSONC) for name in _IN_LOADING_ORDER]
        _, default_file, self._last = self.files
        files_with_plugins = [file for file in self.files if "plugin" in file.data]
        # The effective file is the one whose `plugin` list OpenCode uses. If no file has a list, ours will go there.
        if files_with_plugins:
            self._effective_file = files_with_plugins[-1]
        elif self._last.path.exists():
            self._effective_file = self._last
        else:
            self._effective_file = default_file

    def set_plugin(self, plugin: list[Any] | None) -> None:
        for file in self.files:
            with file.editing(file.data, "plugin", list) as plugins:
                ours = [plugin] if plugin and file is self._effective_file else []
                if list(filter(_is_our_plugin, plugins)) != ours:
                    plugins[:] = [each for each in plugins if not _is_our_plugin(each)] + ours
        # `editing` removes a list that it has emptied. If the last file lost its list in that way, OpenCode would start
        # to load an earlier file's plugins, so an empty list is put back.
        if "plugin" in self._last.saved_data and any(file.data.get("plugin") for file in self.files):
            self._last.data.setdefault("plugin", [])

    def set_server(self, server: dict[str, Any]) -> None:
        """Install our MCP server, or remove it if `server` is empty.

        OpenCode merges the servers of all three files by name. So if a file already has our server, it is updated
        there, and if any file has a server of the user's own with the same name, that is an error.
        """
        files_with_server = [file for file in self.files if _server_in(file) is not None]
        our_file = next((file for file in files_with_server if is_our_server(_server_in(file))), self._effective_file)
        for file in self.files:
            is_only_a_switch = isinstance(entry := _server_in(file), dict) and set(entry) == {"enabled"}
            is_a_clash = file in files_with_server and not (is_our_server(entry) or is_only_a_switch)
            # Passing our server to a file that clashes makes `edits.set_server` raise the error.
            edits.set_server(file, server if file is our_file or is_a_clash else {}, key="mcp")


def _is_our_plugin(entry: object) -> bool:
    return isinstance(entry, list) and any(map(is_our_hook, entry))


def _server_in(file: SettingsFile) -> Any:
    return file.value_at("mcp", MCP_NAME)
