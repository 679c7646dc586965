"""Delete the parts of the trace that are older than the retention period.

The trace has rounds (the messages of conversations), spans (periods) and points (single events). The spans of works
(tasks) and of their worklets (terminals) remain, because all other spans descend from them. The `cursors` table, which
records how far each transcript has been read, is not trimmed either, or the deleted rounds would be read in again.
"""

from collections.abc import Callable, Iterator
from typing import Any

import sqlalchemy as sa

from memorytalk.base.background import Signal
from memorytalk.works.trace.store import Place, Trace
from memorytalk.works.trace.tables import points, private_turns, rounds, spans

BATCH = 500
# The name and the place of the marker point that `_save_highest_seq` stores.
_MARK = "trace.trimmed"
_NOWHERE = Place("")

# A job that pauses after each bounded piece of work.
Steps = Iterator[None]


class Retention:
    def __init__(self, trace: Trace, unindex_rounds_before: Callable[[int], Steps]) -> None:
        self._trace, self._db, self._unindex = trace, trace.db, unindex_rounds_before
        self._swept_to = 0
        self._sweep: Steps | None = None
        # This fires when a step leaves more to delete. It wakes the "retention" job, which then calls `step` again.
        self.unfinished = Signal()

    def step(self) -> bool:
        """Delete one batch, and return whether there is more.

        Small batches never delay a writer or a shutdown for long.
        """
        if self._sweep is None and self._trace.horizon_ns() <= self._swept_to:
            return False
        # A sweep that raises is discarded, so the next step starts a new one.
        sweep = self._sweep or self._steps(self._trace.horizon_ns())
        self._sweep = None
        # Advance the sweep by one batch. The body runs once if the sweep pauses, and not at all if it has finished.
        for _ in sweep:
            self._sweep = sweep
            self.unfinished.fire()
            return True
        return False

    def _steps(self, horizon: int) -> Steps:
        yield from self._delete_rounds(rounds.c.time_ns < horizon)
        yield from self._delete(private_turns.c.id, private_turns.c.end_ns < horizon)
        yield from self._delete(points.c.seq, points.c.time_ns < horizon, points.c.name != _MARK)
        has_expired = spans.c.end_ns < horizon
        child = spans.alias()
        yield from self._delete(spans.c.id, has_expired, spans.c.name.in_(["agent.tool", "shell.command"]))
        has_children = sa.exists().where(
            child.c.work == spans.c.work, child.c.worklet == spans.c.worklet, child.c.parent == spans.c.id
        )
        for name in ("agent.turn", "agent.session"):
            yield from self._delete(spans.c.id, has_expired, spans.c.name == name, ~has_children)
        self._db.scrub()  # SQLite's write-ahead log still holds the deleted text.
        yield from self._unindex(horizon)
        self._swept_to = horizon

    def _delete_rounds(self, is_old: sa.ColumnElement[bool]) -> Steps:
        """Delete old rounds. The newest round is emptied instead, because SQLite would otherwise reuse its id."""
        newest_id = self._db.value(sa.select(sa.func.max(rounds.c.id))) or 0
        yield from self._delete(rounds.c.id, is_old, rounds.c.id < newest_id)
        nulls = {column.name: None for column in rounds.c if column.nullable}
        # The search index and the queries for prompts skip automatic rounds, so they will skip the emptied row too.
        self._db.execute(rounds.update().filter_by(id=newest_id).where(is_old).values(text="", automatic=True, **nulls))

    def _delete(self, key: sa.Column[Any], *conditions: sa.ColumnElement[bool]) -> Steps:
        query = sa.select(key).where(*conditions).order_by(key).limit(BATCH)
        keys = [row[0] for row in self._db.rows(query)]
        while keys:
            with self._trace.recording():
                # The conditions are checked again, since a turn may have been reopened meanwhile.
                self._db.execute(key.table.delete().where(key.in_(keys), *conditions))
                self._save_highest_seq()
            yield
            keys = [row[0] for row in self._db.rows(query.where(key > keys[-1]))]

    def _save_highest_seq(self) -> None:
        """Store a marker point with the highest `seq`.

        After a restart, numbering continues from the highest stored `seq`. If that row had been deleted, new rows would
        reuse numbers that a reader has already passed.
        """
        self._db.execute(points.delete().filter_by(work=_NOWHERE.work))
        self._trace.add_point(_NOWHERE, _MARK, {}, by=None)
