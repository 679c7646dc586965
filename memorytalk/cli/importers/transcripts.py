"""Finding agents' past transcripts. The server reads their rounds, as it does those of a running agent."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memorytalk.agents import known_agents
from memorytalk.agents.reading import Head
from memorytalk.base.settings import Settings
from memorytalk.base.text import printable
from memorytalk.base.values.imports import PastTranscript, Problem
from memorytalk.cli.importers.records import MALFORMED
from memorytalk.errors import Invalid


def default_path(agent: str, settings: Settings) -> Path:
    known = known_agents()[agent]
    past = known.reader.past
    past.prepare(folder := settings.path(past.setting, known.data_folder(settings.environment) / past.folder))
    return folder


def read(agent: str, path: Path) -> Iterator[PastTranscript | Problem]:
    """Main transcripts only: subagents' files are read with their parent's."""
    path = path.resolve()
    past = known_agents()[agent].reader.past
    folders = [path, *([path.with_name(past.also)] if past.also and path.name == past.folder else [])]
    found = (file for folder in folders for file in folder.rglob(past.pattern) if file.name != "journal.jsonl")
    files = sorted(filter(Path.is_file, found)) if path.is_dir() else [path]
    heads = {file: _head(agent, file) for file in files}
    name = known_agents()[agent].description
    if not any(head and not head.is_subagent for head in heads.values()):
        raise Invalid(f"{path} holds no {name} conversation.", hint=_hint(agent, files))
    for file, head in heads.items():
        where = printable(str(file))
        if head is None:
            is_packed = file.suffix == ".zst"
            yield Problem(
                where, "It is compressed: run `unzstd` on it." if is_packed else f"It has no {name} messages."
            )
            continue
        yield from _broken_lines(file, where)
        if not head.is_subagent:
            directory = printable(head.directory) if isinstance(head.directory, str) else None
            conversation = printable(str(head.conversation))
            yield PastTranscript(agent=agent, conversation=conversation, path=where, directory=directory)


def _head(agent: str, path: Path) -> Head | None:
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            with suppress(*MALFORMED, RecursionError):
                if head := known_agents()[agent].reader.head(path, _parsed(line)):
                    return head
    return None


def _broken_lines(path: Path, where: str) -> Iterator[Problem]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                _parsed(line)
            except (ValueError, RecursionError):
                cause = (
                    "It is not JSON."
                    if line.endswith(b"\n")
                    else "It has no line end, so it may still be being written."
                )
                yield Problem(f"{where}, line {number}", cause)


def _parsed(line: bytes) -> Any:
    return json.loads(line.decode("utf-8-sig", "replace"))


def _hint(agent: str, files: list[Path]) -> str:
    for other, known in known_agents().items():
        if files and _head(other, files[0]):
            if other == agent:
                return "A subagent's file is read with its parent's: give that one, or the whole folder."
            return f"It is from {known.description}: use `memory.talk import {known.reader.past.kind}`."
    return "Give a transcript or a folder of them, or leave the path out for the agent's own folder."
