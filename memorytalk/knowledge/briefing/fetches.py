"""Record receipts for what an agent fetches with a tool.

A receipt records which items an agent was given in a conversation. A tool call does not name its conversation, so the
receipt first goes to the likeliest conversation. The hook that runs after the call does name the conversation, and then
claims the receipt.
"""

from collections import OrderedDict

from memorytalk.base.actor import Actor
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.knowledge.briefing.receipts import Receipts, Recipient

_MOST_UNCLAIMED = 200


class Fetches:
    def __init__(self, receipts: Receipts) -> None:
        self._receipts = receipts
        # This maps a user and the subject of a fetch to the receipt's id.
        self._unclaimed: OrderedDict[tuple[str, str], int] = OrderedDict()

    def record(self, subject: str, text: str, items: list[BriefItem], *, by: Actor) -> None:
        """Record that an agent read these items, so that it is told if they change. `subject` is its query or an id."""
        if by.is_agent and items:
            fallback = Recipient(agent=by.program, conversation="", user=by.name, work=by.work, worklet=by.worklet)
            brief = Brief(text=text, tokens=tokens_in(text), items=items, omitted=0)
            recipient = self._receipts.latest_recipient(by) or fallback
            if receipt := self._receipts.record(recipient, "tool", brief):
                self._unclaimed[by.name, subject.strip()] = receipt
            if len(self._unclaimed) > _MOST_UNCLAIMED:
                self._unclaimed.popitem(last=False)

    def claim(self, subject: str, recipient: Recipient) -> bool:
        """Assign the receipt for a fetch of `subject` to this recipient, and return whether there was one."""
        if receipt := self._unclaimed.pop((recipient.user, subject.strip()), None):
            self._receipts.reassign(receipt, recipient)
        return receipt is not None
