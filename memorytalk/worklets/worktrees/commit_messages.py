"""The messages of the commits that we make for a work."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.text import printable, shorten

_SUBJECT_CHARACTERS = 72
# Git or a forge would act on such a line: a trailer, the start of a patch, a line to cut at, or the mark of a revert.
_ACTED_ON = re.compile(
    r"^(?=[ \t]*(?:(?:Work|\w+(?:-\w+)+)[ \t]*:|---|diff -|Index: |. -+ >8|This reverts commit))",
    re.MULTILINE | re.IGNORECASE,
)


def work_trailer(work: str) -> str:
    return f"Work: {work}"


@dataclass(frozen=True)
class WorkMessages:
    """`goal` and `summary` must have passed the outbound check, since git cannot forget a message."""

    work: str
    goal: str
    summary: str

    def for_commit(self, co_authors: Sequence[Actor]) -> str:
        credits = "".join(f"\nCo-authored-by: {each.name} <{each.git_email}>" for each in co_authors)
        return f"{self._description}\n\n{work_trailer(self.work)}{credits}\n"

    def for_merge(self, branch: str) -> str:
        return f"Merge branch '{branch}'\n\n{self.for_commit([])}"

    def are_in(self, message: str) -> bool:
        """Whether a commit's message has the trailer and today's summary, whatever a hook has added."""
        return all(
            part in " ".join(message.split()) for part in (work_trailer(self.work), " ".join(self._body.split()))
        )

    @property
    def _description(self) -> str:
        return f"{_inert(shorten(self.goal, _SUBJECT_CHARACTERS))}\n\n{self._body}".strip()

    @property
    def _body(self) -> str:
        return _inert(self.summary).strip()


def _inert(text: str) -> str:
    return _ACTED_ON.sub("> ", "\n".join(printable(line) for line in text.splitlines()))
