"""Find agents' past transcripts, the files in which they logged conversations, and report the unreadable lines.

This module does not extract the messages. They are read later, by the code that reads a running agent's transcript. A
transcript's head is what its first records say about the conversation, such as its id and directory.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.agents.reading import Head, Reader
from memorytalk.agents.reading.transcripts import LINE_BYTES, NOT_JSON, TOO_LONG, parsed, read_line, whole_lines
from memorytalk.agents.reading.values import Notes, UnknownRecordError
from memorytalk.base.limits import MB
from memorytalk.base.settings import Settings
from memorytalk.base.text import printable
from memorytalk.base.values.imports import PastTranscript, SkippedRecord
from memorytalk.cli.importers.records import MALFORMED
from memorytalk.errors import Invalid

_CAUSES = {NOT_JSON: "It is not JSON.", TOO_LONG: f"It is longer than {LINE_BYTES // MB} MB."}


def default_path(agent: str, settings: Settings) -> Path:
    definition = known_agents()[agent]
    past = definition.reader.past
    return settings.path(past.setting, definition.data_folder(settings.environment) / past.folder)


def prepare(agent: str, settings: Settings) -> list[SkippedRecord]:
    """Export transcripts to the default folder, for an agent that writes no such files. Return the skipped records."""
    return list(known_agents()[agent].reader.past.prepare(default_path(agent, settings), settings.environment))


def holds_any(agent: str, path: Path) -> bool:
    """Return whether a path has at least one of the agent's transcripts, not counting those of subagents."""
    return any(head and not head.is_subagent for head in (head_of(agent, file) for file in _files(agent, path)))


def read(agent: str, path: Path) -> Iterator[PastTranscript | SkippedRecord]:
    """Yield the main transcripts under a path, and any problems. A subagent's file is imported with its parent's."""
    path = path.resolve()
    reader = known_agents()[agent].reader
    agent_title = known_agents()[agent].description
    heads = {file: head_of(agent, file) for file in _files(agent, path)}
    if not any(head and not head.is_subagent for head in heads.values()):
        raise Invalid(f"{path} holds no {agent_title} conversation.", hint=_hint(agent, list(heads)))
    visited_files: list[Path] = []
    for file, head in heads.items():
        if head and not head.is_subagent:
            yield from _problems_in_conversation(file, reader, visited_files)
            directory = printable(head.directory) if isinstance(head.directory, str) else None
            conversation = printable(str(head.conversation))
            yield PastTranscript(agent=agent, conversation=conversation, path=printable(str(file)), directory=directory)
    for file in sorted(heads.keys() - visited_files):
        if heads[file]:
            reason = "It is a subagent's, and none of these conversations started it."
        else:
            reason = (
                "It is compressed: run `unzstd` on it."
                if file.suffix == ".zst"
                else f"It has no {agent_title} messages."
            )
        yield SkippedRecord(printable(str(file)), reason)


def _files(agent: str, path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    past = known_agents()[agent].reader.past
    folders = [path]
    if past.also and path.name == past.folder:  # The agent has a second folder of transcripts beside this one.
        folders.append(path.with_name(past.also))
    found = {file for folder in folders for file in folder.rglob(past.pattern)}
    # A Claude Code workflow writes its log, `journal.jsonl`, beside its subagents' transcripts. It is not a
    # conversation.
    return sorted(each for each in found if each.is_file() and each.name != "journal.jsonl")


def head_of(agent: str, path: Path) -> Head | None:
    """Return what a transcript's first records say about its conversation, or None if it is not this agent's."""
    with suppress(OSError), path.open("rb") as file:
        for line in whole_lines(file, is_past=True):
            with suppress(*MALFORMED, RecursionError):
                if head := known_agents()[agent].reader.head(path, parsed(line)):
                    return head
    return None


def _problems_in_conversation(main: Path, reader: Reader, visited_files: list[Path]) -> Iterator[SkippedRecord]:
    """Yield the problems in a transcript and in all its subagents' files. Add the files to `visited_files`."""
    files = [main]
    for file in files:  # The list grows as the loop finds subagents' files.
        notes: Notes = {}
        try:
            yield from _problems_in_file(file, reader, notes)
        except OSError as error:
            yield SkippedRecord(printable(str(file)), f"It cannot be read: {error.strerror}.")
        files += sorted(set(reader.subagents(file, notes).values()).difference(files))
    visited_files += files


def _problems_in_file(path: Path, reader: Reader, notes: Notes) -> Iterator[SkippedRecord]:
    """Yield each broken line, and the first line of each kind of record that the reader does not understand."""
    where = printable(str(path))
    number = 0
    end = 0  # The offset at which the last whole line ends.
    line_numbers_by_kind: dict[str, list[int]] = {}
    with path.open("rb") as file:
        for number, line in enumerate(whole_lines(file, is_past=True), 1):
            end = file.tell()
            try:
                read_line(line, reader, notes)
            except UnknownRecordError as error:
                if error.kind in _CAUSES:
                    yield SkippedRecord(f"{where}, line {number}", _CAUSES[error.kind])
                else:
                    line_numbers_by_kind.setdefault(error.kind, []).append(number)
        is_cut_short = file.tell() > end
    for kind, (first, *later) in line_numbers_by_kind.items():
        repeats_text = f" The file has {len(later):,} more like it." if later else ""
        yield SkippedRecord(
            f"{where}, line {first}", f"Its record, of the kind `{kind}`, was not understood.{repeats_text}"
        )
    if is_cut_short:
        yield SkippedRecord(f"{where}, line {number + 1}", "It has no line end, so it may still be being written.")


def _hint(agent: str, files: Sequence[Path]) -> str:
    for candidate, definition in known_agents().items():
        if files and head_of(candidate, files[0]):
            if candidate == agent:
                return "A subagent's file is read with its parent's: give that one, or the whole folder."
            return f"It is from {definition.description}: use `memory.talk import {definition.reader.past.kind}`."
    return "Give a transcript or a folder of them, or leave the path out for the agent's own folder."
