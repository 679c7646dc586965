"""Tools that write cards and issues. Each call makes one change to the metas, and none can write origin files.

The metas are the git repository of the team's knowledge. A card states something that is agreed, an issue discusses an
open question, and an origin file is an outside document. Each tool's docstring is sent to the model.
"""

from collections.abc import Sequence
from typing import Any

from memorytalk.app.meta_writer import MetaActions, MetaWriter
from memorytalk.base.values.metas import Meta, Rejected, Stance
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.store import Write
from memorytalk.server.mcp.tool import Call
from memorytalk.server.parts import Part


def write_card(
    call: Call,
    writer: Part[MetaWriter],
    path: str,
    body: str,
    tags: list[str] | None = None,
    context: str | None = None,
    sources: list[str] | None = None,
    base_rev: str | None = None,
    team_wide: bool = False,
) -> str:
    """Write or update a card: a fact that the team has agreed. `path` is like project/title. `context` says where it
    holds. To update, pass the rev you read as `base_rev`."""
    if not body.strip():
        raise Invalid("The body is empty.", hint="State the fact.")
    write = Write(
        body=body,
        fields=_without_nones(tags=tags, context=context, sources=sources, project="*" if team_wide else None),
        base_rev=base_rev,
    )
    card, is_new = writer.create_or_edit("card", path, write, by=call.by)
    return _report("Created" if is_new else "Updated", card)


def raise_issue(call: Call, actions: Part[MetaActions], path: str, question: str, positions: Sequence[str] = ()) -> str:
    """Put an open question to the team, with possible answers as `positions`."""
    raised = actions.raise_issue(path, question, positions, by=call.by)
    position_ids = ", ".join(each.id for each in raised.positions or ())
    return _report("Raised", raised, f"Positions: {position_ids}." if position_ids else "")


def argue(
    call: Call,
    actions: Part[MetaActions],
    issue: str,
    text: str,
    position: str | None = None,
    stance: Stance | None = None,
    evidence: list[str] | None = None,
) -> str:
    """Argue about an issue's `position`, such as p1. Without one, `text` is a new position."""
    if position:
        fields = _without_nones(position=position, text=text, stance=stance, evidence=evidence)
        argued = actions.act("issue", issue, "argue", fields, by=call.by)
        return _report(f"Argued {argued.position} of", argued)
    if evidence or stance == "against":
        raise Invalid("An argument needs a position.", hint="Name one, or give `text` alone to add one.")
    added = actions.act("issue", issue, "position", {"claim": text}, by=call.by)
    return _report(f"Added position {added.position} to", added)


def decide(
    call: Call,
    actions: Part[MetaActions],
    issue: str,
    position: str,
    verdict: str | None = None,
    card: str | None = None,
    body: str | None = None,
) -> str:
    """Settle an issue on a position; `verdict` says why. `card` is the path of a card to write, with `body`."""
    fields = _without_nones(position=position, verdict=verdict, card=card, body=body)
    decided = actions.act("issue", issue, "decide", fields, by=call.by)
    return _report(f"Chose {decided.position} in", decided, f"Card `{decided.card}` holds it." if decided.card else "")


def record_decision(
    call: Call,
    writer: Part[MetaWriter],
    path: str,
    choose: str,
    question: str = "",
    because: str = "",
    reject: dict[str, str] | None = None,
) -> str:
    """Record a choice among options, and write its card. At an issue's `path`, it settles the issue. `choose` is the
    answer in words. `reject` maps each option that lost to why."""
    rejected = [Rejected(claim=claim, because=reason) for claim, reason in (reject or {}).items()]
    choice = DecisionRequest(choose=choose, question=question, because=because, reject=rejected)
    return _report("Decided", writer.decide(path, choice, by=call.by))


def dispute(call: Call, actions: Part[MetaActions], card: str, claim: str, reason: str | None = None) -> str:
    """Challenge a card that seems wrong. `claim` is what is true instead."""
    disputed = actions.act("card", card, "dispute", _without_nones(claim=claim, body=reason), by=call.by)
    return _report("Disputed", disputed, f"Your claim is {disputed.position} of issue `{disputed.issue}`.")


def _without_nones(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _report(action: str, meta: Meta, details: str = "") -> str:
    summary = f"{action} {meta.layer} `{meta.path}`, rev {meta.rev[:10]}. {details}".strip()
    return "\n".join([summary, *(f"warning: {warning}" for warning in meta.warnings)])
