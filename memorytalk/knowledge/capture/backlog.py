"""Which rounds a job has yet to read. Each job has its own backlog, and works on it from one thread."""

from dataclasses import asdict, dataclass, replace

import sqlalchemy as sa

from memorytalk.base.sql import Database
from memorytalk.knowledge.capture.speech import Speech
from memorytalk.knowledge.memories.tables import capture_backlog as backlog
from memorytalk.knowledge.memories.tables import capture_cursors as cursors

_FAILURES_TO_SET_ASIDE = 3


@dataclass(frozen=True)
class Stretch:
    job: str
    first: int
    last: int
    conversation: str
    failures: int = 0

    @property
    def is_set_aside(self) -> bool:
        return self.failures >= _FAILURES_TO_SET_ASIDE


class Backlog:
    def __init__(self, job: str, db: Database, speech: Speech) -> None:
        """A new job starts from now."""
        self._job, self._db, self._speech = job, db, speech
        stored, last = db.value(sa.select(cursors.c.round).filter_by(job=job)), speech.last_round()
        self._cursor: int = last if stored is None else min(stored, last)
        if stored is None:
            db.execute(cursors.insert().values(job=job, round=last))

    @staticmethod
    def abandon(job: str, db: Database) -> None:
        """What is said from now on is never read. What was waiting still waits."""
        db.execute(cursors.delete().filter_by(job=job))

    def waiting(self) -> list[Stretch]:
        query = backlog.select().filter_by(job=self._job).order_by(backlog.c.failures, backlog.c.first)
        return [Stretch(*row) for row in self._db.rows(query)]

    def due(self) -> list[Stretch]:
        self._take_in_new_rounds()
        return [each for each in self.waiting() if self._speech.has_paused(each.conversation, each.first)]

    def advance(self, stretch: Stretch, read_to: int) -> None:
        """Call it in the transaction that stores what was read."""
        self._replace(stretch, replace(stretch, first=read_to + 1, failures=0))

    def fail(self, stretch: Stretch, tried_to: int) -> None:
        """Rounds that keep failing become a stretch of their own, which holds up no others."""
        failed = replace(stretch, failures=stretch.failures + 1)
        if failed.is_set_aside:
            self._replace(stretch, replace(failed, last=tried_to), replace(stretch, first=tried_to + 1, failures=0))
        else:
            self._replace(stretch, failed)

    def _take_in_new_rounds(self) -> None:
        if (newest := self._speech.last_round()) == self._cursor:
            return
        arrived = self._speech.stretches(self._cursor, newest)
        growing = {each.conversation: each for each in self.waiting() if not each.is_set_aside}
        with self._db.write():
            for conversation, first, last in arrived:
                stretch = growing.get(conversation) or Stretch(self._job, first, last, conversation)
                self._replace(stretch, replace(stretch, last=last))
            self._db.execute(cursors.update().filter_by(job=self._job).values(round=newest))
        self._cursor = newest

    def _replace(self, old: Stretch, *new: Stretch) -> None:
        with self._db.write():
            self._db.execute(backlog.delete().filter_by(job=self._job, first=old.first))
            for stretch in new:
                if stretch.first <= stretch.last:
                    self._db.execute(backlog.insert().values(asdict(stretch)))
