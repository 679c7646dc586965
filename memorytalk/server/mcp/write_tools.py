"""Tools that add to what the team keeps. Each call is one change, and none can reach origin."""

from collections.abc import Sequence
from typing import Any

from memorytalk.base.values.metas import Acted, Meta, Rejected, Stance
from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.knowledge.metas.store import Write
from memorytalk.server.mcp.tool import Call


def write_card(
    call: Call,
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
    metas = call.bench.metas
    card = metas.address("card", path)
    write = Write(
        body=body,
        fields=_given(tags=tags, context=context, sources=sources, project="*" if team_wide else None),
        base_rev=base_rev,
    )
    written, is_new = metas.create_or_edit(card, write, by=call.by)
    return _report(
        "Created" if is_new else "Updated", call.bench.meta_writer.with_remarks(written, is_new=is_new, by=call.by)
    )


def raise_issue(call: Call, path: str, question: str, positions: Sequence[str] = ()) -> str:
    """Put an open question to the team, with possible answers as `positions`."""
    raised = call.bench.actions.raise_issue(call.bench.metas.address("issue", path), question, positions, by=call.by)
    added = ", ".join(each.id for each in raised.positions or ())
    return _report("Raised", raised, f"Positions: {added}." if added else "")


def argue(
    call: Call,
    issue: str,
    text: str,
    position: str | None = None,
    stance: Stance | None = None,
    evidence: list[str] | None = None,
) -> str:
    """Argue about an issue's `position`, such as p1. Without one, `text` is a new position."""
    if position:
        argued = _act(call, "issue", "argue", issue, position=position, text=text, stance=stance, evidence=evidence)
        return _report(f"Argued {argued.position} of", argued)
    if evidence or stance == "against":
        raise Invalid("An argument needs a position.", hint="Name one, or give `text` alone to add one.")
    added = _act(call, "issue", "position", issue, claim=text)
    return _report(f"Added position {added.position} to", added)


def decide(
    call: Call, issue: str, position: str, verdict: str | None = None, card: str | None = None, body: str | None = None
) -> str:
    """Settle an issue on a position; `verdict` says why. `card` is a path to keep the answer at, worded as `body`."""
    decided = _act(call, "issue", "decide", issue, position=position, verdict=verdict, card=card, body=body)
    return _report(f"Chose {decided.position} in", decided, f"Card `{decided.card}` holds it." if decided.card else "")


def record_decision(
    call: Call, path: str, choose: str, question: str = "", because: str = "", reject: dict[str, str] | None = None
) -> str:
    """Record a choice among options, and write its card. At an issue's `path`, it settles the issue. `choose` is the
    answer in words. `reject` maps each option that lost to why."""
    rejected = [Rejected(claim=claim, because=reason) for claim, reason in (reject or {}).items()]
    choice = DecisionRequest(choose=choose, question=question, because=because, reject=rejected)
    return _report("Decided", call.bench.meta_writer.decide(path, choice, by=call.by))


def dispute(call: Call, card: str, claim: str, reason: str | None = None) -> str:
    """Challenge a card that seems wrong. `claim` is what is true instead."""
    disputed = _act(call, "card", "dispute", card, claim=claim, body=reason)
    return _report("Disputed", disputed, f"Your claim is {disputed.position} of issue `{disputed.issue}`.")


def _act(call: Call, layer: str, action: str, path: str, **fields: Any) -> Acted:
    acted = call.bench.actions.act(call.bench.metas.address(layer, path), action, _given(**fields), by=call.by)
    return call.bench.meta_writer.with_remarks(acted, is_new=False, by=call.by)


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _report(done: str, meta: Meta, more: str = "") -> str:
    summary = f"{done} {meta.layer} `{meta.path}`, rev {meta.rev[:10]}. {more}".strip()
    return "\n".join([summary, *(f"warning: {warning}" for warning in meta.warnings)])
