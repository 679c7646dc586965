"""Write the line that a person's terminal shows when their agent is given something or saves an instruction."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memorytalk.base.text import shorten
from memorytalk.base.values.agents import ReceiptKind
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.recall import Brief, BriefItem, TitledItem
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.metas.paths import name_of
from memorytalk.users.accounts import Accounts

_MOST_CONVERSATIONS = 2000
# A line has a clause for what was saved and one for what was given. This length is divided among the clauses' titles.
_TITLE_CHARACTERS = 72
# A receipt records a text that the agent was given, and its kind is the occasion for it. The line names only one given
# item, from the first of these kinds that has any. The kinds that a person would least expect come first.
_PRECEDENCE: Sequence[ReceiptKind] = ("refusal", "correction", "history", "file", "prompt", "message", "tool", "brief")
_LABELS = {"refusal": "refused an edit: ", "correction": "correction: ", "message": "news: "}


@dataclass
class _Unshown:
    """The events of a conversation are collected here until its next line is shown."""

    # The key is the item's own kind and path, so that two sections of one document count once.
    told: dict[tuple[str, str | None], tuple[ReceiptKind, BriefItem]] = field(default_factory=dict)
    # This maps each saved instruction's id to whether it is shared, and its text.
    saved: dict[str, tuple[bool, str]] = field(default_factory=dict)


class TerminalNotices:
    """This class buffers each line until one of the agent's hooks can show it. A restart loses the buffer."""

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._unshown: OrderedDict[tuple[str, str, str | None], _Unshown] = OrderedDict()
        self._lock = threading.Lock()

    def note_told(self, recipient: Recipient, parts: Iterable[tuple[ReceiptKind, Brief]]) -> None:
        with self._lock:
            for kind, brief in parts:
                for item in brief.items:
                    self._of(recipient).told[item.kind, item.path or item.id] = kind, item

    def note_saved(self, recipient: Recipient, instruction: Memory, text: str) -> None:
        with self._lock:
            self._of(recipient).saved[instruction.id] = instruction.shared, text

    def take(self, recipient: Recipient) -> str:
        """Return the pending line and clear it.

        The line is empty if nothing is pending, or if the user has turned notices off.
        """
        with self._lock:
            unshown = self._unshown.pop(_terminal_of(recipient), None)
        return _wording(unshown) if unshown and self._accounts.get(recipient.user).notices else ""

    def _of(self, recipient: Recipient) -> _Unshown:
        unshown = self._unshown.setdefault(_terminal_of(recipient), _Unshown())
        if len(self._unshown) > _MOST_CONVERSATIONS:
            self._unshown.popitem(last=False)
        return unshown


def _terminal_of(recipient: Recipient) -> tuple[str, str, str | None]:
    """Return the key of a recipient's terminal, which a subagent shares with its parent.

    The key includes the work (the task that the team can watch), because what happened outside a work must not be
    shown inside it.
    """
    return recipient.user, recipient.main_conversation, recipient.work


def _wording(unshown: _Unshown) -> str:
    clauses: list[tuple[str, list[str]]] = []
    for is_shared, visibility in ((False, "private"), (True, "shared")):
        if texts := [text for shared, text in unshown.saved.values() if shared == is_shared]:
            clauses.append((f"saved a {visibility} instruction: ", texts))
    # A prompt may state an instruction and also trigger the first brief, which then includes that instruction. Report
    # it only as saved, and not also as given.
    given_items = [
        (kind, item) for kind, item in unshown.told.values() if kind != "brief" or item.id not in unshown.saved
    ]
    # The line names the first item: sort by the kind of receipt, and put items listed only by title last.
    given_items.sort(key=lambda each: (_PRECEDENCE.index(each[0]), each[1].shown == "title"))
    if given_items:
        # After a "saved" clause, a label is needed to show where the given items begin.
        label = _LABELS.get(given_items[0][0], "told: " if clauses else "")
        clauses.append((label, [_title_of(item) for _, item in given_items]))
    return "; ".join(label + _first_of(titles, _TITLE_CHARACTERS // len(clauses)) for label, titles in clauses)


def _first_of(titles: Sequence[str], length: int) -> str:
    first = shorten(titles[0], length).rstrip(".。")
    return f"{first}, and {len(titles) - 1} more" if len(titles) > 1 else first


def _title_of(item: BriefItem) -> str:
    if isinstance(item, TitledItem) and item.title:
        return item.title
    if item.kind == "passage" and item.path:
        return item.path.partition(":")[2]  # A passage's path is `PROJECT:NAME`.
    return name_of(item.path) if item.path else f"{item.kind} {item.id}"
