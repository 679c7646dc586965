"""A person's verdict on what agents and extraction have noticed. Only here does a finding reach git."""

from collections.abc import Callable

from memorytalk.actor import Actor
from memorytalk.errors import Forbidden, Invalid
from memorytalk.memories.store import Filter, check_base
from memorytalk.metas.actions import Context, Discussion
from memorytalk.models.memories import Memory, MemoryPage
from memorytalk.models.review import ReviewAction, Reviewed
from memorytalk.text import checked, shorten
from memorytalk.workbench import remembering
from memorytalk.workbench.wiring import Workbench

_UNREVIEWED = Filter(review="pending", retired=False)


def queue(bench: Workbench, *, limit: int, offset: int = 0, by: Actor) -> MemoryPage:
    _require_person(by)
    return bench.memories.page(_UNREVIEWED, order="created_at_asc", limit=limit, offset=offset, by=by)


def review(
    bench: Workbench,
    ref: str,
    action: ReviewAction,
    *,
    path: str | None = None,
    text: str | None = None,
    base_rev: str | None = None,
    insist: bool = False,
    by: Actor,
) -> Reviewed:
    _require_person(by)
    memory = bench.memories.get(ref, by=by)
    check_base(memory, base_rev)
    run, takes = _ACTIONS[action]
    given = {name: value for name, value in {"path": path, "text": text}.items() if value is not None}
    if unused := sorted(given.keys() - takes):
        raise Invalid(f"`{action}` takes no {unused[0]}.", hint="Leave it out, or choose another action.")
    return run(bench, memory, by, **given, **({"insist": insist} if "path" in takes else {}))


def _keep(bench: Workbench, memory: Memory, _by: Actor) -> Reviewed:
    bench.memories.mark(memory.id, review="kept")
    return Reviewed(id=memory.id, action="keep")


def _edit(bench: Workbench, memory: Memory, by: Actor, text: str = "") -> Reviewed:
    if not text:
        raise Invalid("Editing needs the new text.", hint="Give it with --text.")
    with bench.memories.db.write():
        remembering.edit(bench, memory.id, content=text, base_rev=memory.rev, by=by)
        bench.memories.mark(memory.id, review="kept")
    return Reviewed(id=memory.id, action="edit")


def _promote(
    bench: Workbench, memory: Memory, by: Actor, insist: bool, path: str = "", text: str | None = None
) -> Reviewed:
    card = remembering.promote(bench, memory.id, _required(path, "the new card"), body=text, insist=insist, by=by)
    return Reviewed(id=memory.id, action="promote", card=card.path, warnings=card.warnings)


def _raise_issue(
    bench: Workbench, memory: Memory, by: Actor, insist: bool, path: str = "", text: str | None = None
) -> Reviewed:
    """An open question becomes the issue's own. Anything else becomes its first position."""
    metas = bench.metas
    issue = metas.address("issue", _required(path, "the new issue"))
    is_question = memory.content.endswith(("?", "？"))
    question = text or (memory.content if is_question else f"Is this true: {shorten(memory.content, 200)}")
    with metas.change(insist=insist, by=by) as change:
        change.require_free(issue)
        change.revise(issue, "write", {"question": checked(question, "question", required=True)}, _citing(memory))
        position = None if is_question else Discussion(Context(metas, change, issue, by), "write").add(memory.content)
    bench.memories.mark(memory.id, review="kept")
    return Reviewed(id=memory.id, action="issue", issue=issue.path, position=position.id if position else None)


def _dispute(
    bench: Workbench, memory: Memory, by: Actor, insist: bool, path: str = "", text: str | None = None
) -> Reviewed:
    card = bench.metas.address("card", _required(path or memory.contradicts, "the card to dispute"))
    raised = bench.actions.act(
        card, "dispute", {"claim": text or memory.content, "body": _citing(memory)}, insist=insist, by=by
    )
    bench.memories.mark(memory.id, review="kept", contradicts=card.path)
    return Reviewed(id=memory.id, action="dispute", card=card.path, issue=raised.issue, position=raised.position)


def _erase(bench: Workbench, memory: Memory, by: Actor) -> Reviewed:
    bench.memories.delete(memory.id, base_rev=memory.rev, by=by)
    return Reviewed(id=memory.id, action="erase")


def _citing(memory: Memory) -> str:
    """By id alone: the quote stays where it can be erased."""
    return f"Sources: {', '.join(remembering.citations(memory))}"


def _required(path: str | None, what: str) -> str:
    if not path:
        raise Invalid(f"The path of {what} is missing.", hint="Give one, such as 'shop/Retry twice'.")
    return path


def _require_person(by: Actor) -> None:
    if by.is_agent:
        raise Forbidden("Only a person may review memories.", hint="Run `memory.talk memory review` outside a worklet.")


_ACTIONS: dict[ReviewAction, tuple[Callable[..., Reviewed], set[str]]] = {
    "keep": (_keep, set()),
    "edit": (_edit, {"text"}),
    "promote": (_promote, {"path", "text"}),
    "issue": (_raise_issue, {"path", "text"}),
    "dispute": (_dispute, {"path", "text"}),
    "erase": (_erase, set()),
}
