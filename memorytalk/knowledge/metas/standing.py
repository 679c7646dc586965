"""How far to trust a card."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.paths import Address


@dataclass(frozen=True)
class Trust:
    """The doubts about cards at one moment. A stale card maps to the files that have changed under it."""

    disputed: Collection[str]
    stale: Mapping[str, Sequence[str]]

    def of_card(self, path: str) -> Standing:
        return "disputed" if path in self.disputed else "stale" if path in self.stale else "settled"

    def of(self, address: Address) -> Standing:
        return self.of_card(address.path) if address.layer == "card" else "settled"
