"""Format and parse the metas' commit messages, which are `[layer] summary` followed by trailers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from memorytalk.base.text import one_line, printable


@dataclass(frozen=True)
class CommitMessage:
    layer: str
    summary: str
    trailers: Mapping[str, str] = field(default_factory=dict)

    @property
    def subject(self) -> str:
        return f"[{self.layer}] {_flat(self.summary)}"

    @property
    def body(self) -> str:
        return "\n".join(f"{name}: {_flat(value)}" for name, value in self.trailers.items() if value.strip())

    def __str__(self) -> str:
        return f"{self.subject}\n\n{self.body}".strip() + "\n"

    @classmethod
    def parse(cls, text: str) -> "CommitMessage":
        subject, _, body = text.partition("\n")
        tagged = re.match(r"\[([\w-]+)\] ?(.*)", subject)
        layer, summary = tagged.groups() if tagged else ("origin", subject)
        return cls(layer, summary, dict(re.findall(r"^([A-Z][\w-]*): (.*)$", body, re.MULTILINE)))


def _flat(text: str) -> str:
    """Put a user's text on one line, so that it cannot forge a trailer."""
    return printable(one_line(text))
