"""Import an agent's own memory files, adding, updating and removing a user's memories to match them.

A note is one entry in such a file, and a memory is the record that the server stores for a note.
"""

import hashlib
import os
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.names import safe_name
from memorytalk.base.permissions import Permission, may
from memorytalk.base.repositories import is_local_path
from memorytalk.base.text import fold, printable
from memorytalk.base.values.imports import AgentNote, ImportReport, MemoryFolder, SkippedRecord
from memorytalk.base.values.memories import Memory
from memorytalk.errors import Invalid
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX, Draft
from memorytalk.knowledge.memories.fingerprints import erased_fingerprints, stored_fingerprints
from memorytalk.knowledge.memories.store import Memories
from memorytalk.works.projects import Projects

# Each imported memory stores a fingerprint, `file:FOLDER/FILE/NOTE/TEXT`, in which each of the four parts is a digest.
# The fingerprint without its last part is the note's address, which stays the same when the note's text is edited.
_PREFIX = "file:"
# This key in a memory's metadata has the project that was guessed from a name. A later import may correct it.
_GUESS = "guessed_project"
_SKIPPED, _UPDATED = ImportReport(skipped=1), ImportReport(updated=1)


class FolderImport:
    """An instance runs one import of one folder. Its memories are private and unreviewed, but not queued for review."""

    def __init__(self, memories: Memories, projects: Projects, folder: MemoryFolder, by: Actor) -> None:
        self._memories, self._projects, self._folder = memories, projects, folder
        self._may_add_projects = may(by, Permission.ADD_PROJECTS)
        # An agent wrote these notes, so they are stored as an agent's writing, even if a person runs the import.
        self._writer = replace(by, through_agent=True, work=None)
        self._project_at = cache(self._find_project_at)
        self._stored: dict[str, Memory] = {}
        self._address_of_text: dict[tuple[str, str | None], str] = {}
        self._erased: set[str] = set()

    def run(self) -> ImportReport:
        notes = {
            f"{self._address_of(file)}{_digest(note.key)}": (file, note, self._project_of(note))
            for file, file_notes in self._folder.files.items()
            for note in file_notes
        }
        # A note counts as removed only if this import covers its whole folder, or its file.
        covered_prefixes = (
            (self._address_of(),) if self._folder.is_complete else tuple(map(self._address_of, self._folder.files))
        )
        report = ImportReport()
        with self._memories.db.write():
            stored_digests = self._load()
            # Known notes are updated first, so that a new note is checked for duplicates against their current texts.
            for address, (file, note, project) in sorted(notes.items(), key=lambda each: each[0] not in stored_digests):
                try:
                    if memory := self._stored.get(address):
                        report += self._update(memory, address, stored_digests[address], file, note, project)
                    elif (same_text_address := self._address_of_text.get((_digest(note.content), project))) is None:
                        report += self._add(address, file, note, project)
                    else:
                        report += _SKIPPED
                        # If the note's file was renamed, moved or copied, its memory takes the new address.
                        if same_text_address not in notes and same_text_address in self._stored:
                            self._memories.mark(
                                self._stored.pop(same_text_address).id, fingerprint=_fingerprint(address, note)
                            )
                except Invalid as error:
                    report += ImportReport(problems=[SkippedRecord(self._path_of(file), error.message)])
            gone = [
                each
                for address, each in self._stored.items()
                if address.startswith(covered_prefixes) and address not in notes
            ]
            return report + self._remove([each for each in gone if not _is_taken_over(each)])

    def _load(self) -> dict[str, str]:
        """Read what the user has imported before, and return the digest of the text that each address had then."""
        fingerprints = stored_fingerprints(self._memories.db, self._writer.name, _PREFIX)
        digests = {}
        for memory in self._memories.by_ids(list(fingerprints), by=self._writer).values():
            address, _, digest = fingerprints.pop(memory.id).rpartition("/")
            self._stored[address], digests[address] = memory, digest
            self._address_of_text[digest, memory.project] = address
        # The fingerprints that were not popped belong to expired memories, which are about to be erased.
        for erased in (*fingerprints.values(), *erased_fingerprints(self._memories.db, self._writer.name, _PREFIX)):
            # Add both the address and the text's digest, since either one prevents a new import.
            self._erased.update(erased.rsplit("/", 1))
        return digests

    def _add(self, address: str, file: str, note: AgentNote, project: str | None) -> ImportReport:
        if address in self._erased or _digest(note.content) in self._erased:
            return _SKIPPED
        is_guess = self._is_guess(note)
        draft = Draft(
            content=note.content,
            source={"tool": self._folder.tool, "timestamp": note.written_at},
            tags=[self._folder.tool, *note.tags],
            namespace=project and PROJECT_PREFIX + project,
            metadata={"file": self._path_of(file), **({_GUESS: project} if is_guess else {})},
            created_at=note.written_at,
            fingerprint=_fingerprint(address, note),
        )
        self._memories.add(draft, by=self._writer)
        self._address_of_text[_digest(note.content), project] = address
        warning = (
            f"No project was found for memories in {printable(self._folder.path)}, so they are recalled only in one "
            f"named {project!r}. To choose another, import them again by their path, with --project NAME."
        )
        return ImportReport(imported=1, warnings=[warning] if is_guess else [])

    def _update(
        self, memory: Memory, address: str, last_digest: str, file: str, note: AgentNote, project: str | None
    ) -> ImportReport:
        is_changed = last_digest != _digest(note.content)
        was_guess = _GUESS in memory.metadata and memory.metadata[_GUESS] == memory.project
        is_moved = project != memory.project and bool(self._folder.project or (was_guess and not self._is_guess(note)))
        if _is_taken_over(memory) and is_changed:
            reason = f"It has changed, but memory {memory.id} stays as it is: someone has edited, kept or shared it."
            return ImportReport(problems=[SkippedRecord(self._path_of(file), reason)])
        if _is_taken_over(memory) or not (is_changed or is_moved):
            return _SKIPPED
        changes: dict[str, Any] = {}
        if is_changed:
            changes |= {"content": note.content, "source": {"timestamp": note.written_at}}
        if is_moved:
            changes["namespace"] = PROJECT_PREFIX + project if project else project
        self._memories.update(memory.id, by=self._writer, **changes)
        self._memories.mark(memory.id, fingerprint=_fingerprint(address, note))
        if self._address_of_text.get((last_digest, memory.project)) == address:
            del self._address_of_text[last_digest, memory.project]
        return _UPDATED

    def _remove(self, gone: list[Memory]) -> ImportReport:
        for memory in gone:
            # An erased memory's fingerprint blocks its note from being imported again. That is meant for a memory which
            # its owner has deleted, so clear the fingerprint here.
            self._memories.mark(memory.id, fingerprint=None)
        self._memories.withdraw(gone)
        return ImportReport(removed=len(gone))

    def _project_of(self, note: AgentNote) -> str | None:
        """Return a note's project, or None if it applies everywhere. An unknown directory's name is used as a guess."""
        if not (self._folder.project or note.repository or note.directory):
            return None
        if not self._is_guess(note) and not self._folder.project:
            return self._known_project_of(note)
        # `PureWindowsPath` understands both kinds of slash.
        name = self._folder.project or safe_name(PureWindowsPath(note.directory or "").name, 90) or "unknown"
        name = self._projects.present_name(name.strip())
        return next((each.name for each in self._projects.all() if fold(each.name) == fold(name)), name)

    def _is_guess(self, note: AgentNote) -> bool:
        return bool(note.repository or note.directory) and not (self._folder.project or self._known_project_of(note))

    def _known_project_of(self, note: AgentNote) -> str | None:
        if note.repository:
            return self._projects.of_caller(
                replace(self._writer, repository=note.repository, directory=None, worklet=None)
            )
        return self._project_at(note.directory) if note.directory and self._folder.is_local else None

    def _find_project_at(self, directory: str) -> str | None:
        if not is_local_path(directory) or printable(directory) != directory:
            return None
        if os.path.isdir(directory):  # noqa: PTH112 (It never raises.)
            is_usable = self._may_add_projects or self._projects.is_known(Path(directory))
            return self._projects.at(Path(directory)) if is_usable else None
        return next((name for name, folders in self._projects.clones().items() if directory in folders), None)

    def _address_of(self, *file: str) -> str:
        """Return the prefix that the addresses of all the folder's notes share, or those of one file's notes."""
        parts = [f"{self._folder.tool}\n{self._folder.machine}\n{self._folder.path}", *file]
        return _PREFIX + "".join(f"{_digest(part)}/" for part in parts)

    def _path_of(self, file: str) -> str:
        return printable(f"{self._folder.path}/{file}")


def _is_taken_over(memory: Memory) -> bool:
    """Return whether a person has shared, reviewed or promoted a memory, so that imports must leave it alone.

    If an import updated a shared memory, the new text would reach the team without anyone having read it.
    """
    return memory.shared or memory.review is not None or memory.card is not None


def _fingerprint(address: str, note: AgentNote) -> str:
    return f"{address}/{_digest(note.content)}"


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()
