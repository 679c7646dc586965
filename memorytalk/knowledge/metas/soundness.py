"""Enforce two invariants on every change to an issue.

An ordinary edit cannot end a dispute, which is a challenge to a card. The id of a removed position, which is one
proposed answer to the issue, is never used again.
"""

from collections.abc import Callable, Mapping

from memorytalk.base.phrases import Phrase
from memorytalk.base.values.metas import Position
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.issues import highest_reserved_number
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.paths import Address

_MAY_END_A_DISPUTE = {"decide", "keep", "revert", "move", "relink"}


def enforce_issue_invariants(
    change: Transaction, layer: Layer, positions: Callable[[Address, Mapping[str, str]], list[Position]]
) -> None:
    """Raise if the transaction ends a dispute improperly, and reserve the ids of the positions that it removes."""
    is_move = any("move" in verbs for verbs in change.verbs.values())
    for issue in change.touched():
        if issue.layer != "issue" or not (old_files := change.base.files(issue)):
            continue
        if not is_move and not change.verbs[issue] & _MAY_END_A_DISPUTE:
            _refuse_to_end_disputes(change, issue)
        # Links and decisions refer to a position by its id, so a removed position's id must not be reused.
        if (new_files := change.files(issue)) and old_files.keys() - new_files.keys():
            highest_number = max((int(position.id[1:]) for position in positions(issue, old_files)), default=0)
            if highest_number > highest_reserved_number(layer, new_files):
                change.revise(issue, "number", {"ids_used": highest_number})


def _refuse_to_end_disputes(change: Transaction, issue: Address) -> None:
    remaining = change.document(issue).fields.get("disputes", ())
    for card in change.stored(issue).fields.get("disputes", ()):
        if card not in remaining and change.exists(Address("card", card)):
            raise Conflict(
                Phrase(
                    "issue.dispute_needs_decision",
                    "The {} disputes the card {!r}, and only a decision ends that.",
                    issue,
                    card,
                ),
                hint="Decide it first, with `memory.talk meta act issue decide`.",
            )
