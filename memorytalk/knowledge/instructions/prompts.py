"""Find what a person really typed in a conversation, in the prompts that hooks reported and in its transcript.

A hook is a command that the agent runs at each prompt. The transcript is stored as rounds, one for each message. A work
is a task that agents run on, and a worklet is an agent or a shell in a work.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from memorytalk.agents import known_agents
from memorytalk.agents.reading.values import storable
from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.prompts import is_from_a_person, requests_in, with_pastes_quoted
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.instructions.quotes import QUOTE_CHARACTERS, quotations_of
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.senders import Senders
from memorytalk.works.trace.tables import IS_SPOKEN, conversations, rounds

_MOST_SESSIONS = 500
# This many of a conversation's latest prompts are retained in memory.
_PROMPTS_IN_MEMORY = 4
# A quote is looked for in this many of a conversation's stored prompts.
_STORED_PROMPTS = 300
# A tool call's conversation is looked for among this many of the latest rounds.
_RECENT_ROUNDS = 5000
_PROMPTS = (
    sa.select(rounds, conversations.c.agent)
    .join_from(rounds, conversations, conversations.c.id == rounds.c.conversation)
    .where(rounds.c.role == "human", IS_SPOKEN)
    .order_by(rounds.c.id.desc())
)


@dataclass(frozen=True)
class TypedPrompt:
    # This is the agent that received the prompt, with its work and project at that time.
    to: Recipient
    text: str
    typed_at: str
    # This is None until the transcript has been read.
    round: str | None = None


@dataclass(frozen=True)
class TypedStatement:
    """A statement is the words that a person typed, with the prompt that they are in."""

    speaker: str
    words: str
    prompt: TypedPrompt


@dataclass
class _Session:
    """A session is what the hooks have lately reported about one conversation."""

    recipient: Recipient
    prompts: deque[TypedPrompt] = field(default_factory=lambda: deque(maxlen=_PROMPTS_IN_MEMORY))
    # Another agent started this session, as with `claude -p`, and so wrote its prompts.
    is_delegated: bool = False


class TypedPrompts:
    """This class searches typed prompts.

    A tool call can come before the transcript is read or sent, so each conversation's last few prompts are also held in
    memory.
    """

    def __init__(self, conversations: Conversations, senders: Senders) -> None:
        self._conversations, self._senders = conversations, senders
        self._sessions: OrderedDict[tuple[str, str], _Session] = OrderedDict()
        self._lock = threading.Lock()

    def hear(self, recipient: Recipient, prompt: str, *, is_delegated: bool | None) -> TypedPrompt | None:
        """Record the event that a hook has reported, and return its prompt if a person may have typed it.

        `is_delegated` says whether another agent started the session, and is None if the hook does not tell.
        """
        key = recipient.user, recipient.conversation
        with self._lock:
            session = self._sessions.setdefault(key, _Session(recipient))
            self._sessions.move_to_end(key)
            if len(self._sessions) > _MOST_SESSIONS:
                self._sessions.popitem(last=False)
        session.recipient = recipient
        if is_delegated is not None:
            session.is_delegated = is_delegated
        if not (prompt and is_from_a_person(prompt)):
            return None
        if session.is_delegated:
            self.note_generated(recipient, prompt)
            return None
        # Some agents' hooks report an expanded slash command as if it were typed, so only their transcript is trusted.
        if (agent := known_agents().get(recipient.agent)) and not agent.reports_typed_prompts:
            return None
        typed = TypedPrompt(recipient, with_pastes_quoted(prompt), instant())
        session.prompts.appendleft(typed)
        return typed

    def note_generated(self, recipient: Recipient, prompt: str) -> None:
        """Record that a program or another agent wrote this prompt."""
        self._senders.note(recipient.main_conversation, prompt, by=Actor(recipient.user, through_agent=True))

    def conversation_of(self, by: Actor, project: str | None) -> str | None:
        """Return the conversation that a tool call most likely comes from.

        That is the caller's latest conversation in the same work and worklet or, outside a work, in the same project.
        """
        wanted_fields = {"user": by.name, "work": by.work}
        if by.worklet:
            wanted_fields["worklet"] = by.worklet
        if project and not by.work:
            wanted_fields["project"] = project
        with self._lock:
            recipients = [session.recipient for session in reversed(self._sessions.values())]
        # Prefer a session that a hook has reported. After a restart there may be none, so try the stored prompts next.
        for recipient in recipients:
            if all(getattr(recipient, name) == value for name, value in wanted_fields.items()):
                return recipient.conversation
        is_recent = rounds.c.id > sa.select(sa.func.max(rounds.c.id)).correlate(None).scalar_subquery() - _RECENT_ROUNDS
        row = self._conversations.db.row(
            _PROMPTS.where(is_recent, *(rounds.c[k] == v for k, v in wanted_fields.items())).limit(1)
        )
        return str(row.conversation) if row else None

    def find(self, quote: str, conversation: str, user: str) -> TypedStatement | None:
        """Return the latest statement in this user's conversation that holds the quote and that a person typed."""
        for prompt in self._prompts_of(conversation, user):
            for quotation in quotations_of(quote, prompt.text):
                speaker = self._author(prompt, prompt.text, quotation.span)
                if speaker and len(quotation.text) <= QUOTE_CHARACTERS:
                    return TypedStatement(speaker, quotation.text, prompt)
        return None

    def requests(self, prompt: TypedPrompt) -> Iterator[tuple[str, TypedStatement]]:
        """Yield each explicit request in a prompt, such as "Remember that…", as its content and the person's words."""
        # Masking secrets is slow, so first check that there is a request at all.
        text = storable(prompt.text) if requests_in(prompt.text) else ""
        for content, words in requests_in(text):
            start = text.index(words)
            if speaker := self._author(prompt, text, (start, start + len(words))):
                yield content, TypedStatement(speaker, words, prompt)

    def stored(self, round: int) -> TypedPrompt | None:
        """Return the prompt that is stored as this round, if a person typed it."""
        row = self._conversations.db.row(_PROMPTS.where(rounds.c.id == round))
        return _prompt_in(row) if row and is_from_a_person(row.text) else None

    def _prompts_of(self, conversation: str, user: str) -> Iterator[TypedPrompt]:
        if session := self._sessions.get((user, conversation)):
            yield from (replace(prompt, text=storable(prompt.text)) for prompt in list(session.prompts))
        self._conversations.catch_up(conversation)
        query = _PROMPTS.where(rounds.c.conversation == conversation, rounds.c.user == user).limit(_STORED_PROMPTS)
        yield from (_prompt_in(row) for row in self._conversations.db.rows(query) if is_from_a_person(row.text))

    def _author(self, prompt: TypedPrompt, text: str, span: tuple[int, int]) -> str | None:
        """Return the person who wrote this part of a prompt, or None if no person did."""
        places = [place for place in (prompt.to.work, prompt.to.conversation) if place]
        return self._senders.author(text, span, places=places, user=prompt.to.user)


def _prompt_in(row: Any) -> TypedPrompt:
    recipient_fields = {
        name: getattr(row, name) for name in ("agent", "conversation", "user", "work", "worklet", "project")
    }
    typed_at = instant(datetime.fromtimestamp(row.time_ns / 1e9, UTC))
    return TypedPrompt(Recipient(**recipient_fields), row.text, typed_at, str(row.id))
