"""Write the messages of the commits and merges that we make for a work, which is one task."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.text import printable, shorten

_SUBJECT_CHARACTERS = 72
# Git, GitHub or GitLab would act on these lines: a trailer, the start of a patch, a scissors line, or a revert's
# marker.
_SPECIAL_LINE = re.compile(
    r"^(?=[ \t]*(?:(?:Work|\w+(?:-\w+)+)[ \t]*:|---|diff -|Index: |. -+ >8|This reverts commit))",
    re.MULTILINE | re.IGNORECASE,
)


def work_trailer(work: str) -> str:
    return f"Work: {work}"


@dataclass(frozen=True)
class WorkMessages:
    """Build commit messages from a work's goal and summary.

    Both must already have been redacted, because text cannot be taken back out of git history.
    """

    work: str
    goal: str
    summary: str

    def for_commit(self, co_authors: Sequence[Actor]) -> str:
        credits = "".join(f"\nCo-authored-by: {each.name} <{each.git_email}>" for each in co_authors)
        return f"{self._description}\n\n{work_trailer(self.work)}{credits}\n"

    def for_merge(self, branch: str) -> str:
        return f"Merge branch '{branch}'\n\n{self.for_commit([])}"

    def are_in(self, message: str) -> bool:
        """Return whether a commit message has the work's trailer and current summary, whatever a hook has added."""
        return all(
            part in " ".join(message.split()) for part in (work_trailer(self.work), " ".join(self._body.split()))
        )

    @property
    def _description(self) -> str:
        return f"{_escaped(shorten(self.goal, _SUBJECT_CHARACTERS))}\n\n{self._body}".strip()

    @property
    def _body(self) -> str:
        return _escaped(self.summary).strip()


def _escaped(text: str) -> str:
    """Quote with `> ` each line that git, GitHub or GitLab would act on."""
    return _SPECIAL_LINE.sub("> ", "\n".join(printable(line) for line in text.splitlines()))
