"""Choosing what an agent is told: the brief whenever its context is new, and then only what a prompt calls for."""

from collections.abc import Sequence
from typing import Literal

from memorytalk.models.recall import Brief
from memorytalk.recall.briefs import Briefs
from memorytalk.recall.receipts import Receipts, Recipient
from memorytalk.recall.selection import Audience
from memorytalk.supervision.corrections import Corrections
from memorytalk.works.routing import Routing
from memorytalk.works.tree import Works

# Claude and Codex cut a hook's text at 10,000 characters or bytes, and a token of ours is at most four.
_MOST_TOKENS = 2300
_PROMPT_TOKENS = 800
TOOLS_NOTE = (
    "\nThe memory_talk tools search and read this memory. When you settle something that the team should keep, "
    "write a card with them.\n"
)


class Informing:
    def __init__(
        self, briefs: Briefs, receipts: Receipts, works: Works, routing: Routing, corrections: Corrections, budget: int
    ) -> None:
        self._briefs, self._receipts, self._works, self._routing = briefs, receipts, works, routing
        self._budget = min(budget, _MOST_TOKENS)

    def choose(
        self, recipient: Recipient, projects: Sequence[str], prompt: str
    ) -> tuple[Literal["brief", "prompt"], Brief] | None:
        audience = Audience(user=recipient.user, projects=projects)
        if not self._receipts.is_briefed(recipient.conversation):
            if recipient.work is None:
                return "brief", self._briefs.for_projects(audience, query=prompt, budget=self._budget)
            self._routing.catch_up()
            return "brief", self._briefs.for_work(
                self._works.get(recipient.work), audience, query=prompt, budget=self._budget
            )
        given = self._receipts.given(recipient.conversation)
        addition = self._briefs.for_prompt(prompt, audience, given, budget=min(self._budget, _PROMPT_TOKENS))
        return ("prompt", addition) if addition.items else None
