from collections.abc import Sequence
from typing import Literal

from memorytalk.background import Signal
from memorytalk.settings import Settings


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self.changed = Signal()

    @property
    def state(self) -> Literal["ready", "loading", "off"]:
        return "off"

    @property
    def detail(self) -> str:
        return ""

    @property
    def model(self) -> str | None:
        return None

    def tend(self) -> None:
        return None

    def query(self, text: str) -> bytes | None:
        return None

    def documents(self, texts: Sequence[str]) -> list[bytes]:
        return []

    def close(self) -> None:
        return None
