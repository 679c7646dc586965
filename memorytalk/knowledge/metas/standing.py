"""Work out an object's standing, which says how far to trust it: settled, stale, unreviewed and so on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.paths import Address


@dataclass(frozen=True)
class Trust:
    """A `Trust` lists the objects that are not simply settled at one moment, and so gives any object's standing."""

    disputed: Collection[str]
    # This maps a card to its changed anchors, which are the project files that it depends on.
    stale: Mapping[str, Sequence[str]]
    unreviewed: Collection[Address]
    # This maps a superseded card to the card that replaces it.
    successors: Mapping[str, str]

    def of_card(self, path: str) -> Standing:
        return self.of(Address("card", path))

    def of(self, address: Address) -> Standing:
        card = address.path if address.layer == "card" else None
        if card in self.successors:
            return "superseded"
        if card in self.disputed:
            return "disputed"
        if address in self.unreviewed:
            return "unreviewed"
        return "stale" if card in self.stale else "settled"


def unreviewed_mark(layer: Layer, files: Mapping[str, str]) -> dict[str, Any]:
    """Return the `unreviewed` mark of a card or of an issue's decision, which says whose agent made it.

    The mark is empty if a person made or approved the card or decision.
    """
    if layer.name not in ("card", "issue") or "unreviewed" not in (text := files.get("readme.md", "")):
        return {}
    fields = layer.read("readme.md", text).fields
    return dict((fields.get("decision", {}) if layer.name == "issue" else fields).get("unreviewed", {}))
