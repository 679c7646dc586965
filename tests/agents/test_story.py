"""The whole loop, from one agent's finding to another agent's correction."""

from tests.agents.lab import Seat
from tests.llm.conftest import endpoint  # noqa: F401

SAID = "I checked: the gateway drops a third attempt"
FACT = "Payments are retried twice, since the gateway drops a third attempt."
BETTER = "Payments are never retried, since a retry can charge twice."
CARD = "shop/payment retries"


def test_a_finding_becomes_a_card_is_overturned_and_its_reader_is_corrected(lab, endpoint):  # noqa: F811
    finding = {"quote": SAID, "content": FACT, "kind": "convention"}
    lab.instance.env |= endpoint.settings("openai", {"json": {"memories": [finding]}}, MODEL="mock").environment
    lab.instance.cli("server", "restart")
    lab.instance.cli("user", "add", "bob")
    alice, bob = lab.api, lab.instance.client(user="bob")

    lab.model.rules = {"How often": [{"text": f"{SAID}, so we stop at two."}]}
    claude = lab.open("claude", goal="Look into the gateway")
    claude.ask("How often can a payment be tried?")
    (learnt,) = claude.until(alice.memories.review_queue, "a finding")
    assert (learnt.content, learnt.work, learnt.owner) == (FACT, claude.work, "alice")
    alice.memories.review(learnt.id, "promote", CARD)

    bobs_work = bob.works.create("Add payment retries to the checkout").id
    codex = Seat(lab, bob.worklets.attach(bobs_work, f"codex://{lab.repository}"))
    assert FACT in codex.ask("Begin")

    dispute = alice.metas.act("card", "dispute", CARD, {"claim": BETTER})
    against = {"position": "p1", "stance": "against", "text": "Two customers were charged twice"}
    alice.metas.act("issue", "argue", dispute.issue, against)
    alice.metas.act("issue", "decide", dispute.issue, {"position": dispute.position})

    assert CARD in [item.path for item in bob.works.inbox(bobs_work, unread=True)]
    assert codex.ask("Go on").count(BETTER) == 1
    assert codex.ask("And on").count(BETTER) == 1

    story = lab.instance.cli("why", CARD)
    told = (BETTER, FACT, "Two customers were charged twice", SAID, "alice", "bob", "codex", bobs_work)
    assert [part for part in told if part not in story] == [], story
