"""`Client.rules` lists the rules on cards, and follows up when agents were given wrong or outdated knowledge.

A card is a statement that the team has agreed on, and a rule is a pattern on a card that new code must not match.
A source is a document, a commit or a conversation that agents are shown passages of.
"""

from memorytalk.base.values.fallout import Fallout
from memorytalk.base.values.rules import Rule
from memorytalk.base.values.works import Work
from memorytalk.client.connection import Connection


class RulesClient:
    def __init__(self, api: Connection) -> None:
        self._api = api

    def holding(self, project: str | None = None) -> list[Rule]:
        """Return the rules that hold (apply) in a project, by default the caller's. This is unrelated to `holders`."""
        return self._api.get(list[Rule], "/rules", project=project)

    def fallout(self, card: str) -> Fallout:
        """Return who was given an outdated version of a card, and what they changed afterwards."""
        return self._api.get(Fallout, "/fallout", path=card)

    def holders(self, card: str) -> list[str]:
        """Return the running agents that have been given a card, and so hold it in their context."""
        return self._api.get(list[str], "/holders", path=card)

    def revisit(self, card: str) -> Work:
        """Create a work (a task) to review the changes that were made under an outdated version of a card."""
        return self._api.send(Work, "POST", "/fallout/revisit", path=card)

    def mark_wrong(self, item: str, reason: str | None = None) -> str:
        """Report that an agent was given something wrong. `item` is a card's path or a source's id.

        A card is marked as disputed, and the result is "disputed". A source is muted, which means that agents are no
        longer given it, and the result is "muted".
        """
        return self._api.send(str, "POST", "/recall/wrong", id=item, reason=reason)
