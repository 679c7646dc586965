"""Store the memories, transcripts and origin files that the CLI has read from other tools.

An origin file is outside material, such as a specification, that is stored unchanged with the team's knowledge.
A record that is refused is reported, and does not stop the others.
"""

import base64
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from memorytalk.app.imports.agent_memories import FolderImport
from memorytalk.base.actor import Actor
from memorytalk.base.names import safe_name
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.stays import Stay
from memorytalk.base.text import decode_with_warnings, printable
from memorytalk.base.values.imports import (
    ForeignMemory,
    ImportReport,
    MemoryFolder,
    OriginFile,
    PastTranscript,
    SkippedRecord,
)
from memorytalk.errors import BadPath, Exists, Guarded, Invalid, TooLarge, Unsafe
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX, Draft
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import ORIGIN
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations

_IMPORTED, _SKIPPED = ImportReport(imported=1), ImportReport(skipped=1)


@dataclass(frozen=True)
class RecordImporter:
    _memories: Memories
    _conversations: Conversations
    _projects: Projects
    _metas: Metas
    _learner: Learner

    def import_memories(self, memories: Sequence[ForeignMemory], *, by: Actor) -> ImportReport:
        """Store the memories in one transaction, as the caller's private ones."""
        with self._memories.db.write():
            return sum((self._add_memory(memory, by) for memory in memories), ImportReport())

    def import_memory_folder(self, folder: MemoryFolder, *, by: Actor) -> ImportReport:
        return FolderImport(self._memories, self._projects, folder, by).run()

    def import_transcript(self, transcript: PastTranscript, *, by: Actor) -> ImportReport:
        if transcript.share:
            require(by, Permission.SHARE_CONVERSATIONS)
        path = Path(transcript.path)
        if not (_is_readable(transcript.path) and path.is_file()):
            return _left_out(transcript.path, "The server cannot read this file.")
        project = self.project_at(transcript.directory) if transcript.directory else None
        stay = Stay(user=by.name, project=project, directory=transcript.directory or "")
        rounds_before, rounds_after = self._conversations.adopt(transcript.agent, transcript.conversation, path, stay)
        if not rounds_after:
            return _left_out(transcript.path, "It holds no messages in a format that this version knows.")
        if transcript.share:
            self._learner.share(by.name, conversation=transcript.conversation)
        return _IMPORTED if rounds_after > rounds_before else _SKIPPED

    def import_origin(self, files: Sequence[OriginFile], *, insist: bool = False, by: Actor) -> ImportReport:
        """Store origin files in one commit. If that is refused, retry each half until the bad files are isolated."""
        if insist and not may(by, Permission.INSIST):
            raise Unsafe("Only a person can insist.", hint="Import without --insist, and tell them what was left out.")
        try:
            return self._commit_origin(files, insist, by)
        except (BadPath, Exists, Guarded, Invalid, TooLarge, Unsafe) as error:
            if len(files) <= 1:
                reason = f"{error.message} {error.hint}" if isinstance(error, Unsafe) else error.message
                return ImportReport(problems=[SkippedRecord(file.path, reason) for file in files])
            halves = (files[: len(files) // 2], files[len(files) // 2 :])
            return sum((self.import_origin(half, insist=insist, by=by) for half in halves), ImportReport())

    def project_at(self, directory: str) -> str | None:
        """Return a directory's project, or just its name if the directory is gone.

        That name is not registered as a project, so that a real project can still take it.
        """
        if _is_readable(directory) and Path(directory).is_dir():
            return self._projects.at(Path(directory))
        return safe_name(PureWindowsPath(directory).name) or None  # This class parses both kinds of slash.

    def _add_memory(self, memory: ForeignMemory, by: Actor) -> ImportReport:
        if self._memories.has_fingerprint(memory.fingerprint, by=by):
            return _SKIPPED
        draft = Draft(
            content=memory.content,
            type=memory.type,
            source={"tool": memory.tool, "session_id": memory.session, "timestamp": memory.created_at},
            tags=memory.tags,
            namespace=PROJECT_PREFIX + memory.project if memory.project else None,
            metadata=memory.metadata,
            created_at=memory.created_at,
            fingerprint=memory.fingerprint,
        )
        try:
            self._memories.add(draft, by=by)
        except Invalid as error:
            return _left_out(memory.record, error.message)
        return _IMPORTED

    def _commit_origin(self, files: Sequence[OriginFile], insist: bool, by: Actor) -> ImportReport:
        report = ImportReport()
        with self._metas.change(by=by, insist=insist) as change:
            for file in files:
                address, data = self._metas.address(ORIGIN, file.path), _content(file)
                if change.touches(address):
                    raise Exists(f"The {address} is given twice.")
                if (stored_data := change.base.read(address.path)) is None:
                    change.put_file(ORIGIN, address.path, data, f"import {address.path}")
                    report += ImportReport(imported=1, warnings=_warnings(address.path, data))
                elif stored_data == data:
                    report += _SKIPPED
                else:
                    report += _left_out(
                        address.path,
                        "It differs from the file that is there, which stays: origin cannot be changed. To replace it, "
                        "run `memory.talk meta rm origin PATH` and import again. To have both, give another --into.",
                    )
            if report.imported > 1:
                change.summarize(ORIGIN, f"import {report.imported} files")
        return report


def _warnings(path: str, data: bytes) -> list[str]:
    text, warnings = decode_with_warnings(data, path)
    return [f"{path} is not text, so a search finds only its name."] if text is None else warnings


def _content(file: OriginFile) -> bytes:
    try:
        return base64.b64decode(file.content_base64, validate=True)
    except ValueError as error:
        raise Invalid("Its content is not base64.") from error


def _is_readable(path: str) -> bool:
    return Path(path).is_absolute() and printable(path) == path and os.access(path, os.R_OK)


def _left_out(record: str, reason: str) -> ImportReport:
    return ImportReport(problems=[SkippedRecord(record, reason)])
