"""Find the reason why an agent may not change an object directly, such as that a person wrote or approved it.

Where there is such a reason, the change becomes a proposal, which waits for a person's review, and the agent is told
why. An object is a card, an issue or another entry of the team's knowledge. A dispute is a challenge to a card.
"""

from collections.abc import Collection

from memorytalk.base.actor import Actor
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.history import trailer
from memorytalk.knowledge.metas.paths import ORIGIN, Address
from memorytalk.knowledge.metas.storage import Storage

# An agent may add to an issue and change these fields, but may not reword what others wrote.
_OPEN_FIELDS = {"links", "summary", "rank", "verdict", "decision", "disputes", "challenge"}


def objection(metas: Storage, change: Transaction, address: Address, by: Actor) -> str | None:
    """Return the reason why the agent's change to this object needs review, or None."""
    if address.layer == "card":
        return _objection_to_card(metas, change, address, by)
    if address.layer == "issue":
        return _objection_to_issue(metas, change, address, by)
    if address.layer != ORIGIN and metas.layers.known[address.layer].recall:
        # A custom layer has no field in which to mark an object as unreviewed.
        return f"Agents are given each {address.layer} as settled"
    return None if _is_own(metas, change, address, by) else f"The {address} is not yours"


def persons_dispute_ended(change: Transaction, issue: Address) -> str | None:
    """Return an objection if the change ends a person's dispute or relabels it as an agent's, and otherwise None."""
    if issue.layer != "issue" or change.stored(issue).fields.get("challenge", {}).get("agents_only"):
        return None
    old_fields, new_fields = change.stored(issue).fields, change.document(issue).fields
    if _ended_disputes(change, issue) or (
        "disputes" in old_fields and new_fields.get("challenge", {}).get("agents_only")
    ):
        return f"A person's dispute is open in the {issue}"
    return None


def _objection_to_card(metas: Storage, change: Transaction, card: Address, by: Actor) -> str | None:
    if not change.base.has(card):
        return None
    old, new = change.stored(card), change.document(card)
    if agents_user := old.fields.get("unreviewed", {}).get("by"):
        issue_fields = change.stored(Address("issue", old.fields.get("issue", card.path))).fields
        is_disputed = card.path in issue_fields.get("disputes", ())
        is_disputed_by_person = is_disputed and not issue_fields.get("challenge", {}).get("agents_only")
        if is_disputed_by_person and (not change.exists(card) or "superseded_by" in new.fields):
            return f"A person disputes the {card}"
        if agents_user == by.name:
            return None
    if change.verbs[card] == {"dispute"}:  # A dispute only adds to the card a link to its issue.
        return None
    return f"The {card} is {agents_user}'s agent's" if agents_user else f"A person settled the {card}"


def _objection_to_issue(metas: Storage, change: Transaction, issue: Address, by: Actor) -> str | None:
    old_fields, new_fields = change.stored(issue).fields, change.document(issue).fields
    for path in _ended_disputes(change, issue):
        if change.base.has(card := Address("card", path)) and "unreviewed" not in change.stored(card).fields:
            return f"Only a person ends a dispute over the {card}"
    decision = old_fields.get("decision", {})
    agents_user = decision.get("unreviewed", {}).get("by")
    if (
        decision
        and decision != new_fields.get("decision")
        and change.verbs[issue] != {"dispute"}
        and agents_user != by.name
    ):
        return f"{agents_user}'s agent decided the {issue}" if agents_user else f"A person decided the {issue}"
    if _only_adds(change, issue) or _is_own(metas, change, issue, by):
        return None
    return f"Others have written in the {issue}"


def _ended_disputes(change: Transaction, issue: Address) -> Collection[str]:
    return set(change.stored(issue).fields.get("disputes", ())) - set(change.document(issue).fields.get("disputes", ()))


def _only_adds(change: Transaction, issue: Address) -> bool:
    """Return whether the change only appends text, adds files or fields, or changes `_OPEN_FIELDS` in an issue."""
    new_files = change.files(issue)
    for file in (file for file, text in change.base.files(issue).items() if new_files.get(file) != text):
        old, new = change.stored(issue, file), change.document(issue, file)
        if file not in new_files or not new.body.strip().startswith(old.body.strip()):
            return False
        if any(new.fields.get(name) != old.fields[name] for name in old.fields.keys() - _OPEN_FIELDS):
            return False
        if new.fields.get("claim") != old.fields.get("claim"):
            return False
    return True


def _is_own(metas: Storage, change: Transaction, address: Address, by: Actor) -> bool:
    """Return whether the object is new, or was only ever written by this user's agents."""
    rows = metas.catalog.history(address) if change.base.has(address) else []
    return all(row["author"] == by.name and trailer(row, "Agent") for row in rows)
