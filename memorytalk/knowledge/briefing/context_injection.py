"""Decide what a hook adds to an agent's context, and record it in receipts once it has been delivered.

A hook is a command that the agent runs at each prompt and tool call. Its reply can have corrections to what the agent
was given earlier, inbox messages, the first brief (an overview of the team's knowledge), and items that are relevant to
a prompt or to files.
"""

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

# Claude and Codex cut off a hook's text at 10,000 characters or bytes. By our count a token is at most four characters
# or bytes, so this many tokens stay below that limit.
_MOST_TOKENS = 2300
_CORRECTION_TOKENS, _SUBAGENT_TOKENS = 1500, 700
# A prompt and its files share this budget. Corrections and messages do not count against it.
_TURN_TOKENS = 2000
# If a reply has less room left than this, a brief or the items for a file wait for the next hook.
_LEAST_ROOM = 600
# Inbox messages leave this much room for their closing line, which counts those that did not fit.
_MESSAGE_MARGIN_TOKENS = 50
_TOOLS_NOTE = (
    "\nThe memory_talk tool `recall` searches this memory. When you settle something that the team should keep, "
    "call `write_card`. When the person corrects you, or states something that should still hold next week, "
    "call `remember` with their exact words as `quote`.\n"
)


@dataclass
class HookReply:
    """A reply is the text that one hook gives to an agent. Its parts are in the order in which they are printed."""

    parts: list[tuple[ReceiptKind, Brief]] = field(default_factory=list)
    # The reply covers these files, which leave the turn's `new_files` once it is delivered.
    answered_files: list[ProjectFile] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(brief.text + _TOOLS_NOTE if kind == "brief" else brief.text for kind, brief in self.parts)

    @property
    def room(self) -> int:
        return _MOST_TOKENS - sum(brief.tokens for _, brief in self.parts)

    @property
    def items(self) -> list[BriefItem]:
        """Return the items in this reply, leaving out those that are only listed by title, unless they are passages."""
        all_items = (item for _, brief in self.parts for item in brief.items)
        return [item for item in all_items if item.shown != "title" or item.kind == "passage"]

    def add(self, kind: ReceiptKind, brief: Brief) -> None:
        if brief.items or kind == "brief":
            self.parts.append((kind, brief))


@dataclass
class ContextInjector:
    """The injector builds hooks' replies. The caller delivers a reply, and then calls `record_delivery`."""

    _accounts: Accounts
    _start_briefs: StartBriefs
    _additions: Additions
    _receipts: Receipts
    _works: Works
    _router: InboxRouter
    _corrections: Corrections
    _messages: Messages
    _budget: int
    # This counter rises whenever a correction or a message may have become due. See `follow`.
    _version: int = 0

    def follow(self, *signals: Signal) -> None:
        """Listen to these signals, each of which fires when a correction or a message may have become due.

        Each firing increments `_version`. A hook at a tool call skips looking for corrections and messages if the
        version is the same as when it last found none.
        """

        def raise_version() -> None:
            self._version += 1

        for signal in signals:
            signal.connect(raise_version)

    def at_prompt(self, turn: Turn, prompt: str) -> HookReply:
        """Choose what to tell the agent at a prompt, or with an empty prompt when its context is new."""
        reply = self._reply_with_corrections(turn)
        if not self._receipts.is_briefed(turn.recipient.conversation):
            reply.add("brief", self._brief(turn, prompt, reply))
        else:
            budget = min(self._budget, PROMPT_TOKENS, reply.room)
            given = self._given(turn, reply)
            brief = self._additions.for_prompt(
                prompt, self._audience(turn), given, budget=budget, is_follow_up=turn.is_follow_up, with_general=True
            )
            reply.add("prompt", brief)
        return reply

    def within_turn(self, turn: Turn) -> HookReply:
        """Choose what to tell the agent at a tool call.

        That is any pending corrections and messages, the first brief if it was missed, and the items about newly
        touched files.
        """
        reply = HookReply()
        version = self._version
        if turn.last_checked_version != version:
            reply = self.pending(turn)
            is_briefed = "brief" in turn.unrecorded or self._receipts.is_briefed(turn.recipient.conversation)
            if reply.room >= _LEAST_ROOM and not is_briefed:
                reply.add("brief", self._brief(turn, turn.prompt, reply))
            # A reply may not be delivered, so the version counts as checked only when nothing is left to give.
            if not reply.parts:
                turn.last_checked_version = version
        if turn.new_files and reply.room >= _LEAST_ROOM:
            reply.answered_files = list(turn.new_files)
            for project, files in groupby(reply.answered_files, lambda file: file.project):
                tokens_spent = turn.tokens + sum(brief.tokens for kind, brief in reply.parts if kind == "file")
                budget = min(self._budget, _TURN_TOKENS - tokens_spent, reply.room)
                audience = replace(self._audience(turn), projects=[project])
                get_given = partial(self._given, turn, reply)
                paths = [file.path for file in files]
                reply.add(
                    "file",
                    self._additions.for_files(
                        paths, turn.prompt, audience, get_given, budget=budget, spent=tokens_spent
                    ),
                )
        return reply

    def pending(self, turn: Turn) -> HookReply:
        """Return the corrections and inbox messages that the agent has not been given yet."""
        reply = self._reply_with_corrections(turn)
        work = turn.recipient.work
        if work and not turn.recipient.is_subagent:
            with if_there_is_room():
                self._router.catch_up()
            reply.add("message", self._messages.pending(work, budget=reply.room - _MESSAGE_MARGIN_TOKENS))
        # On a full disk, text is delivered without a receipt. Leave such text out, or it would be given again at every
        # tool call.
        reply.parts = [(kind, brief) for kind, brief in reply.parts if brief.text not in turn.unrecorded]
        return reply

    def record_delivery(self, turn: Turn, reply: HookReply) -> None:
        """Record that a reply was delivered: write its receipts, and mark its messages and files as handled."""
        for kind, brief in reply.parts:
            if self._receipts.record(turn.recipient, kind, brief) is None:
                turn.unrecorded.add(brief.text if kind != "brief" else kind)
            if kind in ("prompt", "file"):
                turn.tokens += brief.tokens
            if kind == "message" and turn.recipient.work:
                self._messages.heard(turn.recipient.work, brief)
        del turn.new_files[: len(reply.answered_files)]

    def _reply_with_corrections(self, turn: Turn) -> HookReply:
        with if_there_is_room():
            self._corrections.catch_up()
        brief = self._corrections.pending(turn.recipient, partial(self._audience, turn), budget=_CORRECTION_TOKENS)
        reply = HookReply()
        reply.add("correction", brief)
        return reply

    def _brief(self, turn: Turn, prompt: str, reply: HookReply) -> Brief:
        audience = self._audience(turn)
        budget = min(self._budget, reply.room)
        given = reply.items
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

    def _given(self, turn: Turn, reply: HookReply) -> list[BriefItem]:
        return self._receipts.given(turn.recipient.conversation) + reply.items

    def _audience(self, turn: Turn) -> Audience:
        recipient = turn.recipient
        owner = self._accounts.actor_in_work(Actor(recipient.user, through_agent=True), recipient.work).private_owner
        return Audience(
            user=None if turn.without_private else owner,
            projects=turn.projects,
            work=recipient.work,
            agent=recipient.agent,
            conversation=recipient.main_conversation,
        )
