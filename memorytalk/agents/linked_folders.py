"""Build a data folder for one launch of an agent that accepts hooks only from the settings in that folder.

The new folder, `ours`, has its own settings and symlinks to everything else in the user's folder, `theirs`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memorytalk.base.on_host.system import System


def link_entries(system: System, ours: Path, theirs: Path, *, folders: Sequence[str], files: Sequence[str]) -> None:
    """Link each entry of `theirs` that `ours` lacks. The named folders and files are linked even before they exist."""
    for name in folders:
        system.make_folder(theirs / name)
    system.link(ours, theirs, [*files, *(Path(entry).name for entry in system.find(theirs, "*"))])


def changed_settings(at_last_launch: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the agent has changed in its copy of the settings since the last launch."""
    return {name: value for name, value in now.items() if at_last_launch and value != at_last_launch.get(name)}
