"""Run the actions of `meta act` on issues and cards, such as adding a position, arguing, deciding and disputing.

An issue is a question under discussion, a position is one proposed answer, and a card states what was decided. The
actions follow IBIS, the method of discussing an issue through positions and arguments. Each action is a function that
stages its edits in one transaction.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase, combined, term
from memorytalk.base.text import checked, shorten, tidy
from memorytalk.base.values.metas import Acted, Argument, Meta
from memorytalk.errors import Conflict, Exists, Invalid, NotFound
from memorytalk.knowledge.metas.answers import is_same_text
from memorytalk.knowledge.metas.decisions import decide, position_of_card
from memorytalk.knowledge.metas.discussion import Context, Discussion, issue_for_dispute
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.layer import errors_located_at
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas

TEXT = Field("text")
REQUIRED_TEXT = Field("text", required=True)


@dataclass(frozen=True)
class Action:
    """An action is a named operation on a layer's objects, which takes these fields."""

    layer: str
    name: str
    fields: Mapping[str, Field]
    # This is called with a `Context` and the fields, and returns the extra fields of the `Acted` result.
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
        """Validate the fields, run the named action on an object, and commit the result.

        With `insist`, a person can commit text that looks like a secret.
        """
        if (action := self._actions.get((address.layer, name))) is None:
            action_names = ", ".join(" ".join(key) for key in self._actions)
            raise NotFound(
                Phrase("layer.unknown_action", "Layer {} has no action {!r}.", address.layer, shorten(name)),
                hint=f"The actions are: {action_names}.",
            )
        tidied_fields = {key: tidy(value).strip() if isinstance(value, str) else value for key, value in fields.items()}
        with errors_located_at(
            combined("{} {}", term("layer_name", address.layer), term("verb", name)),
            hint=f"Its fields are: {', '.join(action.fields)}.",
        ):
            values = Field("object", fields=action.fields).check(tidied_fields)
        with self._metas.repository.writer:
            with self._metas.change(by=by, reason=reason, insist=insist) as change:
                change.require(address)
                result_fields: dict[str, Any] = action.run(Context(self._metas, change, address, by), **values)
            return Acted(**vars(self._metas.after(change, address)), **result_fields)

    def raise_issue(
        self, issue: Address, question: str, claims: Sequence[str], *, body: str = "", insist: bool = False, by: Actor
    ) -> Meta:
        """Create an issue and its first positions in one transaction."""
        with self._metas.repository.writer:
            with self._metas.change(insist=insist, by=by) as change:
                change.require_free(issue)
                change.revise(
                    issue,
                    "write",
                    {"question": checked(question, Phrase("field.question", "question"), required=True)},
                    body=body or None,
                )
                discussion = Discussion(Context(self._metas, change, issue, by), "write")
                for claim in (checked(claim, Phrase("field.position", "position"), required=True) for claim in claims):
                    if not discussion.claiming(claim):
                        discussion.add(claim)
            return self._metas.after(change, issue)


def _position(context: Context, claim: str, body: str = "") -> dict[str, str | None]:
    issue = Discussion(context, "position")
    if duplicate := issue.claiming(claim):
        raise Exists(
            Phrase("issue.duplicate_claim", "Position {} already makes that claim.", duplicate.id),
            hint="Add to it with `meta act issue argue`.",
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
        raise Invalid(Phrase("issue.rank_missing", "Ranking needs a rank or a verdict."), hint="Add --field rank=1.")
    issue = Discussion(context, "rank")
    ranked = issue.position(position)
    issue.revise(judgement, position=ranked)
    return {"position": ranked.id}


def _link(context: Context, **link: str) -> dict[str, str | None]:
    if link["target"] == context.address.path:
        raise Invalid(
            Phrase("issue.links_to_itself", "An issue cannot link to itself."), hint="Name another issue as the target."
        )
    issue = Discussion(context, "link")
    links = issue.fields.get("links", [])
    issue.revise({"links": links if link in links else [*links, link]})
    return {}


def _decide(context: Context, position: str, **details: Any) -> dict[str, str | None]:
    issue = Discussion(context, "decide")
    chosen = issue.position(position)
    return {"position": chosen.id, "card": decide(context, issue, chosen, **details)}


def _dispute(context: Context, claim: str, body: str = "") -> dict[str, str | None]:
    """Challenge a card: add the claim as a position in the card's issue, and reopen that issue."""
    change, card = context.change, context.address
    card_document = change.document(card)
    if is_same_text(card_document.body.strip() or card.title, claim):
        raise Invalid(
            Phrase("issue.claim_same_as_card", "The claim is what the card already says."),
            hint="Claim what you believe is true instead.",
        )
    if "superseded_by" in card_document.fields:
        raise Conflict(
            Phrase("card.no_longer_holds", "The {} no longer holds.", card),
            hint=f"Dispute its successor, {card_document.fields['superseded_by']!r}.",
        )
    issue = issue_for_dispute(context)
    card_position_id = position_of_card(context, issue, card).id
    earlier_challenge = issue.fields.get("challenge", {})
    # `agents_only` records that no person has disputed the card, in which case the card's rule stays in force. It is
    # stored only when true, so an open dispute without it is a person's, and stays so when an agent joins it.
    agents_only = context.by.is_agent and earlier_challenge.get("agents_only", "disputes" not in issue.fields)
    if (rival_position := issue.claiming(claim)) is None:
        rival_position = issue.add(claim, body)
    elif body:
        issue.argue(rival_position, Argument(stance="for", text=body, evidence=[], by=context.by.credit))
    disputes = list(dict.fromkeys([*issue.fields.get("disputes", []), card.path]))
    new_challenge = {"position": card_position_id, "agents_only": agents_only or None}
    issue.revise({"decision": None, "disputes": disputes, "challenge": new_challenge})
    if card_document.fields.get("issue") != issue.address.path:
        change.revise(card, "dispute", {"issue": issue.address.path})
    return {"position": rival_position.id, "issue": issue.address.path, "card": card.path}


def _confirm(context: Context) -> dict[str, str | None]:
    """Save a card unchanged, so that it is no longer stale.

    Saving records the current versions of the card's anchors, which are the project files that it depends on.
    """
    change, card = context.change, context.address
    if not change.document(card).fields.get("anchors"):
        raise Invalid(
            Phrase("card.no_anchors", "The {} has no anchors, so there is nothing to confirm it against.", card),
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
    Action(
        "issue",
        "decide",
        {"position": REQUIRED_TEXT, "card": TEXT, "verdict": TEXT, "body": TEXT, "base_rev": TEXT},
        _decide,
    ),
    Action("card", "dispute", {"claim": REQUIRED_TEXT, "body": TEXT}, _dispute),
    Action("card", "confirm", {}, _confirm),
)
