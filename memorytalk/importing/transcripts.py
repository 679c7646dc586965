"""Finding agents' past transcripts. The server reads their rounds, as it does those of a running agent."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memorytalk.agents import known_agents
from memorytalk.errors import Invalid
from memorytalk.importing.records import MALFORMED
from memorytalk.models.imports import PastTranscript, Problem
from memorytalk.settings import Settings
from memorytalk.text import printable

Record = Mapping[str, Any]

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class _Head:
    """What a transcript says of itself. The id must be the one that the agent's hooks give."""

    conversation: str
    directory: str | None = None
    is_subagent: bool = False


def _claude(path: Path, record: Record) -> _Head | None:
    if record.get("type") not in ("user", "assistant") or "message" not in record:
        return None
    # A fork's first lines may still name the session that they were copied from.
    conversation = path.stem if _UUID.fullmatch(path.stem) else record.get("sessionId") or path.stem
    return _Head(conversation, record.get("cwd"), path.name.startswith("agent-"))


def _codex(path: Path, record: Record) -> _Head | None:
    if record.get("type") != "session_meta":
        return None
    meta = record["payload"]
    directory = meta.get("cwd") or next(iter(meta.get("runtime_workspace_roots") or []), None)
    return _Head(meta["id"], directory, isinstance(meta.get("source"), dict) and "subagent" in meta["source"])


def _kimi(path: Path, record: Record) -> _Head | None:
    if not path.match("*/agents/*/wire.jsonl"):
        return None
    session, directory = path.parents[2], None
    with suppress(*MALFORMED):
        state = json.loads((session / "state.json").read_bytes())
        directory = state.get("cwd") or state.get("workDir")
    return _Head(session.name, directory, path.parent.name != "main")


@dataclass(frozen=True)
class _Format:
    kind: str
    setting: str
    folder: str
    pattern: str
    head: Callable[[Path, Record], _Head | None]


_FORMATS = {
    "claude": _Format("claude-code", "CLAUDE_PROJECTS", "projects", "*.jsonl", _claude),
    "codex": _Format("codex", "CODEX_SESSIONS", "sessions", "*.jsonl*", _codex),
    "kimi": _Format("kimi", "KIMI_SESSIONS", "sessions", "wire.jsonl", _kimi),
}


def default_path(agent: str, settings: Settings) -> Path:
    own = known_agents()[agent].data_folder(settings.environment) / _FORMATS[agent].folder
    return settings.path(_FORMATS[agent].setting, own)


def read(agent: str, path: Path) -> Iterator[PastTranscript | Problem]:
    """Main transcripts only: subagents' files are read with their parent's."""
    path = path.resolve()
    files = sorted(filter(Path.is_file, path.rglob(_FORMATS[agent].pattern))) if path.is_dir() else [path]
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


def _head(agent: str, path: Path) -> _Head | None:
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            with suppress(*MALFORMED, RecursionError):
                if head := _FORMATS[agent].head(path, _parsed(line)):
                    return head
    return None


def _broken_lines(path: Path, where: str) -> Iterator[Problem]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            if not line.endswith(b"\n"):
                yield Problem(f"{where}, line {number}", "It has no line end, so it may still be being written.")
                continue
            try:
                _parsed(line)
            except (ValueError, RecursionError):
                yield Problem(f"{where}, line {number}", "It is not JSON.")


def _parsed(line: bytes) -> Any:
    return json.loads(line.decode("utf-8-sig", "replace"))


def _hint(agent: str, files: list[Path]) -> str:
    for other in _FORMATS:
        if files and _head(other, files[0]):
            if other == agent:
                return "A subagent's file is read with its parent's: give that one, or the whole folder."
            return f"It is from {known_agents()[other].description}: use `memory.talk import {_FORMATS[other].kind}`."
    return "Give a transcript or a folder of them, or leave the path out for the agent's own folder."
