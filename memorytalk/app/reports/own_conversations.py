"""List and read a person's conversations outside works. Access is decided for each round and each receipt.

A work is a task that the whole team can watch, and its trace records what happened in it. A round is one entry of a
conversation, and a receipt records what an agent was given.

When private text is read from inside a work, `withheld.add_for_reader` has it masked in that work's trace.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.ids import resolve_id
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import printable
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.conversations import OwnConversation
from memorytalk.base.values.trace import Round
from memorytalk.errors import Forbidden
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations


@dataclass(frozen=True)
class OwnConversations:
    _conversations: Conversations
    _receipts: Receipts
    _projects: Projects

    def latest(
        self, *, project: str | None = None, since_ns: int = 0, limit: int | None = None, offset: int = 0, by: Actor
    ) -> list[OwnConversation]:
        require(by, Permission.READ_WORKS)
        if (owner := by.private_owner) is None:
            raise Forbidden(
                Phrase(
                    "conversation.private_in_work",
                    "Your own conversations are not shown inside a work, where teammates can read along.",
                ),
                hint="Run this in your own terminal, or allow it with `memory.talk user set NAME --private-in-works`.",
            )
        self._conversations.catch_up()
        found = self._conversations.private_turns.conversations_of(
            owner, project=project and self._projects.get(project).name, since_ns=since_ns, limit=limit, offset=offset
        )
        self._conversations.withheld.add_for_reader(by, (each.title for each in found))
        return found

    def titles(self, ids: Iterable[str], *, by: Actor) -> dict[str, str]:
        """Return the first prompt of each of these conversations that is the caller's own."""
        found = self._conversations.private_turns.summaries(by.private_owner, ids) if by.private_owner else {}
        self._conversations.withheld.add_for_reader(by, (each.title for each in found.values()))
        return {id: each.title for id, each in found.items()}

    def rounds(
        self, conversation: str, *, limit: int, after: str | None = None, before: str | None = None, by: Actor
    ) -> list[Round]:
        """Return a conversation's rounds, oldest first: the caller's private ones, and any spoken in a work."""
        conversation = self._resolve(conversation, by)
        self._conversations.catch_up(conversation)
        rounds, private_texts = self._conversations.stored.page_of_conversation(
            conversation, by.private_owner, limit=limit, after=after, before=before
        )
        self._conversations.withheld.add_for_reader(by, private_texts)
        return rounds

    def receipts(self, conversation: str, *, limit: int, before: int | None = None, by: Actor) -> list[Receipt]:
        """Return what the agent and its subagents were given, newest first."""
        found = self._receipts.readable_in(
            self._resolve(conversation, by), by.private_owner, limit=limit, before=before
        )
        # An item's `why` quotes the words of the prompt that matched, so outside a work it is private text too.
        self._conversations.withheld.add_for_reader(
            by, (item.why for each in found if not each.work for item in each.items)
        )
        return found

    def _resolve(self, ref: str, by: Actor) -> str:
        """Expand a shortened id. Someone else's conversation gives the same error as one that does not exist."""
        require(by, Permission.READ_WORKS)
        owner, matching_ids = by.private_owner, []
        if ref == printable(ref):
            readable_rounds, _ = self._conversations.stored.page_of_conversation(ref, owner, limit=1)
            if readable_rounds:
                return ref
            matching_ids = self._conversations.private_turns.ids_like(owner, ref) if owner else []
            # A conversation may have receipts but no rounds.
            if not matching_ids and self._receipts.readable_in(ref, owner, limit=1):
                return ref
        return resolve_id(
            ref,
            matching_ids,
            Phrase("noun.conversation", "conversation"),
            hint="`memory.talk conversation list` shows yours.",
        )
