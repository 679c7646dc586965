"""Manage a work's columns, which group its worklets on the web page, and the order of the worklets in each.

A work is one of the team's tasks, and a worklet is an agent, a shell or a web page in a work.
"""

from typing import Any, Literal

import sqlalchemy as sa

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.text import checked_line, shorten
from memorytalk.base.values.works import Column
from memorytalk.errors import Conflict, NotFound
from memorytalk.works.tables import WorkletRecord, columns, worklets, works
from memorytalk.works.trace.store import Place, Trace


class Columns:
    def __init__(self, db: Database, trace: Trace) -> None:
        self._db, self._trace = db, trace

    def all(self, work: str) -> list[Column]:
        rows = self._db.rows(columns.select().where(columns.c.work == work).order_by(columns.c.position))
        return [Column(id=row.id, alias=row.alias, collapsed=row.collapsed, position=row.position) for row in rows]

    def get(self, work: str, name: str | None) -> Column:
        """Find a column by its id, number or alias. With no name, return the leftmost column."""
        all_columns = self.all(work)
        if not name:
            return all_columns[0]
        by_id = [column for column in all_columns if column.id in (name, f"c{name}")]
        if matches := by_id or [column for column in all_columns if column.alias == name]:
            return matches[0]
        raise NotFound(
            Phrase("column.not_found", "There is no column {!r}.", shorten(name)),
            hint=f"The columns are {', '.join(c.id for c in all_columns)}.",
        )

    def add(self, work: str, *, alias: str, beside: str | None, side: Literal["left", "right"], by: Actor) -> None:
        alias = by.masked(checked_line(alias, Phrase("field.alias", "alias")))
        with self._db.write():
            order = [column.id for column in self.all(work)]
            if len(order) >= limits.COLUMNS:
                raise Conflict(
                    Phrase("column.too_many", "A work has at most {} columns.", limits.COLUMNS),
                    hint="Remove one first.",
                )
            position = len(order)
            if beside:
                neighbour = self.get(work, beside)
                position = neighbour.position + 1 if side == "right" else neighbour.position
            column_id = f"c{count_one_more(self._db, work, works.c.columns_made)}"
            self._db.insert(columns, work=work, id=column_id, alias=alias, collapsed=False, position=position)
            self._renumber(columns, work, [*order[:position], column_id, *order[position:]])
        self._record(work, "column.added", column_id, alias, by)

    def update(self, work: str, name: str, *, alias: str | None, collapsed: bool | None, by: Actor) -> None:
        with self._db.write():
            column = self.get(work, name)
            alias = column.alias if alias is None else by.masked(checked_line(alias, Phrase("field.alias", "alias")))
            values = {"alias": alias, "collapsed": column.collapsed if collapsed is None else collapsed}
            self._db.execute(columns.update().filter_by(work=work, id=column.id).values(values))
        if alias != column.alias:
            self._record(work, "column.renamed", column.id, alias, by)

    def remove(self, work: str, name: str, *, by: Actor) -> None:
        with self._db.write():
            column = self.get(work, name)
            if self.worklets_in(work, column.id):
                raise Conflict(
                    Phrase("column.not_empty", "Column {} holds worklets.", column.id),
                    hint="Move or detach them first.",
                )
            if not (order := [other.id for other in self.all(work) if other != column]):
                raise Conflict(
                    Phrase("column.last_one", "A work needs at least one column."), hint="Add another first."
                )
            self._db.execute(columns.delete().filter_by(work=work, id=column.id))
            self._renumber(columns, work, order)
        self._record(work, "column.removed", column.id, column.alias, by)

    def worklets_in(self, work: str, column: str) -> list[str]:
        query = sa.select(worklets.c.id).filter_by(work=work, column=column, closed_at=None)
        return [row.id for row in self._db.rows(query.order_by(worklets.c.position))]

    def move(self, worklet: WorkletRecord, name: str, index: int | None, *, by: Actor) -> None:
        with self._db.write():
            column = self.get(worklet.work, name)
            order = [other for other in self.worklets_in(worklet.work, column.id) if other != worklet.id]
            order.insert(len(order) if index is None else min(index, len(order)), worklet.id)
            self._db.execute(worklets.update().filter_by(id=worklet.id).values(column=column.id))
            self._renumber(worklets, worklet.work, order)
            self.close_gaps(worklet.work, worklet.column)
        self._trace.point(
            Place(worklet.work, worklet.id), "worklet.moved", {"memorytalk.column.id": column.id}, by=by.name
        )

    def close_gaps(self, work: str, column: str) -> None:
        """Renumber a column's worklets from zero, after a worklet has left the column."""
        self._renumber(worklets, work, self.worklets_in(work, column))

    def _renumber(self, table: sa.Table, work: str, order: list[str]) -> None:
        for position, row_id in enumerate(order):
            self._db.execute(table.update().filter_by(work=work, id=row_id).values(position=position))

    def _record(self, work: str, event: str, column: str, alias: str, by: Actor) -> None:
        attributes = {"memorytalk.column.id": column, "memorytalk.column.alias": alias}
        self._trace.point(Place(work), event, attributes, by=by.name)


def count_one_more(db: Database, work: str, counter: sa.Column[Any]) -> int:
    """Increment one of a work's counters, and return the new value."""
    with db.write():
        return int(db.value(works.update().filter_by(id=work).values({counter: counter + 1}).returning(counter)))
