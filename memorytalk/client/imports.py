"""`Client.imports` sends the server the records that the readers in `memorytalk.cli.importers` yield."""

from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

from memorytalk.base.values.import_5_2 import HomeImportReport
from memorytalk.base.values.imports import ForeignMemory, ImportReport, MemoryFolder, OriginFile, PastTranscript
from memorytalk.client.connection import Connection

_HOME_IMPORT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class ImportsClient:
    _api: Connection

    def memories(self, batch: Sequence[ForeignMemory]) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/memories", memories=list(map(asdict, batch)))

    def memory_folder(self, folder: MemoryFolder) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/memory-folder", folder=asdict(folder))

    def origin(self, batch: Sequence[OriginFile], *, insist: bool = False) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/origin", files=list(map(asdict, batch)), insist=insist)

    def transcript(self, transcript: PastTranscript) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/transcript", transcript=asdict(transcript))

    def memorytalk(self, home: str | PathLike[str]) -> HomeImportReport:
        """Import the data folder of memorytalk 5.2, the earlier program. `home` is a path on the server's machine."""
        long_timeout_api = copy(self._api)
        long_timeout_api.timeout = _HOME_IMPORT_SECONDS
        directory = Path(home).expanduser().absolute() if long_timeout_api.is_local else Path(home)
        return long_timeout_api.send(HomeImportReport, "POST", "/imports/memorytalk", directory=str(directory))

    def project_at(self, directory: str) -> str | None:
        """Return the name of the project that a directory on the server's machine belongs to, if any."""
        return self._api.send(str, "POST", "/imports/project", directory=directory)
