"""List instructions with how often each was given, and set whether a person's instructions are shared.

An instruction is a memory that quotes what a person told an agent to do. It is given to later agents as context.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memorytalk.app.why.uses import list_uses
from memorytalk.base.actor import Actor
from memorytalk.base.values.instructions import ProjectInstructions, SharingChange
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.why import Uses
from memorytalk.errors import NotFound
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.memories.consent import InstructionConsent
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_MOST_LISTED = 500


@dataclass(frozen=True)
class InstructionLists:
    _memories: Memories
    _sharing: InstructionConsent
    _receipts: Receipts
    _works: Works
    _projects: Projects

    def with_times_given(self, memories: Sequence[Memory]) -> list[Memory]:
        """Fill in `times_given` for the instructions among these memories."""
        times = self._receipts.times_given([each.id for each in memories if each.is_instruction])
        return [replace(each, times_given=times.get(each.id, 0)) if each.is_instruction else each for each in memories]

    def uses(self, memory: str, *, by: Actor) -> Uses:
        """List the works and conversations whose agents were given an instruction, or any other memory."""
        return list_uses(self._receipts.uses_of_memory(self._memories.get(memory, by=by).id), self._works, by=by)

    def of_project(self, name: str, *, by: Actor) -> ProjectInstructions:
        project = self._projects.get(name).name
        wanted = Filter(namespace=PROJECT_PREFIX + project, is_instruction=True)
        page = self._memories.page(wanted, limit=_MOST_LISTED, by=by)
        listed = sorted(page.memories, key=lambda each: (each.is_in_force, each.said_at), reverse=True)
        return ProjectInstructions(
            project=project,
            share_instructions=self._sharing.is_on(project, by=by),
            instructions=self.with_times_given(listed),
            total=page.total,
        )

    def share(self, name: str, on: bool, *, by: Actor) -> SharingChange:
        """Turn on or off the sharing of the caller's instructions in a project."""
        try:
            project = self._projects.get(name).name
        except NotFound:
            self._projects.of_caller(by)  # This registers the caller's repository, where no agent may have run yet.
            project = self._projects.get(name).name
        return SharingChange(project=project, share_instructions=on, changed=self._sharing.switch(project, on, by=by))
