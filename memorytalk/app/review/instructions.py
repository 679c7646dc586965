"""What review offers for an instruction: to share a private one, and to make a card of one that was said again.

An instruction holds without review, so it has neither `keep` nor `discard`, and no ruling on all items reaches it.
"""

from dataclasses import dataclass, replace
from functools import partial

from memorytalk.app.memory_cards import default_path
from memorytalk.app.remembering import Remembering
from memorytalk.app.review.entries import Entry, Handler, Outcome, Request, listed, with_path
from memorytalk.app.review.memories import MemoryEntries
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import ActionName, ReviewAction
from memorytalk.knowledge.memories.store import Memories
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class InstructionEntries:
    _as_memories: MemoryEntries
    _memories: Memories
    _remembering: Remembering
    _projects: Projects

    def entry(self, memory: Memory) -> Entry:
        plain = self._as_memories.entry(memory)
        path = default_path(memory, memory.content, self._projects)
        handlers: dict[ActionName, Handler] = {
            "edit": plain.handlers["edit"],
            "promote": partial(self._promote, memory, path),
            "drop": plain.handlers["erase"],
            "erase": plain.handlers["erase"],
        }
        if memory.review == "kept":  # These undo the keeping of a tool's edit.
            handlers |= {"unkeep": plain.handlers["unkeep"], "restore": plain.handlers["restore"]}
        offered: list[ReviewAction] = []
        if "share" in memory.offers:
            offered += listed("share", "private")
            handlers["share"] = partial(self._share, memory)
            handlers["private"] = lambda _: self._memories.decline(memory.id, "share")
        if "card" in memory.offers:
            offered += [with_path("promote", path), *listed("leave")]
            handlers["leave"] = lambda _: self._memories.decline(memory.id, "card")
        item = replace(plain.item, kind="instruction", by=memory.owner, actions=[*offered, *listed("edit", "drop")])
        return Entry(item, handlers)

    def _share(self, memory: Memory, request: Request) -> None:
        self._remembering.edit(memory.id, shared=True, base_rev=memory.rev, by=request.by)

    def _promote(self, memory: Memory, suggested: str, request: Request) -> Outcome:
        # Given no path, promotion takes the suggested one, and also keeps the card to the instruction's project.
        return self._as_memories.promote(memory, replace(request, path="") if request.path == suggested else request)
