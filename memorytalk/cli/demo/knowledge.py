"""Write the example's origin files, cards and issues.

An origin file is source material, a card is a short note for agents, and an issue is a question with competing
positions. Each of these kinds is a layer of the metas, the team's git repository of knowledge. The example also adds a
custom layer, for incidents.
"""

from memorytalk.base.shipped import SHIPPED_LAYERS
from memorytalk.cli.demo.shop import NAME
from memorytalk.cli.demo.team import Team
from memorytalk.client import Client

TIMEOUT_CARD = f"{NAME}/payments/The provider gets ten seconds"
_RETRY_CARD = f"{NAME}/payments/Payments retry twice"
_PROVIDER_NOTES = f"{NAME}/payments/provider notes.md"

_NOTES = """\
# Notes on the payment provider (example)

| Answer | Meaning | Safe to retry |
|---|---|---|
| Timeout | The charge may or may not have been made | Yes, with the same order id |
| Declined | The bank refused | No |
| Rate limited | More than 50 charges a second | Yes, after a second |
"""
_INCIDENT = """\
## Impact

One checkout in three failed for 38 minutes. (This incident is an example.)

## Cause

The provider slowed down, and we showed each timeout as a failed payment.

## Fix

Retry a timeout, with the same order id.
"""


def write(team: Team, *, manager: str) -> None:
    """Write everything. `manager` is the id of the work (task) whose inbox gets news of the payments folder."""
    # Write the origin files and cards before the folder has a manager. Their news then reaches no work, which gives
    # `meta managed` some unmanaged changes to show.
    team.dev.metas.write("origin", _PROVIDER_NOTES, content=_NOTES)
    team.reviewer.metas.write(
        "origin", f"{NAME}/support/客服反馈.md", content="# 客服反馈（示例）\n\n顾客看到“支付失败”后常会再付一次。\n"
    )
    _write_cards(team)
    team.you.metas.set_manager(f"{NAME}/payments", manager)
    _write_decided_issue(team)
    _write_open_issue(team)
    _write_incident(team)


def _write_cards(team: Team) -> None:
    team.dev.metas.write(
        "card",
        f"{NAME}/Money is counted in cents",
        body="Every amount is a whole number of cents. Format it only when it is shown, and never use a `float`.",
        fields={"pinned": True, "paths": ["*.py"], "forbid": [r"\bfloat\("], "tags": ["example", "money"]},
    )
    team.dev.metas.write(
        "card",
        TIMEOUT_CARD,
        body="A call to the provider times out after 10 seconds. Its slowest honest answers take about 8.",
        fields={"anchors": ["config.py"], "sources": [_PROVIDER_NOTES], "tags": ["example", "payments"]},
    )
    team.reviewer.metas.write(
        "card",
        f"{NAME}/support/退款原路退回",
        body="退款一律退回原支付方式，三到五个工作日到账。不要用优惠券代替退款。",
        fields={"context": "客服处理退款时", "tags": ["example", "客服"]},
    )
    releases = f"{NAME}/No releases on Friday"
    team.reviewer.metas.write(
        "card", releases, body="Release from Monday to Thursday, so that someone is there to watch."
    )
    dispute = {"claim": "Small fixes may ship on any day", "body": "Rolling back now takes under a minute."}
    team.dev.metas.act("card", "dispute", releases, dispute)


def _write_decided_issue(team: Team) -> None:
    issue = f"{NAME}/payments/How often to retry"
    question = {"question": "How often do we retry a charge that timed out?"}
    team.dev.metas.write("issue", issue, fields=question, body="Today the first timeout fails the checkout.")
    twice = _add_position(team.dev, issue, "Twice, then page the on-call", "Each try sends the same order id.")
    _argue(team.reviewer, issue, twice, "for", "Nearly every timeout passes on the next try.", _PROVIDER_NOTES)
    forever = _add_position(team.reviewer, issue, "Until it succeeds", "No order is ever lost.")
    _argue(team.dev, issue, forever, "against", "In an outage, the retries would pile up and prolong it.")
    body = "Retry a charge that timed out twice, then page the on-call."
    decision = {"position": twice, "card": _RETRY_CARD, "body": body, "verdict": "It covers blips and shows outages."}
    team.you.metas.act("issue", "decide", issue, decision)
    team.dev.metas.edit(
        "card",
        _RETRY_CARD,
        body=f"{body}\n\nSend the same order id each time. Never retry a declined card.",
        fields={
            "links": [TIMEOUT_CARD],
            "paths": ["payments.py"],
            "sources": [_PROVIDER_NOTES],
            "tags": ["example", "payments"],
        },
        reason="Say what must not be retried",
    )


def _write_open_issue(team: Team) -> None:
    issue = f"{NAME}/payments/When the provider is down"
    question = {"question": "What should checkout do while the provider is down?"}
    team.reviewer.metas.write("issue", issue, fields=question, body="Retries cover a blip, but not a longer outage.")
    team.dev.metas.act(
        "issue", "link", issue, {"type": "suggested_by", "target": f"{NAME}/payments/How often to retry"}
    )

    queue = _add_position(
        team.dev, issue, "Take the order and charge later", "Charges wait in a queue for up to an hour."
    )
    _argue(team.dev, issue, queue, "for", "Customers finish checkout as usual.")
    _argue(team.reviewer, issue, queue, "for", "顾客不会因为看到“支付失败”而重复付款。", f"{NAME}/support/客服反馈.md")
    _argue(team.reviewer, issue, queue, "against", "A card may be declined after we have promised the goods.")
    second = _add_position(
        team.reviewer, issue, "Switch to a second provider", "Fail over after three timeouts in a row."
    )
    _argue(team.reviewer, issue, second, "for", "Payment is still confirmed on the spot.")
    _argue(team.dev, issue, second, "against", "Saved cards do not carry over between providers.")
    _argue(team.dev, issue, second, "against", "Two sets of refunds and reports to keep right.")
    pause = _add_position(
        team.you, issue, "Pause checkout and say why", "Keep the basket, and send a mail when it is back."
    )
    _argue(team.you, issue, pause, "for", "It is a day's work, and cannot charge anyone wrongly.")
    _argue(team.dev, issue, pause, "against", "Most people who leave do not come back.")
    team.you.metas.act("issue", "rank", issue, {"position": queue, "rank": 1, "verdict": "Best, if declines are rare."})


def _write_incident(team: Team) -> None:
    team.you.metas.add_layer((SHIPPED_LAYERS / "examples/incident.yaml").read_text(encoding="utf-8"))
    fields = {"severity": "high", "minutes": 38, "lessons": [_RETRY_CARD]}
    team.reviewer.metas.write("incident", f"{NAME}/Checkout failed during the sale", fields=fields, body=_INCIDENT)


def _add_position(author: Client, issue: str, claim: str, body: str) -> str:
    """Add a position to an issue, and return the name by which later actions refer to the position."""
    return author.metas.act("issue", "position", issue, {"claim": claim, "body": body}).position or claim


def _argue(author: Client, issue: str, position: str, stance: str, text: str, evidence: str = "") -> None:
    fields = {"position": position, "stance": stance, "text": text}
    author.metas.act("issue", "argue", issue, fields | {"evidence": evidence} if evidence else fields)
