"""Write metas and record decisions, adding warnings that the writer should see, such as of a similar card.

A meta is one object of the team's knowledge in git, and its layer is its type: a card states something agreed, and an
issue is a question under discussion. Deciding an issue writes a card.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from memorytalk.base.actor import ADMIN, Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.fallout import held_by
from memorytalk.base.values.metas import Acted, DryRun, Meta
from memorytalk.errors import BadPath, Exists, Fault, Guarded
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.similar_cards import SimilarCards
from memorytalk.knowledge.metas.actions import Actions
from memorytalk.knowledge.metas.decisions import DecisionRequest, record_decision
from memorytalk.knowledge.metas.paths import Address, parent_of
from memorytalk.knowledge.metas.standing import unreviewed_mark
from memorytalk.knowledge.metas.store import Metas, Write
from memorytalk.knowledge.metas.tree import can_create_in
from memorytalk.knowledge.recall.kinds.metas import gist_of
from memorytalk.users.accounts import Accounts
from memorytalk.works.projects import Projects

M = TypeVar("M", bound=Meta)


@dataclass(frozen=True)
class MetaWriter:
    _metas: Metas
    _projects: Projects
    _similar_cards: SimilarCards
    _accounts: Accounts
    _receipts: Receipts

    def write(self, layer: str, path: str, write: Write, *, create: bool, dry_run: bool, by: Actor) -> Meta | DryRun:
        """Create or edit an object. With `dry_run`, only validate the write."""
        try:
            address = self._metas.address(layer, path)
            if dry_run:
                return self._metas.try_write(address, write, create=create, by=by)
            written = self._metas.write(address, write, create=create, by=by)
        except (BadPath, Exists, Guarded) as error:
            # The web page's form has separate fields for the folder and the name, so say when the folder is at fault.
            if create and not can_create_in(self._metas, layer, parent_of(path)):
                error.faults = [Fault(message=error.message, field=("folder",))]
            raise
        return self.with_remarks(written, is_new=create, by=by)

    def create_or_edit(self, layer: str, path: str, write: Write, *, by: Actor) -> tuple[Meta, bool]:
        """Write an object whether or not it exists. Return it, and whether it is new."""
        written, is_new = self._metas.create_or_edit(self._metas.address(layer, path), write, by=by)
        return self.with_remarks(written, is_new=is_new, by=by), is_new

    def decide(
        self,
        path: str,
        choice: DecisionRequest,
        *,
        base_rev: str | None = None,
        create: bool = False,
        insist: bool = False,
        by: Actor,
    ) -> Acted:
        """Record a decision.

        A path with no folder is put in the folder of the caller's project, unless a card already has that path.
        """
        head = self._metas.repository.head
        card = self._metas.address("card", path)
        if "/" not in card.path and not head.has(card) and (project := self._projects.of_caller(by)):
            card = self._metas.address("card", f"{project}/{card.path}")
        decided = record_decision(self._metas, card, choice, base_rev=base_rev, create=create, insist=insist, by=by)
        return self.with_remarks(decided, is_new=not head.has(card), by=by)

    def with_remarks(self, meta: M, *, is_new: bool, by: Actor) -> M:
        return replace(meta, warnings=[*meta.warnings, *self._remarks(meta, is_new, by)])

    def holders_of(self, card: str) -> list[str]:
        """Return the running agents that were given this card, under its present path or an earlier one."""
        return self._receipts.live_agents({row["path"] for row in self._metas.catalog.history(Address("card", card))})

    def _remarks(self, meta: Meta, is_new: bool, by: Actor) -> Iterator[str]:
        if by.is_agent and unreviewed_mark(self._metas.layers.known[meta.layer], meta.files):
            yield Phrase("warning.unreviewed", "It is unreviewed until a person keeps it.")
        if by.is_unnamed and any(user.name != ADMIN for user in self._accounts.all()):
            yield f"It went under the name {by.name}. Choose a user with --user or MEMORY_TALK_USER."
        card_path: str | None = None
        if meta.layer == "card":
            card_path = meta.path
        elif isinstance(meta, Acted):
            card_path = meta.card
        # No agent can have been given a new card, unless it has the path of a deleted one.
        is_first_revision = (
            card_path and is_new and len(self._metas.catalog.history(Address("card", card_path), limit=2)) == 1
        )
        if card_path and not (by.is_agent or is_first_revision) and (holders := self.holders_of(card_path)):
            yield held_by(holders)
        if is_new and meta.layer == "card":
            yield from self._about_new_card(meta, by)
        elif is_new and isinstance(meta, Acted) and meta.card:
            yield from self._about_new_card(self._metas.read(Address("card", meta.card)), by)

    def _about_new_card(self, card: Meta, by: Actor) -> Iterator[str]:
        owning_projects = self._projects.owners_of(card.path)
        callers_project = self._projects.of_caller(by, register=False)
        if callers_project and not owning_projects and "project" not in card.fields:
            yield Phrase(
                "warning.team_wide", "It is team-wide. To limit it to this project, move it into {}/.", callers_project
            )
        for path in self._similar_cards.cards_like(
            card.body or card.title, owning_projects or ([callers_project] if callers_project else []), but=[card.path]
        ):
            yield Phrase(
                "warning.similar_card",
                "It may repeat or contradict the card {!r}: {}",
                path,
                gist_of(self._metas, path),
            )


@dataclass(frozen=True)
class MetaActions:
    """This runs the actions on issues and cards, such as arguing and disputing, given the object's path."""

    _metas: Metas
    _actions: Actions
    _writer: MetaWriter

    def act(
        self,
        layer: str,
        path: str,
        action: str,
        fields: Mapping[str, Any],
        *,
        reason: str = "",
        insist: bool = False,
        by: Actor,
    ) -> Acted:
        """Run one of a layer's actions on an object, such as `argue` on an issue."""
        address = self._metas.address(layer, path)
        head_before = self._metas.repository.head
        acted = self._actions.act(address, action, fields, reason=reason, insist=insist, by=by)
        is_new = acted.card is not None and not head_before.has(Address("card", acted.card))
        return self._writer.with_remarks(acted, is_new=is_new, by=by)

    def raise_issue(self, path: str, question: str, positions: Sequence[str], *, by: Actor) -> Meta:
        return self._actions.raise_issue(self._metas.address("issue", path), question, positions, by=by)
