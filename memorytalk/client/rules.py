"""`Client.rules` lists the rules on cards, and follows up on wrong or outdated items that agents were given.

A card is a statement that the team has agreed on, and a rule is a pattern on a card that new code must not match.
"""

from memorytalk.base.values.fallout import Fallout
from memorytalk.base.values.rules import Rule
from memorytalk.base.values.works import Work
from memorytalk.client.connection import Connection


class RulesClient:
    def __init__(self, api: Connection) -> None:
        self._api = api

    def holding(self, project: str | None = None) -> list[Rule]:
        """Return the rules that apply in a project."""
        return self._api.get(list[Rule], "/rules", project=project)

    def fallout(self, card: str) -> Fallout:
        """Return who was given an outdated version of a card, and what they changed afterwards."""
        return self._api.get(Fallout, "/fallout", path=card)

    def holders(self, card: str) -> list[str]:
        """Return the running agents that have been given a card."""
        return self._api.get(list[str], "/holders", path=card)

    def revisit(self, card: str) -> Work:
        """Create a work to review the changes that were made under an outdated version of a card."""
        return self._api.send(Work, "POST", "/fallout/revisit", path=card)

    def mark_wrong(self, item: str, reason: str | None = None) -> str:
        """Dispute a card or mute a source, and return which of the two was done."""
        return self._api.send(str, "POST", "/recall/wrong", id=item, reason=reason)
