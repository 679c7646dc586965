"""Read the notes that Claude Code writes for itself, which it calls "auto memory".

Each project has a memory folder, with a file for each fact and `MEMORY.md` as an index of those files. Claude Code's
data folder, by default `~/.claude`, has these folders under `projects`.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.settings import Settings
from memorytalk.base.text import fold, one_line
from memorytalk.base.values.imports import AgentNote, MemoryFolder, SkippedRecord
from memorytalk.cli.importers import transcripts
from memorytalk.cli.importers.agent_memories.claude_directories import Directories, json_object
from memorytalk.cli.importers.agent_memories.files import read_folder, repository_around, sections_of
from memorytalk.cli.importers.records import Unreadable, label, moment

KIND = "claude-code"
_INDEX = "MEMORY.md"
_FRONT_MATTER = re.compile(r"\s*---[^\S\n]*\n(\s*[\w-]+\s*:.*?)\n---[^\S\n]*(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^\s*(\w+)\s*:[^\S\n]*(.*)", re.MULTILINE)
_FILE_NAME = re.compile(r"\]\(<?(?:\./)?([^()<>:]+\.md)[>#)]|([\w./-]+\.md)\b")
# This matches a line of the index that starts with a Markdown link to a `.md` file, as in `- [Title](file.md)`.
_POINTER = re.compile(r"[\W\d]*\[[^\n]*?\]\([^():]+\.md[>#)]")
# A line of the index may name a file later on. If at least this many bytes come before the file's name, the line is
# taken to state a fact, and is imported. Otherwise it only points to the file.
_FACT_BYTES = 32
# If a memory folder's directory cannot be worked out, this much of the end of the folder's name stands in for it.
_FALLBACK_NAME_CHARACTERS = 90


def owns(folder: Path) -> bool:
    """Return whether a folder is one of Claude Code's memory folders."""
    return folder.name == "memory" and folder.parent.parent.name == "projects"


def read(path: Path | None, settings: Settings) -> Iterator[MemoryFolder | SkippedRecord]:
    data = known_agents()["claude"].data_folder(settings.environment).resolve()
    projects = transcripts.default_path("claude", settings).resolve()
    if path is None:
        return _Reader(data, projects).read_all()
    # The path may be in another data folder than the one in use, such as a copy from another machine.
    projects_folders = (each for each in (path / "projects", path, *path.parents) if each.name == "projects")
    if given_projects := next((each for each in projects_folders if any(each.glob("*-*/memory"))), None):
        data, projects = given_projects.parent, given_projects
    reader = _Reader(data, projects)
    return reader.read_all() if path == data else reader.read(path)


class _Reader:
    """This reader finds the memory folders in one Claude Code data folder, and turns their files into notes."""

    def __init__(self, data: Path, projects: Path) -> None:
        self._data, self._projects = data, projects
        self._directories = Directories(data, projects)
        self._directory_of_folder = cache(self._directories.of_folder)
        # The user's settings may name one memory folder for all projects.
        self._global_folder = _folder_set_in(data / "settings.json")

    def read_all(self) -> Iterator[MemoryFolder | SkippedRecord]:
        for folder in sorted(
            {*self._projects.glob("*/memory"), *self._configured_folders, *filter(None, [self._global_folder])}
        ):
            if folder.is_dir():
                yield from self._read_folder(folder)

    def read(self, path: Path) -> Iterator[MemoryFolder | SkippedRecord]:
        if path.is_file():
            if path.suffix.lower() == ".md":
                folder = next((each for each in path.parents if owns(each)), path.parent)
                yield from read_folder(KIND, folder, [path], partial(self._notes, folder), is_complete=False)
        elif (
            path.name == "memory"
            or (path / _INDEX).is_file()
            or path == self._global_folder
            or path in self._configured_folders
        ):
            yield from self._read_folder(path)
        else:
            for folder in sorted([*path.glob("memory/"), *path.glob("*-*/memory/")]):
                yield from self._read_folder(folder)

    @cached_property
    def _configured_folders(self) -> dict[Path, set[str]]:
        """Map each memory folder that a project's settings name to the directories that use it."""
        directories_by_folder: dict[Path, set[str]] = {}
        for directory in self._directories.recorded:
            # A repository's own settings could name any folder, so they count only once the user trusts it.
            settings_names = ["settings.local.json"]
            if self._directories.is_trusted(directory):
                settings_names.append("settings.json")
            for folder in filter(None, (_folder_set_in(Path(directory, ".claude", name)) for name in settings_names)):
                directories_by_folder.setdefault(folder, set()).add(directory)
        return directories_by_folder

    def _read_folder(self, folder: Path) -> Iterator[MemoryFolder | SkippedRecord]:
        # Leave out hidden files, and the files in hidden folders.
        files = sorted(file for file in folder.rglob("*.md") if "/." not in f"/{file.relative_to(folder)}")
        return read_folder(KIND, folder, files, partial(self._notes, folder), is_complete=True)

    def _notes(self, folder: Path, file: Path, text: str) -> Iterator[AgentNote]:
        fields, body = _split_front_matter(text)
        directory = self._directory(folder, file, fields)
        written_at = None
        with suppress(Unreadable):
            written_at = moment(fields.get("modified"))
        tags = list(filter(None, [label(fields.get("type"), length=50)]))
        note = partial(AgentNote, written_at=written_at, tags=tags, directory=directory)
        if fields and file.name != _INDEX:  # A file with front matter is one fact, so its note needs no key.
            summary = fields.get("description", "")
            is_repeated = fold(one_line(summary)).rstrip(".。") in fold(one_line(body))
            yield note(key="", content=body if is_repeated else f"{summary}\n\n{body}")
            return
        # Earlier versions of Claude Code put many facts in one file, even in the index. Make a note of each section.
        for section in sections_of(body):
            blocks = section.blocks
            if file.name == _INDEX:
                blocks = list(filter(None, (_without_pointers(each, file.parent) for each in blocks)))
            title = " / ".join(section.headings[1:] or section.headings)
            if blocks:
                yield note(key=title, content="\n".join([title, *blocks]))

    def _directory(self, folder: Path, file: Path, fields: dict[str, str]) -> str | None:
        """Return the directory that a file's notes apply to.

        Return None if they apply everywhere. If the directory is unknown, return a name made from the memory folder's.
        """
        session = fields.get("originSessionId", "")
        if file == self._data / "CLAUDE.md" or (folder == self._global_folder and fields.get("type") == "user"):
            return None
        if folder.name == "memory" and (owns(folder) or folder.parent.name.startswith("-")):
            name = folder.parent.name
            return (
                self._directory_of_folder(name, session) or name[-_FALLBACK_NAME_CHARACTERS:].lstrip("-") or "unknown"
            )
        if folder != self._global_folder and len(directories := self._configured_folders.get(folder, ())) == 1:
            return min(directories)
        return self._directories.of_session(session) or str(repository_around(folder) or f"claude-{folder.name}")


def _folder_set_in(settings: Path) -> Path | None:
    """Return the memory folder that a settings file names in `autoMemoryDirectory`, if it names a usable one."""
    configured_path = json_object(settings).get("autoMemoryDirectory")
    if not (
        isinstance(configured_path, str) and configured_path.startswith(("/", "~/")) and configured_path.isprintable()
    ):
        return None
    folder = Path(configured_path).expanduser().resolve()
    # Ignore the user's home and the folders above it, or every Markdown file in them would count as a memory.
    return None if Path.home().resolve().is_relative_to(folder) else folder


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Return the fields of a text's front matter, and the rest of the text. Fields under `metadata` are included."""
    import yaml  # Slow to import, and most commands read no YAML.

    if not (header := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        fields = dict(yaml.load(header[1], Loader=yaml.BaseLoader))
        fields |= fields.get("metadata") or {}
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        # A model wrote the YAML, and may have left a `: ` in a value unquoted. Read it line by line instead.
        fields = dict(_FIELD.findall(header[1]))
    body = text[header.end() :].strip()
    return {name: value.strip() for name, value in fields.items() if isinstance(value, str)}, body


def _without_pointers(block: str, folder: Path) -> str:
    """Return a block of the index without the lines that only lead to a topic file."""

    def is_pointer(line: str) -> bool:
        starts = (each.start() for each in _FILE_NAME.finditer(line) if os.path.lexists(folder / (each[1] or each[2])))
        return bool(_POINTER.match(line)) or any(len(line[:start].encode()) < _FACT_BYTES for start in starts)

    return "\n".join(line for line in block.split("\n") if not is_pointer(line)).strip()
