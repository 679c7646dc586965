from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ExtractionInfo:
    model: str | None = None
