"""Routes that import other tools' memories, files and transcripts, and the data folders of memorytalk 5.2."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from memorytalk.app.import_5_2.importer import HomeImporter
from memorytalk.app.imports.records import RecordImporter
from memorytalk.base import limits
from memorytalk.base.values.import_5_2 import HomeImportReport
from memorytalk.base.values.imports import ForeignMemory, ImportReport, MemoryFolder, OriginFile, PastTranscript
from memorytalk.server.http.common import By, Input, Reply, checked_remote_repository, ok, router
from memorytalk.server.parts import Part

routes = router("/api/imports", "imports")


class MemoryBatch(Input):
    memories: Annotated[list[ForeignMemory], Field(max_length=limits.PAGE)]


class Folder(Input):
    folder: MemoryFolder


class OriginBatch(Input):
    files: Annotated[list[OriginFile], Field(max_length=limits.PAGE)]
    insist: bool = False


class Transcript(Input):
    transcript: PastTranscript


class Directory(Input):
    directory: str


@routes.post("/memories")
def import_memories(body: MemoryBatch, importer: Part[RecordImporter], by: By) -> Reply[ImportReport]:
    """Import another tool's memories as the caller's private ones.

    They are added in one transaction. A memory whose fingerprint the caller already has is skipped.
    """
    return ok(importer.import_memories(body.memories, by=by))


@routes.post("/memory-folder")
def import_memory_folder(body: Folder, importer: Part[RecordImporter], by: By) -> Reply[ImportReport]:
    """Import an agent's own memory files.

    The caller's private memories are added, updated and removed so that they match the files.
    """
    for notes in body.folder.files.values():
        for repository in filter(None, (note.repository for note in notes)):
            checked_remote_repository(repository)  # This raises if the repository is invalid.
    return ok(importer.import_memory_folder(body.folder, by=by))


@routes.post("/origin")
def import_origin(body: OriginBatch, importer: Part[RecordImporter], by: By) -> Reply[ImportReport]:
    """Import files into the origin layer, in one commit.

    An existing file is never changed. A file that contains a secret needs `insist`.
    """
    return ok(importer.import_origin(body.files, insist=body.insist, by=by))


@routes.post("/transcript")
def import_transcript(body: Transcript, importer: Part[RecordImporter], by: By) -> Reply[ImportReport]:
    """Import an agent's past transcript from a file on the server's machine."""
    return ok(importer.import_transcript(body.transcript, by=by))


@routes.post("/memorytalk")
def import_memorytalk(body: Directory, importer: Part[HomeImporter], by: By) -> Reply[HomeImportReport]:
    """Import a home of memorytalk 5.2 from a folder on the server's machine.

    Only `admin` and the home's owner may do this.
    """
    return ok(importer.merge(Path(body.directory), by=by))


@routes.post("/project")
def project_to_import_into(body: Directory, importer: Part[RecordImporter]) -> Reply[str | None]:
    """Return the project of a directory on the server's machine, and register it if it is new."""
    return ok(importer.project_at(body.directory))
