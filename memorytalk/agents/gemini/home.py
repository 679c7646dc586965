"""Build a home folder for one launch of Gemini CLI.

Gemini has no option for hooks, and accepts system settings only from root. So a launch gets a `GEMINI_CLI_HOME` in
which everything is a link to the user's own, except for `settings.json`.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memorytalk.agents import Setup, common
from memorytalk.agents.gemini_family import read_settings
from memorytalk.agents.linked_folders import changed_settings, link_entries

FOLDER, SETTINGS = ".gemini", "settings.json"
_HOME, _TRUSTED_FOLDERS = "GEMINI_CLI_HOME", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
# These are linked even before they exist, so that conversations, approvals and a sign-in from this launch are saved in
# the user's own folder.
_SHARED_FOLDERS = ("tmp", "history", "policies", "acknowledgments")
_SHARED_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "mcp-oauth-tokens.json")


def users_folder(environment: Mapping[str, str]) -> Path:
    return common.folder_from(environment, _HOME, default="") / FOLDER


def make_home(setup: Setup, additions: dict[str, Any]) -> dict[str, str]:
    """Make the folder, with these additions to the user's settings, and return the variables that select it."""
    system = setup.system
    user_folder = users_folder(setup.environment)
    launch_folder = setup.folder / "gemini" / FOLDER
    _write_settings(
        setup, common.merged(read_settings(user_folder / SETTINGS, system), additions), launch_folder / SETTINGS
    )
    link_entries(system, launch_folder, user_folder, folders=_SHARED_FOLDERS, files=_SHARED_FILES)
    # Gemini also looks in its home, beside `.gemini`, for `.env`, `.agents` and any path that starts with `~`.
    home_entries = (Path(entry) for entry in system.find(user_folder.parent, "*"))
    system.link(
        launch_folder.parent,
        user_folder.parent,
        [entry.name for entry in home_entries if not launch_folder.is_relative_to(entry)],
    )
    # Gemini saves its trusted folders by replacing the file, which would undo a link, so it is told the real path.
    trusted_folders_file = setup.environment.get(_TRUSTED_FOLDERS) or str(user_folder / "trustedFolders.json")
    return {_HOME: str(launch_folder.parent), _TRUSTED_FOLDERS: trusted_folders_file}


def _write_settings(setup: Setup, settings: dict[str, Any], file: Path) -> None:
    """Write the launch's settings, preserving what Gemini has changed since the last launch, such as the sign-in.

    Those changes are found by comparing `file` with a copy of the settings that we passed in at the last launch.
    """
    pristine_copy = setup.folder / "gemini-settings.json"
    changed = changed_settings(read_settings(pristine_copy, setup.system), read_settings(file, setup.system))
    setup.system.write(pristine_copy, json.dumps(settings))
    setup.system.write(file, json.dumps(settings | changed | {key: settings[key] for key in ("hooks", "mcpServers")}))
