"""Instructions as people see them: with how often each was given, and whether theirs reach the team."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.sql import Database
from memorytalk.base.values.instructions import ProjectInstructions, SharingChange
from memorytalk.base.values.memories import Memory
from memorytalk.errors import NotFound
from memorytalk.knowledge.briefing.receipts import SAID
from memorytalk.knowledge.memories.consent import InstructionConsent
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.memories.store import Filter, Memories
from memorytalk.works.projects import Projects
from memorytalk.works.tables import receipt_items, receipts

_MOST_LISTED = 500


@dataclass(frozen=True)
class InstructionLists:
    _memories: Memories
    _sharing: InstructionConsent
    _receipts_db: Database
    _projects: Projects

    def counted(self, memories: Sequence[Memory]) -> list[Memory]:
        """Fill in `times_given` for the instructions among these memories."""
        times = self._times_given([each.id for each in memories if each.is_instruction])
        return [replace(each, times_given=times.get(each.id, 0)) if each.is_instruction else each for each in memories]

    def of_project(self, name: str, *, by: Actor) -> ProjectInstructions:
        project = self._projects.get(name).name
        wanted = Filter(namespace=PROJECT_PREFIX + project, is_instruction=True)
        page = self._memories.page(wanted, limit=_MOST_LISTED, by=by)
        listed = sorted(page.memories, key=lambda each: (each.is_in_force, each.said_at), reverse=True)
        return ProjectInstructions(
            project=project,
            share_instructions=self._sharing.is_on(project, by=by),
            instructions=self.counted(listed),
            total=page.total,
        )

    def share(self, name: str, on: bool, *, by: Actor) -> SharingChange:
        try:
            project = self._projects.get(name).name
        except NotFound:
            self._projects.of_caller(by)  # The caller may stand in a repository in which no agent has run yet.
            project = self._projects.get(name).name
        return SharingChange(project=project, share_instructions=on, changed=self._sharing.switch(project, on, by=by))

    def _times_given(self, ids: Sequence[str]) -> dict[str, int]:
        """Neither the mark of the conversation in which one was said counts, nor word that it has ended."""
        item = receipt_items.c
        query = sa.select(item.id, sa.func.count().label("times")).where(
            item.kind == "memory",
            item.id.in_(ids),
            item.standing.not_in(["superseded", "dropped"]),
            item.receipt.not_in(sa.select(receipts.c.id).filter_by(kind=SAID)),
        )
        return {row.id: row.times for row in self._receipts_db.rows(query.group_by(item.id))} if ids else {}
