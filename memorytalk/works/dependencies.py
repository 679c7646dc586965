"""Record which works (the team's tasks) must be done before another work can start."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.sql import Database
from memorytalk.errors import Conflict
from memorytalk.works.tables import dependencies
from memorytalk.works.tree import Works


class Dependencies:
    def __init__(self, db: Database, works: Works) -> None:
        self._db, self._works = db, works

    def replace(self, ref: str, after: Sequence[str]) -> None:
        """Set the works that a work waits for. A cycle is refused, and so is a new dependency on a dropped work."""
        with self._works.changing():
            work = self._works.get(ref)
            prerequisites = {earlier.id: earlier for earlier in map(self._works.get, after)}
            for earlier in prerequisites.values():
                if earlier.outcome == "dropped" and earlier.id not in work.after:
                    raise Conflict(
                        Phrase(
                            "work.dependency_dropped",
                            "Work {} was dropped, so the wait for it would never end.",
                            earlier.id,
                        ),
                        hint=f"Leave it out, or reopen it with `memory.talk work set {earlier.id} --status running`.",
                    )
            self._db.execute(dependencies.delete().filter_by(work=work.id))
            for earlier_id in prerequisites:
                self._db.insert(dependencies, work=work.id, after=earlier_id)
            self._refuse_cycle(work.id)

    def edit(self, ref: str, *, add: Sequence[str], remove: Sequence[str]) -> None:
        """Add and remove dependencies in one transaction, so that another caller's edit is never overwritten."""
        with self._works.changing():
            removed = {self._works.get(each).id for each in remove}
            self.replace(ref, [*(each for each in self._works.get(ref).after if each not in removed), *add])

    def report_dropped(self, dropped: str, *, by: Actor) -> None:
        """Report that the running works which wait for a dropped (abandoned) work are now stuck.

        Each report goes to the stuck work's manager, which by default is its parent.
        """
        for row in self._db.rows(dependencies.select().filter_by(after=dropped)):
            if self._works.status_of(row.work) == "running":
                subject = Phrase(
                    "news.dependency_dropped",
                    "waits on {}, which was dropped. Reopen that, or choose again with `memory.talk work set {} "
                    "--after ID` ('' for none).",
                    dropped,
                    row.work,
                )
                self._works.alert(row.work, subject, by=by)

    def _refuse_cycle(self, work: str) -> None:
        reached = dependencies.select().filter_by(work=work).cte(recursive=True)
        reached = reached.union(dependencies.select().join(reached, dependencies.c.work == reached.c.after))
        order = TopologicalSorter[str]()
        for row in self._db.rows(sa.select(reached)):
            order.add(row.work, row.after)
        try:
            order.prepare()
        except CycleError as error:
            first, *others = reversed(error.args[1])
            raise Conflict(
                Phrase(
                    "work.dependency_cycle",
                    "That would make a cycle of dependencies: {}.",
                    joined(" ", [first, *(Phrase("work.after", "after {}", other) for other in others)]),
                ),
                hint="Choose works that do not wait on this one.",
            ) from None
