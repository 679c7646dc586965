"""Read the memory files that Claude Code and Codex write for themselves."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from memorytalk.base.repositories import Identity, identify_for_server
from memorytalk.base.settings import Settings
from memorytalk.base.values.imports import AgentNote, MemoryFolder, SkippedRecord
from memorytalk.cli.importers.agent_memories import claude, codex
from memorytalk.errors import Invalid

KINDS = {claude.KIND: claude, codex.KIND: codex}


def read(kind: str, path: Path | None, settings: Settings) -> list[MemoryFolder | SkippedRecord]:
    """Read the memory files at `path`, or all of the agent's memory files if `path` is None.

    For an agent other than Claude Code and Codex, return an empty list.
    """
    if kind not in KINDS:
        return []
    if path:
        path = path.resolve()
        for other, reader in KINDS.items():
            if other != kind and reader.owns(path if path.is_dir() else path.parent):
                raise Invalid(f"{path} holds another agent's memories.", hint=f"Use `memory.talk import {other}`.")
    return list(KINDS[kind].read(path, settings))


def for_a_server(folder: MemoryFolder, home: Path) -> MemoryFolder:
    """Add each note's repository to it, for a remote server, which cannot look at this machine's directories."""

    @cache
    def repository_at(directory: str) -> Identity | None:
        return identify_for_server(Path(directory), home)

    def with_repository(note: AgentNote) -> AgentNote:
        if not (note.directory and os.path.isabs(note.directory) and os.path.isdir(note.directory)):  # noqa: PTH112, PTH117
            return note
        if repository := repository_at(note.directory):
            return replace(note, repository=repository)
        # The directory is outside git, so it is no project on the server. Flatten its whole path into one name, so that
        # the server does not take it for a project that is named like the path's last part.
        return replace(note, directory=note.directory.strip("/").replace("/", "-") or "/")

    files = {name: list(map(with_repository, notes)) for name, notes in folder.files.items()}
    return replace(folder, files=files, is_local=False)
