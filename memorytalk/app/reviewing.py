"""A person's verdict on what agents and extraction have noticed. Only here does a finding reach git."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from memorytalk.app import remembering
from memorytalk.app.remembering import Remembering
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import shorten
from memorytalk.base.values.memories import Memory, MemoryPage
from memorytalk.base.values.review import ReviewAction, Reviewed
from memorytalk.errors import Invalid
from memorytalk.knowledge.memories.store import Filter, Memories, check_base
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.store import Metas

_UNREVIEWED = Filter(review="pending", retired=False)


@dataclass(frozen=True)
class Reviewing:
    _memories: Memories
    _remembering: Remembering
    _metas: Metas
    _actions: Actions

    def queue(self, *, limit: int, offset: int = 0, work: str | None = None, by: Actor) -> MemoryPage:
        require(by, Permission.REVIEW)
        wanted = replace(_UNREVIEWED, work=work)
        return self._memories.page(wanted, order="created_at_asc", limit=limit, offset=offset, by=by)

    def waiting(self, memory: str, *, by: Actor) -> Memory | None:
        found = self._memories.by_ids([memory], by=by).get(memory)
        return found if found and found.review == "pending" and not found.replaced_by else None

    def review(
        self,
        ref: str,
        action: ReviewAction,
        *,
        path: str | None = None,
        text: str | None = None,
        base_rev: str | None = None,
        insist: bool = False,
        by: Actor,
    ) -> Reviewed:
        require(by, Permission.REVIEW)
        memory = self._memories.get(ref, by=by)
        check_base(memory, base_rev)
        run, takes = _ACTIONS[action]
        given = {name: value for name, value in {"path": path, "text": text}.items() if value is not None}
        if unused := sorted(given.keys() - takes):
            raise Invalid(
                Phrase("`{}` takes no {}.", action, unused[0]), hint="Leave it out, or choose another action."
            )
        return run(self, memory, by, **given, **({"insist": insist} if "path" in takes else {}))

    def _keep(self, memory: Memory, _by: Actor) -> Reviewed:
        self._memories.mark(memory.id, review="kept")
        return Reviewed(id=memory.id, action="keep")

    def _unkeep(self, memory: Memory, _by: Actor) -> Reviewed:
        self._memories.mark(memory.id, review="pending")
        return Reviewed(id=memory.id, action="unkeep")

    def _edit(self, memory: Memory, by: Actor, text: str = "") -> Reviewed:
        if not text:
            raise Invalid("Editing needs the new text.", hint="Give it with --text.")
        with self._memories.db.write():
            self._remembering.edit(memory.id, content=text, base_rev=memory.rev, by=by)
            self._memories.mark(memory.id, review="kept")
        return Reviewed(id=memory.id, action="edit")

    def _promote(self, memory: Memory, by: Actor, insist: bool, path: str = "", text: str | None = None) -> Reviewed:
        card = self._remembering.promote(memory.id, _required(path, "the new card"), body=text, insist=insist, by=by)
        return Reviewed(id=memory.id, action="promote", card=card.path, warnings=card.warnings)

    def _raise_issue(
        self, memory: Memory, by: Actor, insist: bool, path: str = "", text: str | None = None
    ) -> Reviewed:
        """An open question becomes the issue's own. Anything else becomes its first position."""
        issue = self._metas.address("issue", _required(path, "the new issue"))
        is_question = memory.content.endswith(("?", "？"))
        asking = "是否属实：" if is_mostly_unspaced(memory.content) else "Is this true: "
        question = text or (memory.content if is_question else asking + shorten(memory.content, 200))
        claims = [] if is_question else [memory.content]
        raised = self._actions.raise_issue(issue, question, claims, body=_citing(memory), insist=insist, by=by)
        position = next(iter(raised.positions or ()), None)
        self._memories.mark(memory.id, review="kept")
        return Reviewed(id=memory.id, action="issue", issue=issue.path, position=position.id if position else None)

    def _dispute(self, memory: Memory, by: Actor, insist: bool, path: str = "", text: str | None = None) -> Reviewed:
        card = self._metas.address("card", _required(path or memory.contradicts, "the card to dispute"))
        raised = self._actions.act(
            card, "dispute", {"claim": text or memory.content, "body": _citing(memory)}, insist=insist, by=by
        )
        self._memories.mark(memory.id, review="kept", contradicts=card.path)
        return Reviewed(id=memory.id, action="dispute", card=card.path, issue=raised.issue, position=raised.position)

    def _restore(self, memory: Memory, by: Actor) -> Reviewed:
        self._memories.restore(memory.id, base_rev=memory.rev, by=by)
        return Reviewed(id=memory.id, action="restore")

    def _erase(self, memory: Memory, by: Actor) -> Reviewed:
        """Where a tool has replaced a person's text, only the tool's edit is under review."""
        if memory.earlier_content is not None and memory.review == "pending":
            return self._restore(memory, by)
        self._memories.delete(memory.id, base_rev=memory.rev, by=by)
        return Reviewed(id=memory.id, action="erase")


def _citing(memory: Memory) -> str:
    """By id alone: the quote stays where it can be erased."""
    return f"Sources: {', '.join(remembering.citations(memory))}"


def _required(path: str | None, what: str) -> str:
    if not path:
        raise Invalid(Phrase("The path of {} is missing.", Phrase(what)), hint="Give one, such as 'shop/Retry twice'.")
    return path


_ACTIONS: dict[ReviewAction, tuple[Callable[..., Reviewed], set[str]]] = {
    "keep": (Reviewing._keep, set()),
    "unkeep": (Reviewing._unkeep, set()),
    "edit": (Reviewing._edit, {"text"}),
    "promote": (Reviewing._promote, {"path", "text"}),
    "issue": (Reviewing._raise_issue, {"path", "text"}),
    "dispute": (Reviewing._dispute, {"path", "text"}),
    "erase": (Reviewing._erase, set()),
    "restore": (Reviewing._restore, set()),
}
