"""Build a data folder for one launch of an agent that accepts hooks only from the settings in that folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memorytalk.base.on_host.system import System


def link_entries(system: System, ours: Path, theirs: Path, *, folders: Sequence[str], files: Sequence[str]) -> None:
    """Link each entry of `theirs` that `ours` lacks. The named folders and files are linked even before they exist."""
    for name in folders:
        system.make_folder(theirs / name)
    system.link(ours, theirs, [*files, *(Path(entry).name for entry in system.find(theirs, "*"))])


def changed_settings(as_given: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the agent has changed in its copy of the settings since the last launch."""
    return {name: value for name, value in now.items() if as_given and value != as_given.get(name)}
