from pathlib import Path
from typing import Annotated

from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.values.import_5_2 import HomeImportReport
from memorytalk.base.values.imports import ForeignMemory, ImportReport, MemoryFolder, OriginFile, PastTranscript
from memorytalk.server.http.common import Bench, By, Input, Reply, from_afar, ok, router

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
def import_memories(body: MemoryBatch, bench: Bench, by: By) -> Reply[ImportReport]:
    """Add private memories in one transaction, passing over fingerprints that the caller has already."""
    return ok(bench.importer.import_memories(body.memories, by=by))


@routes.post("/memory-folder")
def import_memory_folder(body: Folder, bench: Bench, by: By) -> Reply[ImportReport]:
    """Add, update and remove the caller's private memories so that they match an agent's own memory files."""
    for notes in body.folder.files.values():
        for repository in filter(None, (note.repository for note in notes)):
            from_afar(repository)
    return ok(bench.importer.import_memory_folder(body.folder, by=by))


@routes.post("/origin")
def import_origin(body: OriginBatch, bench: Bench, by: By) -> Reply[ImportReport]:
    """Add origin files in one commit. A file that is there is never changed, and one with a secret needs `insist`."""
    return ok(bench.importer.import_origin(body.files, insist=body.insist, by=by))


@routes.post("/transcript")
def import_transcript(body: Transcript, bench: Bench, by: By) -> Reply[ImportReport]:
    """Read an agent's past transcript, on the server's machine, into the trace."""
    return ok(bench.importer.import_transcript(body.transcript, by=by))


@routes.post("/memorytalk")
def import_memorytalk(body: Directory, bench: Bench, by: By) -> Reply[HomeImportReport]:
    """Merge a home of memorytalk 5.2, on the server's machine. For admin and the home's owner."""
    return ok(bench.home_importer.merge(Path(body.directory), by=by))


@routes.post("/project")
def project_to_import_into(body: Directory, bench: Bench) -> Reply[str | None]:
    """The project of a directory on the server's machine, which is registered if it is new."""
    return ok(bench.importer.project_at(body.directory))
