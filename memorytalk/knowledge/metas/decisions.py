"""Record the decision of an issue and write its card. `decide` is the only function that writes a decided card.

An issue is a question under discussion, and a position is one proposed answer, which makes a claim. A decision chooses
a position, and the card states it for agents to follow. A card's rule is a pattern that new code must not match.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.phrases import Phrase
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import checked, shorten
from memorytalk.base.values.metas import Acted, Argument, Meta, Position, Rejected, Stance
from memorytalk.errors import Conflict, Invalid
from memorytalk.knowledge.metas.answers import begins_with_claim, card_body, is_same_matter, is_same_text
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.discussion import Context, Discussion
from memorytalk.knowledge.metas.history import trailer
from memorytalk.knowledge.metas.issues import DECIDED_ELSEWHERE, DECIDED_ELSEWHERE_ZH
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.rejections import add_support, objections_to, take_back_rejection, withdraw_support
from memorytalk.knowledge.metas.store import Metas

_SHOWN_CHARACTERS = 400


@dataclass(frozen=True, kw_only=True)
class DecisionRequest:
    """A request has the input of `memory.talk decide`: the question, choice, reason and rejected options."""

    choose: str
    question: str = ""
    because: str = ""
    reject: Sequence[Rejected] = ()


@dataclass(frozen=True)
class DecidedText:
    """A decided text is the text that a decision gave a card, with the claim of the position that was chosen."""

    text: str
    claim: str
    is_unreviewed: bool


def record_decision(
    metas: Metas,
    card: Address,
    choice: DecisionRequest,
    *,
    base_rev: str | None = None,
    create: bool = False,
    insist: bool = False,
    by: Actor,
) -> Acted:
    """Write the question, the positions and their arguments into the card's issue, and decide it, as one change."""
    claim = checked(choice.choose, Phrase("field.choice", "choice"), required=True)
    question = checked(choice.question, Phrase("field.question", "question"))
    because = checked(choice.because, Phrase("field.reason", "reason"))
    rejected = [
        (checked(each.claim, Phrase("field.rejected_option", "rejected option"), required=True), each.because)
        for each in choice.reject
    ]
    if any(is_same_text(claim, option) for option, _ in rejected):
        raise Invalid(
            Phrase("decision.chosen_and_rejected", "{!r} is both chosen and rejected.", claim),
            hint="Leave it out of one.",
        )
    with metas.repository.writer:
        with metas.change(by=by, insist=insist) as change:
            card_document = change.document(card)
            if successor := card_document.fields.get("superseded_by"):
                raise Conflict(
                    Phrase("card.no_longer_holds", "The {} no longer holds.", card),
                    hint=f"Decide on its successor, {successor!r}.",
                )
            context = Context(metas, change, metas.address("issue", card_document.fields.get("issue", card.path)), by)
            issue = Discussion(context, "decide")
            # A caller that gives a base revision has read the card, and so may reword its question.
            if (create and change.exists(card)) or (
                base_rev is None and _is_different_question(issue, card, change, choice)
            ):
                raise _title_in_use(issue, card, change)
            is_restated = bool(because) or (bool(question) and not is_same_text(question, issue.question))
            issue.revise({"question": question or issue.fields.get("question")})
            if card_document.body.strip():
                # Add the card's present text as a position now, so that the oldest answer gets the lowest id.
                position_of_card(context, issue, card)
            chosen = _ensure_position(issue, claim, "for", because, by)
            rival_ids = [_ensure_position(issue, option, "against", reason, by).id for option, reason in rejected]
            decide(
                context,
                issue,
                chosen,
                card.path,
                verdict=because,
                base_rev=base_rev,
                rivals=rival_ids,
                reword=is_restated,
            )
        return Acted(**vars(metas.after(change, card)), position=chosen.id, issue=issue.address.path, card=card.path)


def decide(
    context: Context,
    issue: Discussion,
    chosen: Position,
    card: str | None = None,
    verdict: str | None = None,
    body: str | None = None,
    *,
    base_rev: str | None = None,
    rivals: Collection[str] = (),
    reword: bool = False,
) -> str | None:
    """Decide for a position, and update the card's text, its rule and the rejected options to match.

    Return the card's path, which defaults to the disputed card or the previous decision's card. `base_rev` is the
    card's revision as the caller read it. `rivals` are the positions that the caller explicitly rejects. With `reword`,
    the text is rewritten even if the card already states the chosen position.
    """
    change = context.change
    earlier_decision = issue.fields.get("decision", {})
    disputed_cards = issue.fields.get("disputes", [])
    previous_card = next(iter(disputed_cards), earlier_decision.get("card"))
    previous_position = (issue.fields.get("challenge") or earlier_decision).get("position")
    if (card := card or previous_card) is None and body is not None:
        raise Invalid(
            Phrase("decision.body_without_card", "`body` is the card's text, but no card is named."),
            hint="Add --field card=PATH.",
        )
    if card is not None:
        address = context.metas.address("card", card)
        card = address.path
        _check_base(context, address, base_rev)
        if card not in (*disputed_cards, previous_card):
            _refuse_if_unrelated(context, address)
        previous_position = _write_card(context, issue, chosen, address, verdict, body, reword) or previous_position
        # The card that this decision writes supersedes the issue's other cards.
        replaced = [Address("card", previous_card)] if previous_card and card not in disputed_cards else []
        for former_card in {*replaced, *_decided_cards(context)} - {address}:
            if change.exists(former_card):
                change.revise(former_card, "supersede", {"superseded_by": card})
    if (earlier_decision or disputed_cards) and chosen.id != earlier_decision.get("position"):
        take_back_rejection(issue, chosen, rivals={*rivals, previous_position or ""}, by=context.by.credit)
    withdraw_support(issue, chosen, rivals)
    decision = {"position": chosen.id, "card": card, "verdict": verdict or None}
    decision |= {"by": context.by.credit, "date": timestamp()}
    issue.revise({"decision": decision, "disputes": None, "challenge": None})
    change.summarize("issue", f"decide {issue.address.path}")
    change.trailers["Decision"] = f"{issue.address.path}#{chosen.id}"
    warn_of_ended_rules(change)
    return card


def position_of_card(context: Context, issue: Discussion, card: Address) -> Position:
    """Return the position that a card's current text states. If there is none, add the text as a new position."""
    text = context.change.document(card).body.strip() or card.title
    claims = (each.claim for each in decided_texts(context.metas, card, only=text))
    position = next(filter(None, map(issue.claiming, claims)), None) or issue.claiming(text)
    reasoning = f"卡片 {card.path} 原来的说法。" if is_mostly_unspaced(text) else f"What the card {card.path} said."
    return position or issue.add(text, reasoning)


def decided_texts(metas: Metas, card: Address, *, only: str | None = None) -> Iterator[DecidedText]:
    """Yield each text that a decision gave the card, newest first, or just those that are equal to `only`."""

    def as_of(row: Any, address: Address) -> Meta | None:
        snapshot = metas.repository.snapshot(metas.repository.resolve(row["stack"]))
        return metas.view(snapshot, address, rev="") if snapshot.has(address) else None

    for row in (row for row in metas.catalog.history(card) if trailer(row, "Decision")):
        version = as_of(row, Address("card", row["path"]))
        if version is None or only not in (None, version.body.strip()):
            continue
        # A decision commits the issue and the card separately, and after a sync the issue's commit may be the later
        # one. Read the issue as of the decision's last commit.
        action_rows = metas.catalog.rows("SELECT stack FROM commits WHERE action = ? ORDER BY seq DESC", row["action"])
        last_row = action_rows[0] if action_rows else row
        if issue := as_of(last_row, Address("issue", version.fields.get("issue", version.path))):
            decision = issue.fields.get("decision", {})
            for position in issue.positions or ():
                if (position.id, version.path) == (decision.get("position"), decision.get("card")):
                    yield DecidedText(version.body.strip(), position.claim, "unreviewed" in version.fields)


def warn_of_ended_rules(change: Transaction) -> None:
    """Warn the writer of each rule that the change ends, by superseding its card or removing its `forbid` field."""
    for card in (each for each in change.touched() if each.layer == "card"):
        old_fields, new_fields = change.stored(card).fields, change.document(card).fields
        if (
            old_fields.get("forbid")
            and "superseded_by" not in old_fields
            and ("superseded_by" in new_fields or not new_fields.get("forbid"))
        ):
            change.warn(
                Phrase(
                    "warning.rule_ended",
                    "The rule of the {} has ended, so it no longer forbids: {}. To set a new one, run `memory.talk "
                    "meta edit` with --field forbid=PATTERN.",
                    card,
                    "  ".join(old_fields["forbid"]),
                )
            )


def _write_card(
    context: Context,
    issue: Discussion,
    chosen: Position,
    card: Address,
    verdict: str | None,
    body: str | None,
    reword: bool,
) -> str | None:
    """Stage the card's text, and remove its rule if the answer changes.

    Return the id of the position that the card stated until now, if that had to be looked up.
    """
    change = context.change
    fields = {"issue": issue.address.path, "superseded_by": None}
    current_text = change.document(card).body.strip()
    # The text is hand-worded if no decision wrote it.
    is_hand_worded = next(decided_texts(context.metas, card, only=current_text), None) is None
    # A person's own wording may say more than the chosen claim, and still agree with it.
    edit_agrees = is_hand_worded and begins_with_claim(current_text, chosen.claim, issue.question)
    # The card is upheld if it already states the chosen position, and its text then stays. That includes a hand-worded
    # text that agrees with the claim, so that deciding the same way again does not undo the person's edit.
    is_upheld = edit_agrees and issue.fields.get("decision", {}).get("position") == chosen.id
    card_position = None
    if change.exists(card) and not is_upheld:
        card_position = position_of_card(context, issue, card)
        is_upheld = card_position.id == chosen.id
        if edit_agrees and not is_upheld and "disputes" not in issue.fields:
            add_support(issue, card_position, chosen)
    if not (is_upheld or edit_agrees):
        fields["forbid"] = None
    if not body and (reword or not is_upheld):
        body = _text_for(context, issue, chosen, card, verdict, reword)
    change.revise(card, "decide", fields, body or None)
    return card_position.id if card_position else None


def _text_for(
    context: Context, issue: Discussion, chosen: Position, card: Address, verdict: str | None, reword: bool
) -> str:
    """Return the text of the card that a decision writes.

    If no reason is given, reuse the previous decision's text if it was for this position, or else take the latest
    supporting argument as the reason.
    """
    last_decided = next(decided_texts(context.metas, card), None)
    if last_decided and last_decided.claim == chosen.claim and not (verdict or reword or last_decided.is_unreviewed):
        return last_decided.text
    # An agent's argument, which is signed like "alice's claude", is unreviewed and so is not used as the reason.
    reasons = (
        each.text
        for each in reversed(chosen.arguments)
        if each.stance == "for"
        and "'s " not in (each.by or "")
        and not each.text.startswith((DECIDED_ELSEWHERE, DECIDED_ELSEWHERE_ZH))
    )
    return card_body(issue.question, issue.address.title, chosen.claim, verdict or next(reasons, ""))


def _ensure_position(issue: Discussion, claim: str, stance: Stance, reason: str, by: Actor) -> Position:
    """Find or add the position, and add the reason as an argument unless the position already has it."""
    position = issue.claiming(claim) or issue.add(claim)
    existing_reasons = objections_to(position) if stance == "against" else [each.text for each in position.arguments]
    if (reason := checked(reason, Phrase("field.reason", "reason"))) and reason not in existing_reasons:
        issue.argue(position, Argument(stance=stance, text=reason, evidence=[], by=by.credit))
    return issue.position(position.id)


def _is_different_question(issue: Discussion, card: Address, change: Transaction, choice: DecisionRequest) -> bool:
    """Guess whether the request asks a different question from the one that the existing card answers."""
    if not choice.question.strip():
        return False
    if issue.question:
        return not is_same_text(issue.question, choice.question)
    text, options = change.document(card).body, (choice.choose, *(each.claim for each in choice.reject))
    if not text.strip() or any(is_same_text(text, option) for option in options):
        return False
    return not is_same_matter(card.title, text, choice.question, *options)


def _title_in_use(issue: Discussion, card: Address, change: Transaction) -> Conflict:
    holder = card if change.exists(card) else issue.address
    text = change.document(card).body.strip()
    shown = text if issue.question in text else f"{issue.question} {text}"
    return Conflict(
        Phrase(
            "decision.title_in_use", "That title is in use. The {} says: {}", holder, shorten(shown, _SHOWN_CHARACTERS)
        ),
        hint="Choose another title. To revise what it says instead, decide without a question.",
    )


def _check_base(context: Context, card: Address, base_rev: str | None) -> None:
    try:
        context.metas.check_base(context.change, card, base_rev)
    except Conflict as error:
        if not context.change.exists(card):
            raise
        text = shorten(context.change.document(card).body, _SHOWN_CHARACTERS)
        raise Conflict(
            Phrase("decision.card_changed", "The {} has changed since you read it. It now says: {}", card, text),
            hint="Nothing was saved. Decide again if your decision still holds.",
        ) from error


def _decided_cards(context: Context) -> Iterator[Address]:
    """Yield the current cards that this issue decided. This reads history, because a dispute clears the decision."""
    catalog = context.metas.catalog
    for card in (each for each in catalog.linking_to(context.address) if each.layer == "card"):
        fields = context.change.document(card).fields
        is_current = fields.get("issue") == context.address.path and "superseded_by" not in fields
        if is_current and any(trailer(row, "Decision") for row in catalog.history(card)):
            yield card


def _refuse_if_unrelated(context: Context, card: Address) -> None:
    its_issue = context.change.document(card).fields.get("issue", card.path)
    if context.change.exists(card) and its_issue != context.address.path:
        raise Conflict(
            Phrase(
                "decision.card_of_another_issue",
                "The {} does not come from this issue, and deciding would replace its text.",
                card,
            ),
            hint="Name a new card. To revise that one, run `memory.talk decide` on it.",
        )
