"""Stream the JSON records of a chat app's data export, which may be a zip, a folder or a single file."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from memorytalk.base.json_stream import NOT_JSON, fault, values
from memorytalk.base.values.imports import ForeignMemory, SkippedRecord
from memorytalk.cli.importers.records import MALFORMED, label, reason
from memorytalk.errors import Invalid

Record = Mapping[str, Any]
ReadResults = Iterator[ForeignMemory | SkippedRecord]
# A `Shapes` mapping says how to read each kind of record. The key is a field that only that kind has. The value is the
# function that reads such a record, given the record and a description of where it is in the export.
Shapes = Mapping[str, Callable[[Record, str], ReadResults]]

_PARTS = "(conversations|memories|projects)"
_WANTED_FILE = re.compile(rf"(^|/)({_PARTS}[^/]*\.(json|zip)|{_PARTS}/[^/.][^/]*\.json)$", re.IGNORECASE)
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
# Each key is a field that shows what kind of file the user gave by mistake.
_HINTS = {
    "mapping": "It is from ChatGPT: use `memory.talk import chatgpt`.",
    "chat_messages": "It is from Claude.ai: use `memory.talk import claude-ai`.",
    "omp_version": "It is an OMP export: use `memory.talk import omp`.",
    "data_files": "It only lists the export's zips. Download them into a folder, and give that.",
}


def read_export(path: Path, tool: str, shapes: Shapes) -> ReadResults:
    """Yield the export's memories and skipped records. Raise `Invalid` if no record has a field named in `shapes`."""

    def wrong_kind(hint: str) -> Invalid:
        return Invalid(f"{path} is not a {tool} export.", hint=hint)

    early_problems: list[SkippedRecord] = []  # Held back until one record shows that the export is of this kind.
    is_recognised = False
    for entry in _records(path):
        results: Iterable[ForeignMemory | SkippedRecord]
        if isinstance(entry, SkippedRecord):
            results = [entry]
        else:
            where, record = entry
            fields = record if isinstance(record, dict) else {}
            if read := next((read for field, read in shapes.items() if field in fields), None):
                is_recognised, results = True, _attempt(read, record, where)
            elif not is_recognised and (hint := hint_for(record)):
                raise wrong_kind(hint)
            else:
                results = [SkippedRecord(where, f"It is not a record of a {tool} export.")]
        if is_recognised:
            yield from chain(early_problems, results)
            early_problems.clear()
        else:
            early_problems += [problem for problem in results if isinstance(problem, SkippedRecord)]
    if not is_recognised:
        cause = (
            f"{early_problems[0].record}: {early_problems[0].reason}"
            if early_problems
            else "It holds no conversations."
        )
        raise wrong_kind(f"{cause} Give the zip that {tool} sent, its unpacked folder, or conversations.json.")


def hint_for(record: object) -> str | None:
    """Return advice on how to import a record whose fields show which tool exported it, or else None."""
    return next((_HINTS[field] for field in _HINTS if isinstance(record, dict) and field in record), None)


def _attempt(read: Callable[[Record, str], ReadResults], record: Record, where: str) -> ReadResults:
    try:
        yield from read(record, where)
    except MALFORMED as error:
        yield SkippedRecord(where, reason(error))


def _records(path: Path) -> Iterator[tuple[str, Any] | SkippedRecord]:
    if not path.is_dir():
        yield from _in_file(path.name, partial(_open, path))
        return
    for file in sorted(path.rglob("*")):
        if _WANTED_FILE.search(f"{file.parent.name}/{file.name}") and file.is_file():
            yield from _in_file(str(file.relative_to(path)), partial(_open, file))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_file(name: str, opener: Callable[[], IO[bytes]]) -> Iterator[tuple[str, Any] | SkippedRecord]:
    name, record_count = label(name), 0
    try:
        with opener() as file:
            if file.read(2) == b"PK":  # Every zip file starts with these bytes.
                yield from _in_zip(file)
                return
            try:
                for record_count, value in enumerate(values(file), 1):
                    yield f"{name}, record {record_count}", value
            except NOT_JSON as error:
                unread_notice = f" Nothing after record {record_count} was read." if record_count else ""
                yield SkippedRecord(name, f"It {fault(file, error)}.{unread_notice}")
    except _DAMAGED as error:
        yield SkippedRecord(name, f"It cannot be opened, or is damaged: {label(error)}.")


def _in_zip(file: IO[bytes]) -> Iterator[tuple[str, Any] | SkippedRecord]:
    with zipfile.ZipFile(file) as archive:
        for name in sorted(archive.namelist()):
            if _WANTED_FILE.search(name) and "__MACOSX" not in PurePosixPath(name).parts:
                yield from _in_file(name, partial(archive.open, name))
