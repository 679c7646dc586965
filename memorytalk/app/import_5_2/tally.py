"""Count what an import from memorytalk 5.2 has stored, and list what it has skipped."""

from collections import Counter

from memorytalk.base import limits
from memorytalk.base.text import printable
from memorytalk.base.values.import_5_2 import HomeImportReport
from memorytalk.base.values.imports import SkippedRecord
from memorytalk.base.values.sync import Clash

_KINDS = ("users", "layers", "commits", "works", "columns", "worklets", "inbox_items", "spans", "points", "rounds")


class ImportTally:
    def __init__(self) -> None:
        self.imported = Counter(dict.fromkeys(_KINDS, 0))
        # These layers' branches had commits that never reached 5.2's main branch, until the repair merged them.
        self.mended: list[str] = []
        self.clashes: list[Clash] = []
        self._problems: list[SkippedRecord] = []
        self._unlisted_count = 0

    def report_skipped(self, record: str, reason: str) -> None:
        """Record that something was not imported, and why."""
        if len(self._problems) < 10 * limits.PAGE:
            self._problems.append(SkippedRecord(printable(record), printable(reason)))
        else:
            self._unlisted_count += 1

    def report(self) -> HomeImportReport:
        overflow = (
            [SkippedRecord(f"{self._unlisted_count:,} more", "There are too many to list.")]
            if self._unlisted_count
            else []
        )
        return HomeImportReport(
            carried=dict(self.imported), mended=self.mended, clashes=self.clashes, problems=self._problems + overflow
        )
