"""The IBIS actions. Each is a function that stages its part of one change."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked, fold, shorten, tidy
from memorytalk.base.values.metas import Acted, Argument, Meta, Position
from memorytalk.errors import Conflict, Exists, Invalid, NotFound
from memorytalk.knowledge.metas.change import Change
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.history import trailer
from memorytalk.knowledge.metas.issues import ARGUMENTS_HEADING, claim_in_name, ids_used, position_file, with_argument
from memorytalk.knowledge.metas.layer import naming
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas

_BARE_ANSWER = re.compile(r"(yes|no|是的?|不是?|否|不?要|不?可以|不?用|不?对)([,.!，。！]|$)", re.IGNORECASE)
TEXT = Field("text")
REQUIRED_TEXT = Field("text", required=True)


@dataclass(frozen=True)
class Context:
    metas: Metas
    change: Change
    address: Address
    by: Actor


@dataclass(frozen=True)
class Action:
    layer: str
    name: str
    fields: Mapping[str, Field]
    # Called with a context and the fields; returns the extra fields of `Acted`.
    run: Callable[..., dict[str, str | None]]


class Actions:
    def __init__(self, metas: Metas, *extra: Action) -> None:
        self._metas = metas
        self._actions = {(action.layer, action.name): action for action in (*_BUILTIN, *extra)}

    def act(
        self,
        address: Address,
        name: str,
        fields: Mapping[str, Any],
        *,
        reason: str = "",
        insist: bool = False,
        by: Actor,
    ) -> Acted:
        if (action := self._actions.get((address.layer, name))) is None:
            known = ", ".join(" ".join(key) for key in self._actions)
            raise NotFound(
                Phrase("Layer {} has no action {!r}.", address.layer, shorten(name)), hint=f"The actions are: {known}."
            )
        given = {key: tidy(value).strip() if isinstance(value, str) else value for key, value in fields.items()}
        with naming(f"{address.layer} {name}", hint=f"Its fields are: {', '.join(action.fields)}."):
            values = Field("object", fields=action.fields).check(given)
        with self._metas.repository.writer:
            with self._metas.change(by=by, reason=reason, insist=insist) as change:
                change.require(address)
                made: dict[str, Any] = action.run(Context(self._metas, change, address, by), **values)
            return Acted(**vars(self._metas.after(change, address)), **made)

    def raise_issue(
        self, issue: Address, question: str, claims: Sequence[str], *, body: str = "", insist: bool = False, by: Actor
    ) -> Meta:
        """A new issue and its first positions, as one change."""
        with self._metas.repository.writer:
            with self._metas.change(insist=insist, by=by) as change:
                change.require_free(issue)
                change.revise(issue, "write", {"question": checked(question, "question", required=True)}, body or None)
                discussion = Discussion(Context(self._metas, change, issue, by), "write")
                for claim in (checked(claim, "position", required=True) for claim in claims):
                    if not discussion.claiming(claim):
                        discussion.add(claim)
            return self._metas.after(change, issue)


class Discussion:
    """An issue while a change is being made to it."""

    def __init__(self, context: Context, verb: str, issue: Address | None = None) -> None:
        self._metas, self._change, self._verb = context.metas, context.change, verb
        self.address = issue or context.address
        # Ids that come from age are written down, so that removing a position cannot renumber the rest.
        layer, files = self._metas.layers.known["issue"], self._change.files(self.address)
        numbered = {
            position.file: layer.revise(position.file, files[position.file], {"id": position.id})
            for position in self.positions()
            if "id" not in layer.read(position.file, files[position.file]).fields
        }
        if numbered:
            self._change.put(self.address, files | numbered, verb)

    @property
    def fields(self) -> dict[str, Any]:
        return self._change.document(self.address).fields

    def positions(self) -> list[Position]:
        return self._metas.positions(self.address, self._change.files(self.address))

    def find(self, name: str) -> Position | None:
        """By its id or its claim."""
        positions = self.positions()
        by_id = (position for position in positions if position.id in (name.lower(), f"p{name}"))
        return next(by_id, None) or self.claiming(name)

    def claiming(self, claim: str) -> Position | None:
        folded = fold(claim)
        return next((position for position in self.positions() if fold(position.claim) == folded), None)

    def position(self, name: str) -> Position:
        if found := self.find(name):
            return found
        known = "; ".join(f"{position.id}: {shorten(position.claim, 40)}" for position in self.positions())
        raise NotFound(
            Phrase("The {} has no position {!r}.", self.address, shorten(name)),
            hint=f"Its positions are {known}." if known else "Add one with `meta act issue position`.",
        )

    def add(self, claim: str, reasoning: str = "") -> Position:
        numbers = [int(position.id[1:]) for position in self.positions()]
        position_id = (
            f"p{max(ids_used(self._metas.layers.known['issue'], self._change.files(self.address)), *numbers, 0) + 1}"
        )
        file = position_file(self.address, claim, position_id, self._change.files(self.address))
        fields = {"id": position_id, "claim": None if claim_in_name(file) == claim else claim}
        self._change.revise(self.address, self._verb, fields, f"{reasoning}\n\n{ARGUMENTS_HEADING}", file)
        return self.position(position_id)

    def argue(self, position: Position, argument: Argument) -> None:
        body = self._change.document(self.address, position.file).body
        self.revise({}, with_argument(body, argument), position=position)

    def revise(self, fields: Mapping[str, Any], body: str | None = None, *, position: Position | None = None) -> None:
        self._change.revise(self.address, self._verb, fields, body, position.file if position else None)


def _position(context: Context, claim: str, body: str = "") -> dict[str, str | None]:
    issue = Discussion(context, "position")
    if same := issue.claiming(claim):
        raise Exists(
            Phrase("Position {} already makes that claim.", same.id), hint="Add to it with `meta act issue argue`."
        )
    return {"position": issue.add(claim, body).id}


def _argue(
    context: Context, position: str, text: str, stance: Any = "note", evidence: list[str] | None = None
) -> dict[str, str | None]:
    issue = Discussion(context, "argue")
    argued = issue.position(position)
    issue.argue(argued, Argument(stance=stance, text=text, evidence=evidence or [], by=context.by.credit))
    return {"position": argued.id}


def _rank(context: Context, position: str, **judgement: Any) -> dict[str, str | None]:
    if not judgement:
        raise Invalid("Ranking needs a rank or a verdict.", hint="Add --field rank=1.")
    issue = Discussion(context, "rank")
    ranked = issue.position(position)
    issue.revise(judgement, position=ranked)
    return {"position": ranked.id}


def _link(context: Context, **link: str) -> dict[str, str | None]:
    if link["target"] == context.address.path:
        raise Invalid("An issue cannot link to itself.", hint="Name another issue as the target.")
    issue = Discussion(context, "link")
    links = issue.fields.get("links", [])
    issue.revise({"links": links if link in links else [*links, link]})
    return {}


def decide(
    context: Context, position: str, card: str | None = None, verdict: str | None = None, body: str | None = None
) -> dict[str, str | None]:
    change, issue = context.change, Discussion(context, "decide")
    chosen, earlier = issue.position(position), issue.fields.get("decision", {})
    disputes = issue.fields.get("disputes", [])
    held = next(iter(disputes), earlier.get("card"))
    if (card := card or held) is None and body is not None:
        raise Invalid("`body` is the card's text, but no card is named.", hint="Add --field card=PATH.")
    if card is not None:
        address = context.metas.address("card", card)
        card = address.path
        if card not in (*disputes, held):
            _refuse_if_unrelated(context, address)
        # Deciding the same way again must not undo later edits to the card.
        stood_for = issue.fields.get("challenge", {}) if disputes else earlier
        upheld = change.exists(address) and (stood_for.get("position"), held) == (chosen.id, card)
        text = body or (None if upheld else _standing_alone(issue, chosen.claim))
        change.revise(address, "decide", {"issue": issue.address.path, "superseded_by": None}, text)
        replaced = [Address("card", held)] if held and card not in disputes else []
        for former in {*replaced, *_decided_cards(context)} - {address}:
            if change.exists(former):
                change.revise(former, "supersede", {"superseded_by": card})
    decision = {"position": chosen.id, "card": card, "verdict": verdict, "by": context.by.credit, "date": timestamp()}
    issue.revise({"decision": decision, "disputes": None, "challenge": None})
    change.summarize("issue", f"decide {issue.address.path}")
    change.trailers["Decision"] = f"{issue.address.path}#{chosen.id}"
    return {"position": chosen.id, "card": card}


def _decided_cards(context: Context) -> Iterator[Address]:
    """From history, since a dispute removes the decision that names one."""
    catalog = context.metas.catalog
    for card in (each for each in catalog.linking_to(context.address) if each.layer == "card"):
        fields = context.change.document(card).fields
        holds = fields.get("issue") == context.address.path and "superseded_by" not in fields
        if holds and any(trailer(row, "Decision") for row in catalog.history(card)):
            yield card


def _refuse_if_unrelated(context: Context, card: Address) -> None:
    talk_page = context.change.document(card).fields.get("issue", card.path)
    if context.change.exists(card) and talk_page != context.address.path:
        raise Conflict(
            Phrase("The {} does not come from this issue, and deciding would replace its text.", card),
            hint="Name a new card. To revise that one, run `memory.talk decide` on it.",
        )


def _standing_alone(issue: Discussion, claim: str) -> str:
    return f"{issue.fields.get('question', issue.address.title)} {claim}" if _BARE_ANSWER.match(claim) else claim


def _dispute(context: Context, claim: str, body: str = "") -> dict[str, str | None]:
    change, card = context.change, context.address
    fact = change.document(card)
    issue = Discussion(context, "dispute", context.metas.address("issue", fact.fields.get("issue", card.path)))
    standing = fact.body.strip() or card.title
    if fold(standing) == fold(claim):
        raise Invalid("The claim is what the card already says.", hint="Claim what you believe is true instead.")
    if not change.exists(issue.address):
        issue.revise({"question": f"Is this still true: {card.title}?"})
    if "superseded_by" in fact.fields:
        raise Conflict(
            Phrase("The {} no longer holds.", card), hint=f"Dispute its successor, {fact.fields['superseded_by']!r}."
        )
    decision, earlier = issue.fields.get("decision", {}), issue.fields.get("challenge", {})
    stands_for = decision["position"] if decision.get("card") == card.path else earlier.get("position")
    if not stands_for or not issue.find(stands_for):
        said = f"What the card {card.path} said when it was disputed."
        stands_for = (issue.claiming(standing) or issue.add(standing, said)).id
    agents_only = context.by.is_agent and earlier.get("agents_only", "disputes" not in issue.fields)
    if (challenge := issue.claiming(claim)) is None:
        challenge = issue.add(claim, body)
    elif body:
        issue.argue(challenge, Argument(stance="for", text=body, evidence=[], by=context.by.credit))
    disputes = list(dict.fromkeys([*issue.fields.get("disputes", []), card.path]))
    about = {"position": stands_for, "agents_only": agents_only or None}
    issue.revise({"decision": None, "disputes": disputes, "challenge": about})
    if fact.fields.get("issue") != issue.address.path:
        change.revise(card, "dispute", {"issue": issue.address.path})
    return {"position": challenge.id, "issue": issue.address.path, "card": card.path}


def _confirm(context: Context) -> dict[str, str | None]:
    change, card = context.change, context.address
    if not change.document(card).fields.get("anchors"):
        raise Invalid(
            Phrase("The {} has no anchors, so there is nothing to confirm it against.", card),
            hint="Add one with `memory.talk meta edit` and --field anchors=FILE.",
        )
    change.put(card, change.files(card), "confirm")
    return {}


_STANCE = Field("enum", values=("for", "against", "note"))
_LINK_TYPE = Field("enum", required=True, values=("specializes", "suggested_by", "questions", "replaces", "related"))
_BUILTIN = (
    Action("issue", "position", {"claim": REQUIRED_TEXT, "body": TEXT}, _position),
    Action(
        "issue",
        "argue",
        {"position": REQUIRED_TEXT, "text": REQUIRED_TEXT, "stance": _STANCE, "evidence": Field("list", item=TEXT)},
        _argue,
    ),
    Action("issue", "rank", {"position": REQUIRED_TEXT, "rank": Field("number"), "verdict": TEXT}, _rank),
    Action("issue", "link", {"type": _LINK_TYPE, "target": Field("ref", required=True, layer="issue")}, _link),
    Action("issue", "decide", {"position": REQUIRED_TEXT, "card": TEXT, "verdict": TEXT, "body": TEXT}, decide),
    Action("card", "dispute", {"claim": REQUIRED_TEXT, "body": TEXT}, _dispute),
    Action("card", "confirm", {}, _confirm),
)
