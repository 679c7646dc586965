"""Store the documents and commits that laptops have sent.

A laptop is any machine with a clone that the server cannot read. The server cannot read these sources again, so they
are stored in a permanent database, and not only in the index.
"""

import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import sqlalchemy as sa

from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.sources.repository import in_batches
from memorytalk.base.sql import Database
from memorytalk.base.values.sources import Source, Step, Tip
from memorytalk.works.tables import sent_snapshots, sent_sources

_COLUMNS = [field.name for field in fields(Source) if field.name in sent_sources.c]


@dataclass(frozen=True, kw_only=True)
class SentSnapshot:
    """A snapshot describes the state of the repository that a project's sent sources were read from."""

    # This is new at each change, so that the index can tell when it is out of date.
    revision: str
    # The tip is the commit that the sources were read at. If it is None, any clone may replace the sources.
    tip: Tip | None
    exclude: list[str]
    # This maps the name of each file that the laptop skipped to the reason.
    skipped: dict[str, str]


class SentSources:
    def __init__(self, db: Database) -> None:
        self._db = db

    def snapshot(self, project: str) -> SentSnapshot | None:
        if (row := self._db.row(sent_snapshots.select().filter_by(project=project))) is None:
            return None
        tip = Tip(**row.tip) if row.tip else None
        return SentSnapshot(revision=row.revision, tip=tip, exclude=row.exclude, skipped=row.skipped)

    def apply(self, project: str, steps: Iterable[Step], exclude: Sequence[str]) -> None:
        """Store the batches of changes (steps) that a laptop has sent.

        They are stored in one transaction, so that an interruption loses nothing.
        """
        in_project = sent_sources.c.project == project
        exclusions = Exclusions(exclude)
        with self._db.write() as connection:
            before = self.snapshot(project)
            skipped = before.skipped if before else {}
            tip = None
            for step in steps:
                if step.afresh:
                    # A shallow clone lacks the older commits and could not send them again, so the stored commits are
                    # not deleted.
                    replaced_rows = sent_sources.c.kind != "commit" if step.is_shallow else sa.true()
                    self._db.execute(sent_sources.delete().where(in_project, replaced_rows))
                    skipped = {}
                sources = {each.name: each for each in step.sources}
                for names in in_batches([*step.removed, *step.skipped, *sources]):
                    self._db.execute(sent_sources.delete().where(in_project, sent_sources.c.name.in_(names)))
                    skipped = {name: cause for name, cause in skipped.items() if name not in names}
                included = [
                    each for each in sources.values() if not exclusions.has_source(each.kind, each.name, each.files)
                ]
                if rows := [
                    {name: getattr(each, name) for name in _COLUMNS} | {"project": project} for each in included
                ]:
                    connection.execute(sent_sources.insert(), rows)
                skipped = skipped | step.skipped
                tip = step.tip
            self._db.execute(sent_snapshots.delete().filter_by(project=project))
            values = {"tip": asdict(tip) if tip else None, "exclude": list(exclude), "skipped": skipped}
            self._db.insert(sent_snapshots, project=project, revision=secrets.token_hex(8), **values)

    def listing(self, project: str) -> list[Any]:
        """Return all but the text of each source, in the order in which they were sent."""
        columns = (column for column in sent_sources.c if column.name != "text")
        return self._db.rows(sa.select(*columns).filter_by(project=project).order_by(sent_sources.c.id))

    def read(self, project: str, names: Collection[str]) -> list[Source]:
        query = sent_sources.select().filter_by(project=project).where(sent_sources.c.name.in_(names))
        rows = self._db.rows(query.order_by(sent_sources.c.id))
        return [Source(**{name: row._mapping[name] for name in _COLUMNS}) for row in rows]

    def texts(self) -> Iterator[tuple[str, str, str]]:
        """Yield the project, name and text of every source."""
        with self._db.snapshot() as connection:
            yield from connection.execute(sa.select(sent_sources.c.project, sent_sources.c.name, sent_sources.c.text))

    def forget_tip(self, project: str) -> None:
        """Let any clone replace a project's sources, without deleting them."""
        self._db.execute(sent_snapshots.update().filter_by(project=project).values(tip=None))

    def move(self, old: str, new: str) -> None:
        """Give one project's sources to another. If both have some, only the newer set remains."""
        with self._db.write():
            if (old_snapshot := self.snapshot(old)) is None:
                return
            new_snapshot = self.snapshot(new)
            outdated_project = new if new_snapshot is None or is_later(old_snapshot.tip, new_snapshot.tip) else old
            # If the set of `old` is the outdated one, it is deleted, and the update then finds no rows.
            for table in (sent_sources, sent_snapshots):
                self._db.execute(table.delete().filter_by(project=outdated_project))
                self._db.execute(table.update().filter_by(project=old).values(project=new))


def is_later(one: Tip | None, other: Tip | None) -> bool:
    """Return whether `one` is a newer tip than `other`.

    There may be no clone to ask, so this relies on the recent commits and the date that each tip records.
    """
    if one is None or other is None:
        return one is not None
    return one.comes_after(other.commit) or (one.date > other.date and not other.comes_after(one.commit))
