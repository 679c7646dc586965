"""A whole decision in one action: the issue, its positions and arguments, and the card."""

from collections.abc import Sequence
from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked, fold
from memorytalk.base.values.metas import Acted, Argument, Rejected, Stance
from memorytalk.errors import Conflict, Invalid
from memorytalk.knowledge.metas.actions import Context, Discussion, decide
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas


@dataclass(frozen=True, kw_only=True)
class Choice:
    choose: str
    question: str = ""
    because: str = ""
    reject: Sequence[Rejected] = ()


def record_decision(
    metas: Metas, card: Address, choice: Choice, *, base_rev: str | None = None, insist: bool = False, by: Actor
) -> Acted:
    claim = checked(choice.choose, "choice", required=True)
    rejected = {checked(each.claim, "rejected option", required=True): each.because for each in choice.reject}
    if fold(claim) in map(fold, rejected):
        raise Invalid(Phrase("{!r} is both chosen and rejected.", claim), hint="Leave it out of one.")
    with metas.repository.writer:
        with metas.change(by=by, insist=insist) as change:
            metas.check_base(change, card, base_rev)
            present = change.document(card)
            if successor := present.fields.get("superseded_by"):
                raise Conflict(Phrase("The {} no longer holds.", card), hint=f"Decide on its successor, {successor!r}.")
            context = Context(metas, change, metas.address("issue", present.fields.get("issue", card.path)), by)
            issue = Discussion(context, "decide")
            issue.revise({"question": checked(choice.question, "question") or issue.fields.get("question")})
            held = issue.fields.get("decision") or issue.fields.get("challenge", {})
            stood_for = issue.find(held.get("position", "-"))
            if (text := present.body.strip()) and not (stood_for and fold(stood_for.claim) in fold(text)):
                stood_for = issue.claiming(text) or issue.add(text, f"What the card {card.path} said before.")

            def take(claim: str, stance: Stance, reason: str) -> str:
                position = issue.claiming(claim) or issue.add(claim)
                if (reason := checked(reason, "reason")) and reason not in (each.text for each in position.arguments):
                    issue.argue(position, Argument(stance=stance, text=reason, evidence=[], by=by.credit))
                return position.id

            chosen = take(claim, "for", choice.because)
            for option, reason in rejected.items():
                take(option, "against", reason)
            is_upheld = stood_for and stood_for.id == chosen and not (choice.because or choice.question)
            body = text if text and is_upheld else _card_text(issue.fields.get("question", ""), claim, choice.because)
            decide(context, chosen, card.path, body=body)
        return Acted(**vars(metas.after(change, card)), position=chosen, issue=issue.address.path, card=card.path)


def _card_text(question: str, claim: str, because: str) -> str:
    """With its question, since an answer such as "On upload" says nothing alone."""
    return "\n\n".join(filter(None, [f"{question} {claim}".strip(), because.strip()]))
