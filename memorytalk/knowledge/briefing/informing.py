"""Choosing what an agent is told: the brief whenever its context is new, and then only what a prompt calls for."""

from collections.abc import Sequence

from memorytalk.base.actor import Actor
from memorytalk.base.values.agents import ReceiptKind
from memorytalk.base.values.recall import Brief
from memorytalk.knowledge.briefing.briefs import Briefs
from memorytalk.knowledge.briefing.corrections import Corrections
from memorytalk.knowledge.briefing.receipts import Receipts, Recipient
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.routing import Routing
from memorytalk.users.accounts import Accounts
from memorytalk.works.tree import Works

# Claude and Codex cut a hook's text at 10,000 characters or bytes, and a token of ours is at most four.
_MOST_TOKENS = 2300
_PROMPT_TOKENS, _CORRECTION_TOKENS = 1500, 1500
TOOLS_NOTE = (
    "\nThe memory_talk tools search and read this memory. When you settle something that the team should keep, "
    "write a card with them.\n"
)


class Informing:
    def __init__(
        self,
        accounts: Accounts,
        briefs: Briefs,
        receipts: Receipts,
        works: Works,
        routing: Routing,
        corrections: Corrections,
        budget: int,
    ) -> None:
        self._briefs, self._receipts, self._works, self._routing = briefs, receipts, works, routing
        self._accounts, self._corrections, self._budget = accounts, corrections, min(budget, _MOST_TOKENS)

    def choose(self, recipient: Recipient, projects: Sequence[str], prompt: str) -> dict[ReceiptKind, Brief]:
        """In the order in which they are to be printed."""
        agent = self._accounts.in_work(Actor(recipient.user, through_agent=True), recipient.work)
        audience = Audience(
            user=agent.private_owner,
            projects=projects,
            work=recipient.work,
            agent=recipient.agent,
            conversation=recipient.conversation,
        )
        self._corrections.catch_up()
        correction = self._corrections.owed(recipient, budget=_CORRECTION_TOKENS)
        corrected: dict[ReceiptKind, Brief] = {"correction": correction} if correction.items else {}
        if not self._receipts.is_briefed(recipient.conversation):
            budget = min(self._budget, _MOST_TOKENS - correction.tokens)
            if recipient.work is None:
                return corrected | {"brief": self._briefs.for_projects(audience, query=prompt, budget=budget)}
            self._routing.catch_up()
            work = self._works.get(recipient.work)
            return corrected | {"brief": self._briefs.for_work(work, audience, query=prompt, budget=budget)}
        given = self._receipts.given(recipient.conversation) | {item.version for item in correction.items}
        addition = self._briefs.for_prompt(
            prompt, audience, given, budget=min(self._budget, _PROMPT_TOKENS, _MOST_TOKENS - correction.tokens)
        )
        return corrected | {"prompt": addition} if addition.items else corrected
