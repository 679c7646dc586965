"""Read and edit an issue's positions and arguments inside a transaction. The actions of `meta act` build on this.

An issue is a question under discussion. A position is one proposed answer, which makes a claim, and an argument is a
reason for or against a position.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold, shorten
from memorytalk.base.values.metas import Argument, Position
from memorytalk.errors import NotFound
from memorytalk.knowledge.metas.answers import asked_in, is_same_text, question_about
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.issues import (
    ARGUMENTS_HEADING,
    claim_in_name,
    highest_reserved_number,
    position_file,
    with_argument,
)
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas


@dataclass(frozen=True)
class Context:
    """A context gives an action the store, its transaction, the object that it acts on, and who is acting."""

    metas: Metas
    change: Transaction
    address: Address
    by: Actor


class Discussion:
    """A discussion is an issue as it is staged in a transaction. Each edit is recorded under `verb`."""

    def __init__(self, context: Context, verb: str, issue: Address | None = None) -> None:
        self._metas, self._change, self._verb = context.metas, context.change, verb
        self.address = issue or context.address
        # A position whose file has no id is given one by its age whenever it is read. Write those ids into the files,
        # so that removing one position cannot renumber the rest.
        layer, files = self._metas.layers.known["issue"], self._change.files(self.address)
        numbered = {
            position.file: layer.revise(position.file, files[position.file], {"id": position.id})
            for position in self.positions()
            if "id" not in layer.read(position.file, files[position.file]).fields
        }
        if numbered:
            self._change.put(self.address, files | numbered, verb)

    @property
    def fields(self) -> dict[str, Any]:
        return self._change.document(self.address).fields

    @property
    def question(self) -> str:
        """Return the issue's question, which is empty if nobody has asked one, as in an issue that a dispute opened."""
        return asked_in(self.fields)

    def positions(self) -> list[Position]:
        return self._metas.positions(self.address, self._change.files(self.address))

    def find(self, name: str) -> Position | None:
        """Return the position that has this id, or else this claim."""
        positions = self.positions()
        by_id = (position for position in positions if position.id in (name.lower(), f"p{name}"))
        return next(by_id, None) or self.claiming(name)

    def claiming(self, claim: str) -> Position | None:
        """Return the position that makes this claim, ignoring case, spacing and closing punctuation, or None."""
        folded = fold(claim)
        positions = self.positions()
        exact = (position for position in positions if fold(position.claim) == folded)
        alike = (position for position in positions if is_same_text(position.claim, claim))
        return next(exact, None) or next(alike, None)

    def position(self, name: str) -> Position:
        if found := self.find(name):
            return found
        listing = "; ".join(f"{position.id}: {shorten(position.claim, 40)}" for position in self.positions())
        raise NotFound(
            Phrase("issue.no_such_position", "The {} has no position {!r}.", self.address, shorten(name)),
            hint=f"Its positions are {listing}." if listing else "Add one with `meta act issue position`.",
        )

    def add(self, claim: str, reasoning: str = "") -> Position:
        numbers = [int(position.id[1:]) for position in self.positions()]
        files = self._change.files(self.address)
        reserved = highest_reserved_number(self._metas.layers.known["issue"], files)
        position_id = f"p{max([reserved, *numbers]) + 1}"
        file = position_file(self.address, claim, position_id, files)
        # The claim is stored as a field only if the file's name does not already give it exactly.
        fields = {"id": position_id, "claim": None if claim_in_name(file) == claim else claim}
        self._change.revise(self.address, self._verb, fields, f"{reasoning}\n\n{ARGUMENTS_HEADING}", file)
        return self.position(position_id)

    def argue(self, position: Position, argument: Argument) -> None:
        body = self._change.document(self.address, position.file).body
        self.revise({}, with_argument(body, argument), position=position)

    def revise(self, fields: Mapping[str, Any], body: str | None = None, *, position: Position | None = None) -> None:
        self._change.revise(self.address, self._verb, fields, body, position.file if position else None)


def issue_for_dispute(context: Context) -> Discussion:
    """Return the issue of the context's card, and open one if it has none."""
    card = context.address
    card_document = context.change.document(card)
    issue = Discussion(context, "dispute", context.metas.address("issue", card_document.fields.get("issue", card.path)))
    if not context.change.exists(issue.address):
        issue.revise({"question": question_about(card.title, card_document.body)})
    return issue
