"""How far to trust what is recalled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from memorytalk.metas.store import Metas
from memorytalk.models.standing import Standing
from memorytalk.recall.finder import Match
from memorytalk.recall.scope import DROPPED
from memorytalk.works.anchors import Anchors


@dataclass(frozen=True)
class Trust:
    """The doubts about cards at one moment. A stale card maps to the files that have changed under it."""

    disputed: Collection[str]
    stale: Mapping[str, Sequence[str]]

    def of_card(self, path: str) -> Standing:
        return "disputed" if path in self.disputed else "stale" if path in self.stale else "settled"

    def of(self, match: Match) -> Standing:
        if match.is_memory:
            return "settled" if match.reviewed else "unreviewed"
        if match.layer == "card":
            return self.of_card(match.key)
        return "dropped" if match.layer == DROPPED else "unreviewed" if match.layer == "issue" else "settled"


class Standings:
    def __init__(self, metas: Metas, anchors: Anchors) -> None:
        self._metas, self._anchors = metas, anchors

    def now(self) -> Trust:
        return Trust(self._metas.catalog.disputed_cards(), self._anchors.stale())
