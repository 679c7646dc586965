"""Handle the hooks around a tool call: refuse an edit that breaks a rule, and record which files were touched.

A rule is a pattern that new code must not match. It is written on a card, which states something that the team agreed.
"""

import logging
from dataclasses import dataclass

from memorytalk.agents.tool_calls import ToolCall
from memorytalk.app.agent_control.files import AgentCheckout
from memorytalk.base.phrases import Phrase
from memorytalk.base.quotes import inline
from memorytalk.base.rules import breaches
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.errors import Invalid
from memorytalk.knowledge.approval.rules import Rules
from memorytalk.knowledge.briefing.context_injection import HookReply
from memorytalk.knowledge.briefing.fetches import Fetches
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.turns import Turn
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.budget import clipped
from memorytalk.knowledge.recall.kinds.metas import card_text

log = logging.getLogger(__name__)

_REFUSED = "memory.talk refused this edit, and nothing was changed. It adds what the team has forbidden.\n"
_NEXT_STEP = "\nDo it another way. If the rule is wrong, say so and dispute the card; it holds until a person agrees.\n"
_MOST_CARDS = 3
_CARD_TOKENS = 400


@dataclass(frozen=True)
class ToolHooks:
    _rules: Rules
    _metas: Metas
    _receipts: Receipts
    _fetches: Fetches

    def before(self, tool: ToolCall, checkout: AgentCheckout, directory: str) -> HookReply:
        """Return a refusal if one of the tool's edits would break a rule, and otherwise an empty reply."""
        breach_by_card: dict[str, str] = {}
        for edit in tool.edits:
            file = next(iter(checkout.files([edit.file], directory)), None)
            if file and (rules := self._rules.of(file.project, file=file.path)):
                old, new = edit.applied(checkout.text_before(edit, directory))
                for rule in rules:
                    try:
                        if breach := next(breaches([rule], file.path, old, new), None):
                            breach_by_card.setdefault(
                                rule.card, Phrase("reason.rule_broken", "`{}` in {}", breach.pattern, breach.file)
                            )
                    except Invalid:
                        log.warning("A rule was passed over, since its pattern took too long")
        return HookReply([("refusal", self._refusal(breach_by_card))] if breach_by_card else [])

    def after(
        self, turn: Turn, tool: ToolCall, checkout: AgentCheckout | None, directory: str, *, failed: bool
    ) -> None:
        """Record the files that a tool read or edited, and any items that our own MCP tools gave the agent."""
        # A call to our MCP server does not say which conversation made it, but this hook does. So the call's receipt is
        # found by its query or id, and assigned to this conversation.
        if "memory" in tool.name and self._fetches.claim(
            tool.arguments.get("query") or tool.arguments.get("id", ""), turn.recipient
        ):
            turn.last_checked_version = -1  # No version matches this, so the next hook checks for corrections.
        if checkout is None:
            return
        # Without a dot or a slash, a word is nearly always a command or an option's value.
        # The exceptions are names such as `Makefile` and `Dockerfile`.
        likely_paths = (
            word for word in tool.words if "." in word.strip(".") or "/" in word.strip("/") or word.endswith("file")
        )
        checkout = checkout.without_other_projects()
        turn.touch(checkout.files([*tool.files, *likely_paths], directory))
        if turn.recipient.work and not failed and (edited := checkout.files((e.file for e in tool.edits), directory)):
            self._receipts.edited(turn.recipient.work, {file.path for file in edited})

    def _refusal(self, breach_by_card: dict[str, str]) -> Brief:
        text = _REFUSED
        items = []
        trust = self._metas.trust()
        for path, breach in list(breach_by_card.items())[:_MOST_CARDS]:
            card = Address("card", path)
            text += f"\n{inline(breach)}:{clipped(card_text(self._metas, card, trust), _CARD_TOKENS)}"
            _, rev = self._metas.catalog.latest(card)
            items.append(BriefItem(kind="card", path=path, rev=rev, standing=trust.of(card), shown="full", why=breach))
        return Brief(text=text + _NEXT_STEP, tokens=tokens_in(text + _NEXT_STEP), items=items, omitted=0)
