"""Work out which directory Claude Code wrote a memory in.

Claude Code names a project's folder after the repository's main directory, with a dash for every character but ASCII
letters and digits. That cannot be reversed: `my-shop`, `my.shop` and `my/shop` get the same name, and so do any two
Chinese names of the same length.
"""

import json
import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from memorytalk.base.repositories import identify, top_of
from memorytalk.cli.importers.agent_memories.files import is_directory
from memorytalk.cli.importers.records import MALFORMED
from memorytalk.cli.importers.transcripts import head_of

# Claude Code cuts a folder's name to this length, and then appends a hash of the whole path.
_NAME_LENGTH = 200


def folder_name(directory: str | Path) -> str:
    """Return the name of the folder that Claude Code uses for a directory.

    Claude Code replaces each UTF-16 code unit separately, so an emoji becomes two dashes.
    """
    text = unicodedata.normalize("NFC", str(directory))
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]  # Skip the byte order mark.
    name = re.sub(r"[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _NAME_LENGTH:
        return name
    # The hash is the absolute value of Java's `String.hashCode`, written in base 36.
    unsigned = reduce(lambda total, unit: (total * 31 + unit) % 2**32, units, 0)
    number = min(unsigned, 2**32 - unsigned)
    digits = "".join((string.digits + string.ascii_lowercase)[number // 36**place % 36] for place in range(5, -1, -1))
    return f"{name[:_NAME_LENGTH]}-{digits.lstrip('0')}"


def json_object(file: Path) -> dict[str, Any]:
    """Read a file's JSON object. A missing or broken file counts as empty, as it does for Claude Code."""
    with suppress(OSError, ValueError):
        if isinstance(found := json.loads(file.read_bytes()), dict):
            return found
    return {}


class Directories:
    """This class looks up the directories that Claude Code recorded in its transcripts, prompt history and state."""

    def __init__(self, data: Path, projects: Path) -> None:
        self._data, self._projects = data, projects

    def of_session(self, session: str) -> str | None:
        return self._sessions.get(session)

    def of_folder(self, name: str, session: str = "") -> str | None:
        """Return the directory that a folder's name stands for, or None if there is none or there are several.

        `session` is the id of the session that wrote the note. If that session's directory fits the name, it is used.
        """
        if (session_directory := self.of_session(session)) and (
            candidates := set(_with_folder_name(name, [session_directory, *_main_folder(session_directory)]))
        ):
            return min(candidates)
        candidates = set(_with_folder_name(name, self.recorded)) or set(_on_disk(name, Path("/")))
        return candidates.pop() if len(candidates) == 1 else None

    @cached_property
    def recorded(self) -> set[str]:
        """Return every directory in which Claude Code is known to have run."""
        return {*self._sessions.values(), *self._state}

    def is_trusted(self, directory: str) -> bool:
        state = self._state.get(directory)
        return isinstance(state, dict) and state.get("hasTrustDialogAccepted") is True

    @cached_property
    def _state(self) -> dict[str, Any]:
        # `.claude.json` is beside the default data folder, but inside a folder that CLAUDE_CONFIG_DIR names.
        states = (json_object(folder / ".claude.json").get("projects") for folder in (self._data, self._data.parent))
        return next((each for each in states if isinstance(each, dict)), {})

    @cached_property
    def _sessions(self) -> dict[str, str]:
        """Map sessions to directories. The prompt history is read too, as transcripts are deleted after a month."""
        directories: dict[str, Any] = {}
        with suppress(OSError), (self._data / "history.jsonl").open("rb") as history:
            for line in history:
                with suppress(*MALFORMED):
                    prompt = json.loads(line)
                    directories.setdefault(prompt.get("sessionId") or prompt["project"], prompt["project"])
        for transcript in self._projects.glob("*/*.jsonl"):
            if head := head_of("claude", transcript):
                directories[transcript.stem] = head.directory
        return {session: directory for session, directory in directories.items() if isinstance(directory, str)}


def _main_folder(directory: str) -> list[str]:
    """Return the main clone of a directory's repository, if any. A worktree shares its memories with that clone."""
    top = top_of(Path(directory)) if is_directory(directory) else None
    return [identify(top).clone] if top else []


def _with_folder_name(name: str, directories: Iterable[str]) -> Iterator[str]:
    """Yield each of the directories, or of their ancestors, whose Claude Code folder has this name."""
    for directory in map(Path, directories):
        if folder_name(directory).startswith(name[:_NAME_LENGTH]):
            yield from (str(each) for each in (directory, *directory.parents) if folder_name(each) == name)


def _on_disk(name: str, directory: Path) -> Iterator[str]:
    """Search under a directory for the directories whose Claude Code folder would have this name."""
    if folder_name(directory) == name:
        yield str(directory.resolve())
        return
    with suppress(OSError):
        for child in directory.iterdir():
            is_on_the_way = f"{name}-".startswith(f"{folder_name(child)}-"[:_NAME_LENGTH]) and is_directory(child)
            # Beyond `_NAME_LENGTH` characters every child matches, so following links could go on for ever.
            if is_on_the_way and not (len(str(child)) >= _NAME_LENGTH and child.is_symlink()):
                yield from _on_disk(name, child)
