"""Read Codex's memories. Codex summarizes its past sessions in a single folder that covers all projects.

`MEMORY.md`, the handbook, has a group of notes for each kind of task, and each group names the directories that it
applies to. `memory_summary.md` has what Codex is told in every project. The other files are the raw material of those
two, and are not imported.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.settings import Settings
from memorytalk.base.text import fold, one_line
from memorytalk.base.values.imports import AgentNote, MemoryFolder, SkippedRecord
from memorytalk.cli.importers.agent_memories.files import (
    NoteSection,
    is_directory,
    read_folder,
    sections_of,
    text_of,
    without_bullet,
)
from memorytalk.cli.importers.records import Unreadable
from memorytalk.errors import Invalid

KIND = "codex"
_HANDBOOK = "MEMORY.md"
_SUMMARY = "memory_summary.md"
_FOLDERS = ("memories", "memories_v2")
# The headings of the sections that only lead to other text.
_INDEXES = re.compile(r"(rollout.summary|extension.resource).files|keywords|what.s in memory", re.IGNORECASE)
_HEADER_LINE = re.compile(r"^(?:(?:scope|applies_to):.*|v\d+\s*)$", re.MULTILINE)
_APPLIES_TO = re.compile(r"^\W*applies_to:(.*?)(?:reuse_rule|$)", re.MULTILINE)
_SESSION_DIRECTORY = re.compile(r"\(cwd=`?(.+?)`?(?:, \w+=|\)\s*$)", re.MULTILINE)
_PATH_START = r"""(?:~?/|[A-Za-z]:[\\/])"""
# A model writes the `applies_to` lines freely, so a path may contain spaces, and there may be prose between paths.
_PATH = re.compile(rf"""(?<![\w/\\.*:-]){_PATH_START}(?:(?!\s{_PATH_START})[^;,`"|，；、])*""")
_TASK_MARKS = re.compile(r"\s*\[(?:Task \d[^\]]*|ad-hoc note)\]")


def owns(folder: Path) -> bool:
    """Return whether a folder is Codex's memory folder."""
    return (folder / _SUMMARY).is_file() or (folder / "rollout_summaries").is_dir()


def read(path: Path | None, settings: Settings) -> Iterator[MemoryFolder | SkippedRecord]:
    path = path or known_agents()["codex"].data_folder(settings.environment).resolve()
    if path.name in (_HANDBOOK, _SUMMARY):
        yield from read_folder(KIND, path.parent, [path], _notes, is_complete=False)
    elif path.suffix == ".md" and path.is_file():
        raise Invalid(
            f"{path} is not one of Codex's memory files.", hint=f"Give {_HANDBOOK}, {_SUMMARY} or their folder."
        )
    for folder in (path, *(path / name for name in _FOLDERS)):
        files = [folder / name for name in (_HANDBOOK, _SUMMARY) if (folder / name).is_file()]
        if files or (folder.name in _FOLDERS and folder.is_dir()):
            yield from read_folder(
                KIND, folder.resolve(), [folder.resolve() / f.name for f in files], _notes, is_complete=True
            )


def _notes(file: Path, text: str) -> Iterator[AgentNote]:
    return _summary_notes(file, text) if file.name == _SUMMARY else _handbook_notes(text)


def _summary_notes(file: Path, text: str) -> Iterator[AgentNote]:
    """Yield the summary's notes, except those that are also in the handbook.

    The handbook's copy is the better one to import, because it says which project the note is about.
    """
    handbook_facts: set[str] = set()
    with suppress(OSError, Unreadable):
        handbook_facts = {fold(one_line(fact)) for fact in _facts(sections_of(text_of(file.with_name(_HANDBOOK))))}
    for fact in _facts(sections_of(text)):
        if fold(one_line(fact)) not in handbook_facts:
            yield AgentNote(key=fact, content=fact)


def _handbook_notes(text: str) -> Iterator[AgentNote]:
    for headings, group in groupby(sections_of(text), lambda section: section.headings[:1]):
        title = re.sub(r"(?i)^task group\s*[:：]\s*", "", "".join(headings))
        for sections in _split_at_headers(list(group)):
            facts = list(_facts(sections))
            # A note with no directory would apply to every project, so a group that names none gets a placeholder.
            for directory in _directories(sections) or ["codex-memories"]:
                for fact in facts:
                    content = f"{fact}\n(From: {title})" if title else fact
                    yield AgentNote(key=f"{directory} {fact}", content=content, directory=directory)


def _split_at_headers(sections: list[NoteSection]) -> Iterator[list[NoteSection]]:
    """Split the sections under one title into groups, starting a new group at each section with an `applies_to` line.

    Several groups may share a title, and each has its own directories.
    """
    starts = [at for at, each in enumerate(sections) if at == 0 or any(map(_APPLIES_TO.search, each.blocks))]
    return (sections[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))


def _facts(sections: list[NoteSection]) -> Iterator[str]:
    for section in sections:
        if not any(map(_INDEXES.fullmatch, section.headings)):
            facts = (_TASK_MARKS.sub("", _HEADER_LINE.sub("", without_bullet(each))).strip() for each in section.blocks)
            yield from filter(None, facts)


def _directories(sections: list[NoteSection]) -> list[str]:
    """Return the directories that a group applies to or, if it names none, those that its sessions ran in."""
    text = "\n".join(block for section in sections for block in section.blocks)
    session_directories = _SESSION_DIRECTORY.findall(text)
    named_directories = [
        _path_in(each, session_directories) for line in _APPLIES_TO.findall(text) for each in _PATH.findall(line)
    ]
    return list(dict.fromkeys(named_directories or session_directories))


def _path_in(words: str, session_directories: list[str]) -> str:
    """Return the path at the start of `words`, without the prose that may follow it.

    The path is the longest run of leading words that is a session's directory or exists on disk.
    """
    words = re.sub(r"^~(?=/)", lambda _: str(Path.home()), words.strip())
    ends = [found.start() for found in re.finditer(r"\s|$", words)]
    # A path may contain spaces, so try each run of leading words, longest first. The fallback is the first word.
    paths = [words[:end].rstrip("/*.'") for end in reversed(ends)]
    return next((each for each in paths if each in session_directories or is_directory(each)), paths[-1]) or "/"
