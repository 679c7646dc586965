"""Define the review actions, and `Entry`, which pairs an item in the queue with the handlers of its actions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from memorytalk.base.actor import Actor
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.review import ActionName, ReviewAction, Reviewed, ReviewItem
from memorytalk.errors import Conflict, Invalid

ACTIONS: dict[ActionName, ReviewAction] = {
    action.name: action
    for action in (
        ReviewAction(name="keep", key="y"),
        ReviewAction(name="discard", key="x"),
        ReviewAction(name="restore", key="r"),
        ReviewAction(name="unkeep", key="u"),
        ReviewAction(name="edit", key="e", takes=["text"], needs=["text"]),
        ReviewAction(name="promote", key="p", takes=["path", "text"], needs=["path"]),
        ReviewAction(name="issue", key="i", takes=["path", "text"], needs=["path"]),
        ReviewAction(name="dispute", key="d", takes=["path", "text"], needs=["path"]),
        ReviewAction(name="erase", key="x"),
        ReviewAction(name="share", key="t"),
        ReviewAction(name="private", key="m"),
        ReviewAction(name="leave", key="l"),
        ReviewAction(name="drop", key="x"),
    )
}


@dataclass(frozen=True, kw_only=True)
class Request:
    """A request names the user who takes an action, and has their input. Missing input is an empty string."""

    by: Actor
    path: str = ""
    text: str = ""
    insist: bool = False


class ActionResult(TypedDict, total=False):
    """These are the fields of `Reviewed` that an action may set."""

    action: ActionName
    commit: str | None
    discarded_by: str | None
    card: str | None
    issue: str | None
    position: str | None
    warnings: list[str]


Handler = Callable[[Request], ActionResult | None]


@dataclass(frozen=True)
class Entry:
    item: ReviewItem
    # There is a handler for each action in `item.actions`. There may be more, for actions that are allowed but are not
    # offered to the reviewer, such as an undo.
    handlers: Mapping[ActionName, Handler]
    # This is the id of the worklet (the agent's terminal in a task) in which the item was written.
    worklet: str | None = None
    # These are the paths of the cards that the item writes or changes.
    own_cards: Sequence[str] = ()

    def act(self, name: ActionName, request: Request) -> Reviewed:
        if name not in self.handlers:
            raise self._refusal(name)
        action = next((each for each in self.item.actions if each.name == name), ACTIONS[name])
        request = replace(request, path=request.path or action.suggested_path or "")
        _check_inputs(action, request)
        return reviewed(self.item, name, self.handlers[name](request) or {})

    def _refusal(self, name: ActionName) -> Conflict:
        item = self.item
        if item.discarded_by:
            return Conflict(
                Phrase("review.discarded", "{} has discarded {!r}.", item.discarded_by, item.title),
                hint="Restore it first.",
            )
        names = ", ".join(action.name for action in item.actions)
        return Conflict(
            Phrase("review.unknown_action", "`{}` is not an action of {!r}.", name, item.title),
            hint=f"Choose one of: {names}.",
        )


def listed(*names: ActionName) -> list[ReviewAction]:
    return [ACTIONS[name] for name in names]


def with_path(name: ActionName, suggested: str | None) -> ReviewAction:
    """Return the action with a suggested path, if there is one, so that the reviewer need not give a path."""
    return replace(ACTIONS[name], needs=[], suggested_path=suggested) if suggested else ACTIONS[name]


def reviewed(item: ReviewItem, name: ActionName, outcome: ActionResult) -> Reviewed:
    return replace(Reviewed(**vars(item), action=name), **outcome)


def _check_inputs(action: ReviewAction, request: Request) -> None:
    for name, value in (("path", request.path), ("text", request.text)):
        if value and name not in action.takes:
            raise Invalid(
                Phrase("review.unexpected_option", "`{}` takes no {}.", action.name, name),
                hint="Leave it out, or choose another action.",
            )
    if "text" in action.needs and not request.text:
        raise Invalid(Phrase("review.text_missing", "Editing needs the new text."), hint="Give it with --text.")
    if "path" in action.needs and not request.path:
        what = (
            Phrase("noun.new_issue", "the new issue") if action.name == "issue" else Phrase("noun.the_card", "the card")
        )
        raise Invalid(
            Phrase("review.path_missing", "The path of {} is missing.", what),
            hint="Give one, such as 'shop/Retry twice'.",
        )
