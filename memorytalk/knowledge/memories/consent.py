"""Record each person's consent to share their instructions with the team, project by project.

An instruction is a memory of what a person told an agent to do from now on, such as "use pnpm". An instruction that is
typed in a work, which the team can watch, is shared by default. One that is typed in the person's own terminal is
private by default, unless the person has given this consent for the project.
"""

from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, require
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.memories.tables import instruction_consents as consents


@dataclass(frozen=True)
class InstructionConsent:
    _memories: Memories

    def is_on(self, project: str, *, by: Actor) -> bool:
        return self._memories.db.row(consents.select().filter_by(user=by.name, project=project)) is not None

    def switch(self, project: str, on: bool, *, by: Actor) -> int:
        """Give or withdraw consent, and return how many instructions were shared or made private as a result.

        This applies to the instructions that the caller has already given for the project outside works. It skips any
        that the caller has individually shared or left private, and never shares one that has been superseded.
        """
        require(by, Permission.SHARE_PRIVATE_MEMORIES)
        db = self._memories.db
        consent = {"user": by.name, "project": project}
        with db.write():
            db.execute(consents.delete().filter_by(**consent))
            if on:
                db.insert(consents, **consent)
            affected = [
                each
                for each in self._memories.instructions()
                if (each.owner, each.namespace, each.work) == (by.name, PROJECT_PREFIX + project, None)
                and each.shared != on
                and "share" not in each.answered_offers
                and not (on and each.standing == "superseded")
            ]
            for each in affected:
                self._memories.mark(each.id, shared=on)
        return len(affected)

    def move_project(self, old: str, new: str, *, is_merge: bool) -> None:
        """Move consents to a project's new name.

        After a merge, only users who consented in both projects still share.
        """
        db = self._memories.db
        with db.write():
            if is_merge:
                agreed = [row.user for row in db.rows(consents.select().filter_by(project=old))]
                db.execute(consents.delete().filter_by(project=new).where(consents.c.user.not_in(agreed)))
                db.execute(consents.delete().filter_by(project=old))
            else:
                db.execute(consents.update().filter_by(project=old).values(project=new))
