"""List where a card or a memory was given to agents, from the receipts that record each occasion."""

from collections.abc import Sequence

from memorytalk.base.actor import Actor
from memorytalk.base.forge_text import stated_goal
from memorytalk.base.permissions import Permission, may
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.conversations import count_conversations
from memorytalk.base.values.why import Use, Uses
from memorytalk.works.trace.rounds import is_visible_to
from memorytalk.works.tree import Works


def list_uses(receipts: Sequence[Receipt], works: Works, *, by: Actor) -> Uses:
    """List the first time that each version was given in each conversation.

    Conversations that `by` may not read are only counted. Each receipt must contain only the item in question.
    """
    uses: dict[object, Use] = {}
    hidden = []
    for receipt in sorted(receipts, key=lambda each: each.id) if may(by, Permission.READ_WORKS) else ():
        item = receipt.items[0]
        if not is_visible_to(receipt, by):
            hidden.append((receipt.user, receipt.project, receipt.main_conversation))
        elif (key := (receipt.conversation, receipt.work, item.version)) not in uses:
            uses[key] = Use(
                rev=item.rev,
                standing=item.standing,
                agent=receipt.agent,
                user=receipt.user,
                work=receipt.work,
                goal=stated_goal(works.get(receipt.work)) if receipt.work else None,
                worklet=receipt.worklet,
                date=receipt.ts,
                conversation=receipt.main_conversation,
            )
    return Uses(uses=list(uses.values()), other_conversations=count_conversations(hidden))
