from collections.abc import Sequence
from dataclasses import asdict, dataclass

from memorytalk.client.connection import Connection
from memorytalk.models.imports import ForeignMemory, ImportReport, OriginFile, PastTranscript


@dataclass(frozen=True)
class ImportsClient:
    """Stores batches of what the readers in `memorytalk.importing` give."""

    _api: Connection

    def memories(self, batch: Sequence[ForeignMemory]) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/memories", memories=list(map(asdict, batch)))

    def origin(self, batch: Sequence[OriginFile]) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/origin", files=list(map(asdict, batch)))

    def transcript(self, transcript: PastTranscript) -> ImportReport:
        return self._api.send(ImportReport, "POST", "/imports/transcript", transcript=asdict(transcript))

    def project_at(self, directory: str) -> str | None:
        return self._api.send(str, "POST", "/imports/project", directory=directory)
