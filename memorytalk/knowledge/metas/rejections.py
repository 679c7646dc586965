"""Work out which positions an issue's current decision rejects, and why.

An issue is a question under discussion, and a position is one proposed answer. An issue still has the positions and
objections of its earlier decisions. This module therefore also marks the objections that a new decision overrules, and
the positions that it merely rewords.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import Any

from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.values.metas import Argument, Position
from memorytalk.knowledge.metas.answers import answer_in, asked_in, restates
from memorytalk.knowledge.metas.discussion import Discussion

_OVERRULED_EN = "Chosen later, despite the objections above."
_OVERRULED_ZH = "后来不顾上述反对意见，选择了此立场。"
_OVERRULED = (_OVERRULED_EN, _OVERRULED_ZH)


def outcome_of(
    issue: str, fields: Mapping[str, Any], positions: Sequence[Position]
) -> tuple[Position | None, list[Position]]:
    """Return the chosen position and the rejected ones. A rewording of the chosen one does not count as rejected."""
    decided_id, question = fields.get("decision", {}).get("position"), asked_in(fields)
    if (chosen := next((each for each in positions if each.id == decided_id), None)) is None:
        return None, []
    return chosen, [
        each
        for each in positions
        if each.id != chosen.id
        and _support_link(issue, chosen) not in each.links
        and _support_link(issue, each) not in chosen.links
        and answer_in(each.claim, question) != answer_in(chosen.claim, question)
    ]


def objections_to(position: Position) -> list[str]:
    """Return the arguments against a position that no later decision has overruled, newest first."""
    objections: list[str] = []
    for argument in position.arguments:
        if argument.text in _OVERRULED:
            objections.clear()
        elif argument.stance == "against":
            objections.insert(0, argument.text)
    return objections


def take_back_rejection(issue: Discussion, chosen: Position, *, rivals: Collection[str], by: str) -> None:
    """Record that a decision returns to an option which had lost, perhaps in new words.

    The old objections are marked as overruled, and an older wording is linked to the chosen position as supporting
    it. `rivals` are the positions that this decision is known to reject, however alike they sound.
    """
    for position in issue.positions():
        is_older = int(position.id[1:]) < int(chosen.id[1:])
        is_reworded = is_older and position.id not in rivals and restates(position.claim, chosen.claim, issue.question)
        if is_reworded:
            add_support(issue, position, chosen)
        if (is_reworded or position.id == chosen.id) and objections_to(position):
            text = _OVERRULED_ZH if is_mostly_unspaced(position.claim) else _OVERRULED_EN
            issue.argue(position, Argument(stance="note", text=text, evidence=[], by=by))


def add_support(issue: Discussion, position: Position, chosen: Position) -> None:
    """Link a position to the chosen one as supporting it, so that it does not count as rejected."""
    if (link := _support_link(issue.address.path, chosen)) not in position.links:
        issue.revise({"links": [*position.links, link]}, position=position)


def withdraw_support(issue: Discussion, chosen: Position, rivals: Collection[str]) -> None:
    """Remove the `supports` links between the chosen position and the explicitly rejected ones.

    An earlier decision may have added such a link, having guessed wrongly that the two positions meant the same.
    """
    for rival in rivals:
        for one, other in permutations((rival, chosen.id)):
            position, link = issue.position(one), _support_link(issue.address.path, issue.position(other))
            if link in position.links:
                issue.revise({"links": [each for each in position.links if each != link] or None}, position=position)


def _support_link(issue: str, position: Position) -> dict[str, str]:
    return {"type": "supports", "target": f"{issue}#{position.id}"}
