"""Decide, by who makes it, whether a change to the metas is settled, is unreviewed, or must become a proposal.

The metas are the team's knowledge, stored in git. A settled change needs no review. An unreviewed change is committed
with a mark, which remains until a person keeps (approves) the change. A proposal is not committed until it is kept.
"""

from collections.abc import Collection, Sequence

from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.permissions import Permission, may
from memorytalk.knowledge.approval.proposals import Proposals
from memorytalk.knowledge.approval.protection import objection, persons_dispute_ended
from memorytalk.knowledge.approval.rules import former_names_for
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.guard import PendingCommit
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.works.projects import Projects


class Approval:
    def __init__(self, metas: Storage, projects: Projects, proposals: Proposals) -> None:
        self._metas, self._projects, self._proposals = metas, projects, proposals

    def judge(self, change: Transaction, by: Actor) -> str | None:
        """Update the review marks in a transaction, and return the reason why it must become a proposal, or None.

        A person's change is settled at once. So is an agent's, if it stays within a project that lets agents settle and
        does not end a person's dispute.
        """
        self._record_rule_owners(change)
        if may(by, Permission.SETTLE):
            self._settle(change)
            return None
        touched = change.touched()
        project = self._projects.of_caller(by)
        for address in touched:
            if reason := persons_dispute_ended(change, address):
                return reason
        self._assign_project(change, project)
        if (
            project
            and self._projects.get(project).agents_settle
            and all(self._belongs_to_project(change, each, project) for each in touched)
        ):
            self._settle(change)
            return None
        for address in touched:
            if reason := objection(self._metas, change, address, by):
                return reason
        stamp = {"by": by.name, "agent": by.program, "work": by.work, "worklet": by.worklet, "date": instant()}
        for address in filter(change.exists, touched):
            _mark_unreviewed(change, address, stamp)
        return None

    def propose(self, change: Transaction, drafts: Sequence[PendingCommit], by: Actor) -> str:
        return self._proposals.add(change, drafts, by)

    def reopen(self, reverted: Collection[str], change: Transaction) -> None:
        self._proposals.reopen(reverted, change.base)

    def _settle(self, change: Transaction) -> None:
        """Clear the `unreviewed` mark of the cards and decisions that this change approves.

        Writing, deciding, confirming or keeping a card approves it, and so does editing its text. Editing only its
        fields does not. A card and the decision that wrote it are approved together.
        """
        for address, verb in list(change.affirmed.items()):
            if address.layer not in ("card", "issue") or not change.exists(address):
                continue
            document = change.document(address)
            if address.layer == "card" and (verb != "edit" or document.body != change.stored(address).body):
                _keep_card(change, address)
                _keep_decision(change, Address("issue", document.fields.get("issue", address.path)), of=address.path)
            elif address.layer == "issue" and verb == "keep":
                _keep_decision(change, address, of=document.fields.get("decision", {}).get("card"))

    def _record_rule_owners(self, change: Transaction) -> None:
        """Write the owning projects into each card that has a rule, for checks that run without a server."""
        for card in change.touched():
            is_written_or_moved = card in change.affirmed or "move" in change.verbs.get(card, ())
            if card.layer == "card" and is_written_or_moved and change.exists(card):
                fields = change.document(card).fields
                owners = self._projects.owners_of(card.path) if fields.get("forbid") else []
                former_names = former_names_for({**fields, "forbid_in": owners}, self._projects.former_names)
                if (owners, former_names) != (fields.get("forbid_in", []), fields.get("former_names", [])):
                    change.revise(card, "mark", {"forbid_in": owners or None, "former_names": former_names or None})

    def _assign_project(self, change: Transaction, project: str | None) -> None:
        """Assign an agent's new card to the agent's project, unless its folder or its fields already name one."""
        for card, verb in list(change.affirmed.items()):
            is_new = card.layer == "card" and not change.base.has(card)
            if (
                project
                and is_new
                and not self._projects.owners_of(card.path)
                and "project" not in change.document(card).fields
            ):
                change.revise(card, verb, {"project": project})

    def _belongs_to_project(self, change: Transaction, address: Address, project: str) -> bool:
        """Return whether an object is the project's own, so that the project's agents may settle a change to it."""
        if owners := self._projects.owners_of(address.path):
            return project in owners
        if address.layer == "card":
            versions = []
            if change.base.has(address):
                versions.append(change.stored(address))
            if change.exists(address):
                versions.append(change.document(address))
            return all(version.fields.get("project") == project for version in versions)
        # An issue in a team-wide folder counts on two conditions. This change must also write the card that the issue's
        # decision names, and `judge` then checks that card like any other. The agent must also be allowed to change the
        # issue without a proposal.
        card = change.document(address).fields.get("decision", {}).get("card") if address.layer == "issue" else None
        return (
            card is not None
            and Address("card", card) in change.verbs
            and not objection(self._metas, change, address, change.by)
        )


def _mark_unreviewed(change: Transaction, address: Address, stamp: dict[str, str | None]) -> None:
    # A dispute only links the card to its issue, so the card's text needs no new review.
    if address.layer == "card" and change.verbs[address] != {"dispute"}:
        change.revise(address, "mark", {"unreviewed": stamp})
    elif address.layer == "issue":
        decision = change.document(address).fields.get("decision")
        if decision not in (None, change.stored(address).fields.get("decision")):
            change.revise(address, "mark", {"decision": decision | {"unreviewed": stamp}})


def _keep_card(change: Transaction, card: Address) -> None:
    if "unreviewed" in change.document(card).fields:
        change.revise(card, "keep", {"unreviewed": None})


def _keep_decision(change: Transaction, issue: Address, *, of: str | None) -> None:
    decision = change.document(issue).fields.get("decision", {})
    if "unreviewed" in decision and decision.get("card") == of:
        change.revise(issue, "keep", {"decision": decision | {"unreviewed": None}})
        if of and change.exists(card := Address("card", of)):
            _keep_card(change, card)
