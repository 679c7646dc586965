"""Supply the review queue with the memories that agents and extraction wrote.

Extraction is a language model's search of conversations for things to remember. To keep a memory is to approve it. A
tool is another application that edits memories with a key of its own.
"""

from dataclasses import dataclass, replace
from functools import partial

from memorytalk.app.memories.actions import MemoryActions, citations
from memorytalk.app.review.entries import ACTIONS, ActionResult, Entry, Handler, Request, listed, with_path
from memorytalk.base.actor import credit
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import shorten
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import ActionName, ReviewItem
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.store import Metas


@dataclass(frozen=True)
class MemoryEntries:
    _memories: Memories
    _memory_actions: MemoryActions
    _metas: Metas
    _actions: Actions

    def entry(self, memory: Memory) -> Entry:
        """Return the entry for a memory. A memory that was already reviewed has one too, and can be acted on."""
        handlers: dict[ActionName, Handler] = {
            "keep": lambda _: self._memories.mark(memory.id, review="kept"),
            "unkeep": lambda _: self._memories.mark(memory.id, review="pending"),
            "edit": partial(self._edit, memory),
            "promote": partial(self._promote, memory),
            "issue": partial(self._raise_issue, memory),
            "dispute": partial(self._dispute, memory),
            "erase": partial(self._erase, memory),
            "restore": partial(self._restore, memory),
        }
        # Only a pending memory can be discarded, so that a late `discard` cannot erase one that was kept meanwhile.
        if memory.review == "pending" and not memory.replaced_by:
            handlers["discard"] = handlers["erase"]
        # If a tool's edit is under review, the shortcut `x` restores the person's text and does not erase the memory.
        removal = replace(ACTIONS["restore"], key="x") if _is_tools_edit(memory) else ACTIONS["erase"]
        item = ReviewItem(
            id=memory.id,
            kind="memory",
            title=shorten(memory.content, 60),
            text=memory.content,
            by=credit(memory.owner, "agent"),
            date=memory.created_at,
            rev=memory.rev,
            actions=[*listed("keep", "edit", "promote", "issue"), with_path("dispute", memory.contradicts), removal],
            work=memory.work,
            round=memory.quote,
            memory=memory,
            replaces=memory.earlier_content,
        )
        return Entry(item, handlers)

    def _promote(self, memory: Memory, request: Request) -> ActionResult:
        card = self._memory_actions.promote(
            memory.id, request.path, body=request.text, insist=request.insist, by=request.by
        )
        return {"card": card.path, "warnings": card.warnings}

    def _edit(self, memory: Memory, request: Request) -> None:
        with self._memories.db.write():
            self._memory_actions.edit(memory.id, content=request.text, base_rev=memory.rev, by=request.by)
            self._memories.mark(memory.id, review="kept")

    def _raise_issue(self, memory: Memory, request: Request) -> ActionResult:
        """Open an issue from a memory. A question becomes the issue's question, and a statement its first position."""
        issue = self._metas.address("issue", request.path)
        is_question = memory.content.endswith(("?", "？"))
        question_prefix = "是否属实：" if is_mostly_unspaced(memory.content) else "Is this true: "
        question = request.text or (memory.content if is_question else question_prefix + shorten(memory.content, 200))
        positions = [] if is_question else [memory.content]
        raised = self._actions.raise_issue(
            issue, question, positions, body=_sources(memory), insist=request.insist, by=request.by
        )
        self._memories.mark(memory.id, review="kept")
        return {"issue": issue.path, "position": raised.positions[0].id if raised.positions else None}

    def _dispute(self, memory: Memory, request: Request) -> ActionResult:
        card = self._metas.address("card", request.path)
        position = {"claim": request.text or memory.content, "body": _sources(memory)}
        raised = self._actions.act(card, "dispute", position, insist=request.insist, by=request.by)
        self._memories.mark(memory.id, review="kept", contradicts=card.path)
        return {"card": card.path, "issue": raised.issue, "position": raised.position}

    def _restore(self, memory: Memory, request: Request) -> None:
        self._memories.restore(memory.id, base_rev=memory.rev, by=request.by)

    def _erase(self, memory: Memory, request: Request) -> ActionResult:
        if _is_tools_edit(memory):
            self._restore(memory, request)
            return {"action": "restore", "warnings": [f"It says again: {memory.earlier_content}"]}
        self._memories.delete(memory.id, base_rev=memory.rev, by=request.by)
        return {}


def _is_tools_edit(memory: Memory) -> bool:
    """Return whether a tool has replaced a person's text, in which case only that edit is under review."""
    return memory.earlier_content is not None and memory.review == "pending"


def _sources(memory: Memory) -> str:
    """Cite the memory and its source message by id, so that the quote stays out of git, where nothing can be erased."""
    return ("来源：" if is_mostly_unspaced(memory.content) else "Sources: ") + ", ".join(citations(memory))
