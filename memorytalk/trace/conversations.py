from dataclasses import dataclass
from pathlib import Path

from memorytalk.models.trace import Round
from memorytalk.trace.store import Place, Trace


@dataclass(frozen=True)
class Turn:
    """A conversation's latest turn, as its main transcript has it."""

    started_ns: int
    ended_ns: int | None


class Conversations:
    def __init__(self, trace: Trace, worklets_folder: Path) -> None:
        self._trace = trace

    def follow(
        self, agent: str, conversation: str, transcript: Path, *, place: Place | None, user: str, project: str | None
    ) -> None:
        return None

    def catch_up(self, conversation: str | None = None) -> None:
        return None

    def latest_turn(self, conversation: str) -> Turn | None:
        return None

    def rounds(self, worklet: str, *, limit: int, after: str | None = None, before: str | None = None) -> list[Round]:
        return []

    def last_answer(self, work: str) -> str | None:
        return None

    def unread_bytes(self) -> int:
        return 0
