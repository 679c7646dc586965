"""What one import has carried so far, and what it has left behind."""

from collections import Counter

from memorytalk import limits
from memorytalk.models.imports import Problem
from memorytalk.models.moving_in import MovingInReport
from memorytalk.models.sync import Clash
from memorytalk.text import printable

_KINDS = ("users", "layers", "commits", "works", "columns", "worklets", "inbox_items", "spans", "points", "rounds")


class Tally:
    def __init__(self) -> None:
        self.carried = Counter(dict.fromkeys(_KINDS, 0))
        self.mended: list[str] = []
        self.clashes: list[Clash] = []
        self._problems: list[Problem] = []
        self._unlisted = 0

    def leave(self, record: str, reason: str) -> None:
        if len(self._problems) < 10 * limits.PAGE:
            self._problems.append(Problem(printable(record), printable(reason)))
        else:
            self._unlisted += 1

    def report(self) -> MovingInReport:
        rest = [Problem(f"{self._unlisted:,} more", "There are too many to list.")] if self._unlisted else []
        return MovingInReport(
            carried=dict(self.carried), mended=self.mended, clashes=self.clashes, problems=self._problems + rest
        )
