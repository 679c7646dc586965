"""Instructions put straight into the store, for tests of what is done with them afterwards."""

from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.memories.drafts import Draft

WORDS, SENTENCE = "no floats for money, use cents", "Amounts of money are whole cents."
SAID_AT = "2026-03-04T12:00:00.000Z"


def store_instruction(bench, by, content=SENTENCE, quote=WORDS, project="shop", **fields):
    draft = Draft(content=content, quote=quote, namespace=f"project:{project}", said_at=SAID_AT, **fields)
    return bench.memories.add(draft, by=by)


def give(bench, instruction, kind="brief", standing="instructed"):
    """Record a receipt that has the instruction."""

    item = BriefItem(kind="memory", id=instruction.id, standing=standing, shown="full", why="recent")
    recipient = Recipient(agent="claude", conversation="c1", user="alice", work=None, worklet=None)
    bench.receipts.record(recipient, kind, Brief(text="", items=[item], tokens=1, omitted=0))
