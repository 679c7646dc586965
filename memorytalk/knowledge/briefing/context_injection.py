"""Choosing what an agent is told at each moment, and recording that it was."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from memorytalk.base.actor import Actor
from memorytalk.base.background import Signal
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.values.agents import ReceiptKind
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.knowledge.briefing.additions import PROMPT_TOKENS, Additions
from memorytalk.knowledge.briefing.corrections import Corrections
from memorytalk.knowledge.briefing.messages import Messages
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.briefing.start_briefs import StartBriefs
from memorytalk.knowledge.briefing.turns import ProjectFile, Turn
from memorytalk.knowledge.inbox_router import InboxRouter
from memorytalk.users.accounts import Accounts
from memorytalk.works.tree import Works

# Claude and Codex cut a hook's text at 10,000 characters or bytes, and a token of ours is at most four.
_MOST_TOKENS = 2300
_CORRECTION_TOKENS, _SUBAGENT_TOKENS = 1500, 700
# For a prompt and its files together. Corrections and messages are owed whatever has been spent.
_TURN_TOKENS = 2000
# With less room than this, a thing waits for the next hook.
_LEAST_ROOM = 600
_TOOLS_NOTE = (
    "\nThe memory_talk tool `recall` searches this memory. When you settle something that the team should keep, "
    "call `write_card`. When the person corrects you, or states something that should still hold next week, "
    "call `remember` with their exact words as `quote`.\n"
)


@dataclass
class HookReply:
    """In the order in which they are to be printed."""

    parts: list[tuple[ReceiptKind, Brief]] = field(default_factory=list)
    answered_files: list[ProjectFile] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(brief.text + _TOOLS_NOTE * (kind == "brief") for kind, brief in self.parts)

    @property
    def room(self) -> int:
        return _MOST_TOKENS - sum(brief.tokens for _, brief in self.parts)

    @property
    def items(self) -> list[BriefItem]:
        told = (item for _, brief in self.parts for item in brief.items)
        return [item for item in told if item.shown != "title" or item.kind == "passage"]

    def add(self, kind: ReceiptKind, brief: Brief) -> None:
        if brief.items or kind == "brief":
            self.parts.append((kind, brief))


@dataclass
class ContextInjector:
    _accounts: Accounts
    _start_briefs: StartBriefs
    _additions: Additions
    _receipts: Receipts
    _works: Works
    _router: InboxRouter
    _corrections: Corrections
    _messages: Messages
    _budget: int
    _changes: int = 0

    def follow(self, *signals: Signal) -> None:
        """All that can make something owed. Between them, a tool's hook need not look."""

        def count() -> None:
            self._changes += 1

        for signal in signals:
            signal.connect(count)

    def at_prompt(self, turn: Turn, prompt: str) -> HookReply:
        """Or at the start of a context, with no prompt."""
        telling = self._corrected(turn)
        if not self._receipts.is_briefed(turn.recipient.conversation):
            telling.add("brief", self._brief(turn, prompt, telling))
        else:
            budget = min(self._budget, PROMPT_TOKENS, telling.room)
            given = self._given(turn, telling)
            brief = self._additions.for_prompt(
                prompt, self._audience(turn), given, budget=budget, is_follow_up=turn.is_follow_up, with_general=True
            )
            telling.add("prompt", brief)
        return telling

    def within_turn(self, turn: Turn) -> HookReply:
        """What is owed, a brief that was missed, and what is known of the files."""
        telling, changes = HookReply(), self._changes
        if turn.level_at != changes:
            telling = self.owed(turn)
            is_briefed = "brief" in turn.unrecorded or self._receipts.is_briefed(turn.recipient.conversation)
            if telling.room >= _LEAST_ROOM and not is_briefed:
                telling.add("brief", self._brief(turn, turn.prompt, telling))
            if not telling.parts:
                turn.level_at = changes
        if turn.new_files and telling.room >= _LEAST_ROOM:
            telling.answered_files = list(turn.new_files)
            for project, files in groupby(telling.answered_files, lambda file: file.project):
                spent = turn.tokens + sum(brief.tokens for kind, brief in telling.parts if kind == "file")
                budget = min(self._budget, _TURN_TOKENS - spent, telling.room)
                audience, given = replace(self._audience(turn), projects=[project]), partial(self._given, turn, telling)
                paths = [file.path for file in files]
                telling.add(
                    "file", self._additions.for_files(paths, turn.prompt, audience, given, budget=budget, spent=spent)
                )
        return telling

    def owed(self, turn: Turn) -> HookReply:
        telling, work = self._corrected(turn), turn.recipient.work
        if work and not turn.recipient.is_subagent:
            with if_there_is_room():
                self._router.catch_up()
            telling.add("message", self._messages.owed(work, budget=telling.room - 50))
        telling.parts = [(kind, brief) for kind, brief in telling.parts if brief.text not in turn.unrecorded]
        return telling

    def told(self, turn: Turn, telling: HookReply) -> None:
        for kind, brief in telling.parts:
            if self._receipts.record(turn.recipient, kind, brief) is None:
                turn.unrecorded.add(brief.text if kind != "brief" else kind)
            turn.tokens += brief.tokens if kind in ("prompt", "file") else 0
            if kind == "message" and turn.recipient.work:
                self._messages.heard(turn.recipient.work, brief)
        del turn.new_files[: len(telling.answered_files)]

    def _corrected(self, turn: Turn) -> HookReply:
        with if_there_is_room():
            self._corrections.catch_up()
        owed = self._corrections.owed(turn.recipient, partial(self._audience, turn), budget=_CORRECTION_TOKENS)
        (telling := HookReply()).add("correction", owed)
        return telling

    def _brief(self, turn: Turn, prompt: str, telling: HookReply) -> Brief:
        audience, budget, given = self._audience(turn), min(self._budget, telling.room), telling.items
        if turn.recipient.is_subagent:
            return self._start_briefs.for_projects(
                audience, query=prompt, given=given, budget=min(budget, _SUBAGENT_TOKENS)
            )
        if turn.recipient.work is None:
            return self._start_briefs.for_projects(audience, query=prompt, given=given, budget=budget)
        with if_there_is_room():
            self._router.catch_up()
        return self._start_briefs.for_work(
            self._works.get(turn.recipient.work), audience, query=prompt, given=given, budget=budget
        )

    def _given(self, turn: Turn, telling: HookReply) -> list[BriefItem]:
        return self._receipts.given(turn.recipient.conversation) + telling.items

    def _audience(self, turn: Turn) -> Audience:
        recipient = turn.recipient
        owner = self._accounts.in_work(Actor(recipient.user, through_agent=True), recipient.work).private_owner
        return Audience(
            user=None if turn.without_private else owner,
            projects=turn.projects,
            work=recipient.work,
            agent=recipient.agent,
            conversation=recipient.main_conversation,
        )
