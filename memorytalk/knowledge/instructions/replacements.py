"""Replace a memory or an instruction with a newer one.

An instruction is a memory of a rule that a person stated. If the older item is a teammate's instruction or a card, an
issue is raised instead, with each side as a position, so that the team decides.
"""

import logging
from dataclasses import dataclass

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.names import safe_name
from memorytalk.base.phrases import Phrase
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import one_line, shorten
from memorytalk.base.values.memories import Memory
from memorytalk.errors import Conflict, Invalid
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas

log = logging.getLogger(__name__)

_CLAIM_CHARACTERS = 300
_QUESTION = "{} and {} gave instructions that differ. Which holds?"
_CHINESE_QUESTION = "{} 和 {} 的指示不一致，以哪个为准？"


@dataclass(frozen=True)
class Replacements:
    _memories: Memories
    _metas: Metas
    _actions: Actions

    def target(self, ref: str, namespace: str | None, *, by: Actor) -> str:
        """Resolve a `replaces` argument to a memory's id or a card's path, following any later replacements."""
        if self._is_card(ref):
            return self._metas.trust().successors.get(ref, ref)
        old = self._memories.get(ref, exact=by.is_agent, by=by)
        if old.is_note or (namespace and old.namespace not in (None, namespace)):
            raise Invalid(
                Phrase("memory.not_replaceable", "Memory {} is a note, or is of another project.", old.id),
                hint="Leave `replaces` out.",
            )
        while newer := self._memories.by_ids([old.replaced_by or ""], by=by).get(old.replaced_by or ""):
            old = newer
        return next((card for card in (old.card, old.overtaken_by) if card and self._is_card(card)), old.id)

    def replace(self, target: str, new: Memory) -> str:
        """Replace the target with the new memory if that is allowed, and return a remark that says what happened.

        Otherwise the target stands. Unless the new memory is unreviewed, it is then marked as challenging the target,
        which raises an issue once the memory is shared.
        """
        old = self._memories.by_ids([target], by=Actor(new.owner)).get(target)
        if target == new.id or not (old or self._is_card(target)):
            return ""
        if old and _may_replace(new, old):
            self._memories.mark(old.id, replaced_by=new.id, claim=None)
            return f"It replaces {old.id}, which is no longer given."
        name = old.id if old else f"The card {target!r}"
        if new.standing == "unreviewed":
            return f"{name} stands, since only a person's own words can replace it."
        self._memories.mark(new.id, challenges=target, said_at=new.said_at or new.created_at)
        self.follow_issues()
        ownership = f"{name} is {old.owner}'s" if old else f"{name} is the team's"
        if issue := self._memories.get(new.id, by=Actor(new.owner)).issue:
            return f"{ownership}, so it is not replaced. Both positions are in the issue {issue!r}; tell the person."
        return f"{ownership}, so it is not replaced. Once the person shares this, an issue will hold both positions."

    def follow_issues(self) -> None:
        """Raise an issue for each shared instruction that challenges another or a card, and end decided disputes."""
        # Check first without the lock, since there is seldom a dispute.
        if not self._in_dispute():
            return
        with self._metas.repository.writer:
            for each in self._in_dispute():
                if each.issue:
                    self._follow(each, self._metas.catalog.moved_to(Address("issue", each.issue)))
                elif not self._is_current(each.challenges or ""):
                    self._memories.mark(each.id, challenges=None)
                elif each.shared:
                    try:
                        self._raise_issue(each, each.challenges or "")
                    except (Conflict, Invalid) as error:
                        log.warning("%s raises no issue: %s", each.id, error.message)
                        self._memories.mark(each.id, challenges=None)

    def _in_dispute(self) -> list[Memory]:
        return [each for each in self._memories.instructions() if each.is_in_force and (each.issue or each.challenges)]

    def _is_current(self, target: str) -> bool:
        """Return whether a challenged memory or card still exists and is current."""
        old = self._memories.by_ids([target], by=SYSTEM).get(target)
        return old.standing != "superseded" if old else self._is_card(target)

    def _raise_issue(self, new: Memory, target: str) -> None:
        # If the memory has a quote, an agent worded its content, so the dispute is raised as an agent's. That matters
        # for a card with a `forbid` rule, which a person's dispute would suspend and an agent's does not.
        by = Actor(new.owner, work=new.work, through_agent=new.quote is not None)
        position = {"claim": _claim(new), "body": _source(new)}
        if (old := self._memories.by_ids([target], by=SYSTEM).get(target)) is None:
            issue = self._actions.act(Address("card", target), "dispute", position, by=by).issue
        elif issue := old.issue:
            self._actions.act(Address("issue", issue), "position", position, by=by)
        else:
            title = f"{safe_name(shorten(_claim(old), 60))} ({new.id[-4:]})"
            address = self._metas.address("issue", "/".join(filter(None, [new.project, title])))
            template = _CHINESE_QUESTION if is_mostly_unspaced(new.content) else _QUESTION
            question = template.format(old.owner, new.owner)
            body = f"{_source(old)}\n\n{_source(new)}"
            issue = self._actions.raise_issue(address, question, [_claim(old), _claim(new)], body=body, by=by).path
            self._memories.mark(old.id, issue=issue, said_at=old.said_at or old.created_at)
        self._memories.mark(new.id, issue=issue)

    def _follow(self, memory: Memory, issue: Address) -> None:
        """End a memory's dispute if its issue was deleted or decided by a person.

        If the issue has only moved, record its new path.
        """
        if not self._metas.repository.head.has(issue):
            self._memories.mark(memory.id, issue=None, challenges=None)
        elif (decision := self._metas.read(issue).fields.get("decision")) and "unreviewed" not in decision:
            self._memories.mark(memory.id, issue=None, challenges=None, overtaken_by=decision.get("card", issue.path))
        elif issue.path != memory.issue:
            self._memories.mark(memory.id, issue=issue.path)

    def _is_card(self, path: str) -> bool:
        return bool(self._metas.catalog.rows("SELECT 1 FROM objects WHERE layer = 'card' AND path = ? AND alive", path))


def _may_replace(new: Memory, old: Memory) -> bool:
    """Return whether the new memory may replace the old one without an issue.

    A *finding* is a memory that an agent wrote and that no person has reviewed. A person's words may replace any of
    that person's own memories, and anyone's finding. A finding may replace only another finding of the same user.
    """
    is_own = old.owner == new.owner
    # A memory with `earlier_content` is an edit of text that a person kept, so it is no mere finding.
    is_a_finding = old.standing == "unreviewed" and old.earlier_content is None
    return (is_own and is_a_finding) if new.standing == "unreviewed" else (is_own or is_a_finding)


def _claim(memory: Memory) -> str:
    return shorten(one_line(memory.content), _CLAIM_CHARACTERS)


def _source(memory: Memory) -> str:
    """Cite a memory by its id, so that the person's words stay out of git and can still be erased."""
    return f"{memory.owner}: memory:{memory.id}"
