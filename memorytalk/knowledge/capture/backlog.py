"""Track which rounds (stored messages of conversations) a capture job has yet to read.

A capture job turns conversations into notes or memories. Each job has its own backlog, used by one thread at a time.
"""

from dataclasses import asdict, dataclass, replace

import sqlalchemy as sa

from memorytalk.base.sql import Database
from memorytalk.knowledge.capture.speech import Speech
from memorytalk.knowledge.memories.tables import capture_backlog as backlog
from memorytalk.knowledge.memories.tables import capture_cursors as cursors

_FAILURES_TO_SET_ASIDE = 3


@dataclass(frozen=True)
class Stretch:
    """A stretch is a range of one conversation's rounds that a job has yet to read.

    `first` and `last` are round ids, which are unique across conversations. So `first` identifies one job's stretch.
    """

    job: str
    first: int
    last: int
    conversation: str
    failures: int = 0

    @property
    def is_set_aside(self) -> bool:
        """Return whether the stretch has failed so often that it is retried separately from later rounds."""
        return self.failures >= _FAILURES_TO_SET_ASIDE


class Backlog:
    """A backlog lists the stretches that one job has yet to read, and is stored in the database.

    A job that runs for the first time starts at the newest round, and never reads older ones.
    """

    def __init__(self, job: str, db: Database, speech: Speech) -> None:
        self._job, self._db, self._speech = job, db, speech
        stored = db.value(sa.select(cursors.c.round).filter_by(job=job))
        last = speech.last_round()
        self._cursor: int = last if stored is None else min(stored, last)
        if stored is None:
            db.insert(cursors, job=job, round=last)

    @staticmethod
    def abandon(job: str, db: Database) -> None:
        """Stop collecting rounds for a job that is turned off.

        Rounds that arrive until it is turned on again are never read. Stretches that are already waiting remain.
        """
        db.execute(cursors.delete().filter_by(job=job))

    def waiting(self) -> list[Stretch]:
        query = backlog.select().filter_by(job=self._job).order_by(backlog.c.failures, backlog.c.first)
        return [Stretch(*row) for row in self._db.rows(query)]

    def due(self) -> list[Stretch]:
        """Add new rounds to the backlog, and return the stretches whose conversations are ready to be read."""
        self._take_in_new_rounds()
        return [each for each in self.waiting() if self._speech.is_ready_to_read(each.conversation, each.first)]

    def advance(self, stretch: Stretch, read_to: int) -> None:
        """Mark a stretch as read up to a round. Call this in the transaction that stores the results."""
        self._replace(stretch, replace(stretch, first=read_to + 1, failures=0))

    def fail(self, stretch: Stretch, tried_to: int) -> None:
        """Count a failure. After several, the failing rounds are split off, so that they do not block later ones."""
        failed = replace(stretch, failures=stretch.failures + 1)
        if failed.is_set_aside:
            self._replace(stretch, replace(failed, last=tried_to), replace(stretch, first=tried_to + 1, failures=0))
        else:
            self._replace(stretch, failed)

    def _take_in_new_rounds(self) -> None:
        if (newest := self._speech.last_round()) == self._cursor:
            return
        new_ranges = self._speech.round_ranges(self._cursor, newest)
        extendable_by_conversation = {each.conversation: each for each in self.waiting() if not each.is_set_aside}
        with self._db.write():
            for conversation, first, last in new_ranges:
                stretch = extendable_by_conversation.get(conversation) or Stretch(self._job, first, last, conversation)
                self._replace(stretch, replace(stretch, last=last))
            self._db.execute(cursors.update().filter_by(job=self._job).values(round=newest))
        self._cursor = newest

    def _replace(self, old: Stretch, *new: Stretch) -> None:
        with self._db.write():
            self._db.execute(backlog.delete().filter_by(job=self._job, first=old.first))
            for stretch in new:
                if stretch.first <= stretch.last:
                    self._db.insert(backlog, **asdict(stretch))
