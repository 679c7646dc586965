"""Store what a person said as an instruction, or count it as a repetition of one that is already stored.

An instruction is a memory that later agents are told to follow. A work is a task that the whole team can watch, and a
round is one stored message of a conversation.

An instruction arrives in one of two ways. `read_prompt` finds an explicit request in a prompt, such as "Remember
that…", and stores it word for word as a *bare request*. Or an agent calls `remember` with its own sentence and a quote
of the person. If both happen for the same words, the agent's sentence replaces the bare request's content. Only the
drafts that `read_prompt` makes have a fingerprint, which is how the code tells the two ways apart.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.text_comparison import adds_nothing, gist, quotes
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.briefing.receipts import Receipts
from memorytalk.knowledge.briefing.terminal_notices import TerminalNotices
from memorytalk.knowledge.instructions.prompts import TypedPrompt, TypedPrompts, TypedStatement
from memorytalk.knowledge.memories.consent import InstructionConsent
from memorytalk.knowledge.memories.drafts import CONTENT_CHARACTERS, PROJECT_PREFIX, Draft, checked_values
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.memories.tables import memories
from memorytalk.knowledge.recall.kinds.memories import instruction_item

# A plain memory that says the same as a new instruction is looked for among this many of the person's latest.
_MEMORIES_COMPARED = 1000


@dataclass(frozen=True)
class InstructionStore:
    _memories: Memories
    _consent: InstructionConsent
    _prompts: TypedPrompts
    _receipts: Receipts
    _notices: TerminalNotices

    def record(
        self, draft: Draft, statement: TypedStatement, *, shared: bool | None = None, unreviewed: Memory | None = None
    ) -> Memory:
        """Store a draft with the person's words that support it, and return the instruction.

        Unless `shared` is given, the place where the words were typed decides who may read them. `unreviewed` is the
        memory that the draft was stored as before the words were found.
        """
        speaker = Actor(statement.speaker)
        recipient = statement.prompt.to
        draft = replace(
            draft, work=recipient.work, shared=self._is_shared(draft, statement) if shared is None else shared
        )
        draft = replace(draft, **checked_values(draft))
        with self._memories.db.write():
            repeated = [each for each in self._memories.instructions() if self._repeats(draft, statement, each)]
            # Each person has their own copy, so that a teammate who changes their mind does not take it away.
            own_copies = [each for each in repeated if each.owner == speaker.name]
            # A private copy cannot serve for a shared draft. It is merged into the shared instruction below.
            existing = next((each for each in own_copies if each.shared or not draft.shared), None)
            memory = (
                existing
                or unreviewed
                or self._same_plain_memory(draft, speaker)
                or self._memories.add(draft, by=speaker)
            )
            # The person gets a notice, unless they have already said this in the same conversation.
            needs_notice = existing is None or recipient.conversation not in self._sessions(existing)
            changes: dict[str, Any] = {"said_at": instant(), "overtaken_by": None, "claim": None}
            if not existing:
                changes |= {"owner": speaker.name, "quote": statement.words, "round": statement.prompt.round}
                changes |= {name: getattr(draft, name) for name in ("namespace", "work", "shared", "review", "paths")}
                if shared is not None:  # The person has chosen, so they are not offered to share it.
                    changes["answered_offers"] = ["share"]
            elif self._is_bare_request(existing, statement) and not draft.fingerprint:
                # The draft is an agent's sentence for the bare request, and replaces its content.
                changes |= {"content": draft.content, "paths": draft.paths, "review": None}
            # A private instruction that is now said to the team is merged into the shared one.
            merged = [each for each in own_copies if each != memory and not each.shared]
            if unreviewed and existing:
                merged.append(unreviewed)
            all_copies = [memory, *merged, *(each for each in repeated if each.shared)]
            sessions = {recipient.conversation}.union(*map(self._sessions, all_copies))
            self._memories.mark(memory.id, sessions=sorted(sessions), **changes)
            for each in merged:
                self._memories.mark(each.id, replaced_by=memory.id, claim=None)
            memory = self._memories.get(memory.id, by=speaker)
            # The agent has the words in its context: it need not be told them, but must be told if they change.
            self._memories.db.after_commit(partial(self._receipts.said, recipient, [instruction_item(memory)]))
            if needs_notice:
                # The notice appears in the terminal, which teammates can watch in a work. There, a private instruction
                # is shown only by the words that were typed, which the terminal shows already.
                text = statement.words if recipient.work and not memory.shared else draft.content
                self._memories.db.after_commit(partial(self._notices.note_saved, recipient, memory, text))
        return memory

    def read_prompt(self, prompt: TypedPrompt) -> None:
        """Store what a prompt asks to have remembered.

        Each prompt is read twice, from its hook and again as a round, so a fingerprint prevents duplicates.
        """
        for content, statement in self._prompts.requests(prompt):
            recipient = prompt.to
            speaker = Actor(statement.speaker)
            fingerprint = (
                "said:" + hashlib.sha256(f"{recipient.conversation} {gist(statement.words)}".encode()).hexdigest()[:32]
            )
            draft = Draft(
                content=content[:CONTENT_CHARACTERS],
                namespace=recipient.project and PROJECT_PREFIX + recipient.project,
                review="kept",
                fingerprint=fingerprint,
            )
            with self._memories.db.write():
                is_known = any(quotes(statement.words, row.quote) for row in self._said_in(recipient.conversation))
                if not (is_known or self._memories.has_fingerprint(fingerprint, by=speaker)):
                    self.record(draft, statement)

    def read_round(self, round: int) -> None:
        """Read a stored prompt, and make it the source of the instructions that were found before it was stored."""
        if prompt := self._prompts.stored(round):
            self.read_prompt(prompt)
            for row in self._said_in(prompt.to.conversation):
                if row.round is None and row.work == prompt.to.work and quotes(row.quote, prompt.text):
                    self._memories.mark(row.id, round=prompt.round)

    def is_overturned(self, statement: TypedStatement) -> bool:
        """Return whether these words became an instruction that was superseded, and have not been typed again since."""
        ids = [row.id for row in self._said_in(statement.prompt.to.conversation) if row.quote == statement.words]
        instructions = self._memories.by_ids(ids, by=Actor(statement.speaker)).values()
        from_this_prompt = [each for each in instructions if (each.said_at or "") >= statement.prompt.typed_at]
        return bool(from_this_prompt) and all(each.standing == "superseded" for each in from_this_prompt)

    def _is_shared(self, draft: Draft, statement: TypedStatement) -> bool:
        """Return whether an instruction is shared with the team by default.

        It is if it was typed in a work. Otherwise it is shared only if it is for the project in which it was typed, and
        the speaker has turned sharing on for that project.
        """
        recipient = statement.prompt.to
        if recipient.work or not recipient.project or draft.namespace != PROJECT_PREFIX + recipient.project:
            return recipient.work is not None
        return self._consent.is_on(recipient.project, by=Actor(statement.speaker))

    def _repeats(self, draft: Draft, statement: TypedStatement, old: Memory) -> bool:
        """Return whether a draft repeats a stored instruction."""
        is_current = old.is_instruction and not (old.replaced_by or old.card)
        if not is_current or old.namespace not in (None, draft.namespace):
            return False
        # A draft without a fingerprint is an agent's sentence, and here it sums up the request already stored.
        if self._is_bare_request(old, statement) and not draft.fingerprint:
            return True
        # One sentence can hold two instructions, so the same words are a repeat only in another session.
        is_said_again = old.quote == statement.words and statement.prompt.to.conversation not in self._sessions(old)
        return old.paths in ([], list(draft.paths)) and (is_said_again or adds_nothing(draft.content, old.content))

    def _is_bare_request(self, known: Memory, statement: TypedStatement) -> bool:
        """Return whether these same words were stored from a "Remember that…", without an agent's sentence yet."""
        quote = known.quote or ""
        is_verbatim = known.review == "kept" and known.content in quote and _overlap(quote, statement.words)
        return is_verbatim and self._sessions(known) == [statement.prompt.to.conversation]

    def _same_plain_memory(self, draft: Draft, speaker: Actor) -> Memory | None:
        """Return the person's own ordinary memory that says the same, so that it can become the instruction."""
        wanted = Filter(owner=speaker.name, is_note=False, retired=False, is_instruction=False)
        for each in self._memories.page(wanted, limit=_MEMORIES_COMPARED, by=speaker).memories:
            has_same_scope = (each.namespace, bool(each.expires_at)) == (draft.namespace, bool(draft.expires_at))
            may_convert = not (each.card or each.earlier_content) and (each.shared == draft.shared or draft.shared)
            if has_same_scope and may_convert and gist(each.content) == gist(draft.content):
                return each
        return None

    def _sessions(self, memory: Memory) -> list[str]:
        """Return the ids of the conversations in which an instruction was said."""
        return list(self._memories.db.value(sa.select(memories.c.sessions).filter_by(id=memory.id)) or ())

    def _said_in(self, conversation: str) -> list[Any]:
        query = sa.select(*(memories.c[name] for name in ("id", "quote", "round", "work", "sessions")))
        rows = self._memories.db.rows(query.where(memories.c.said_at.is_not(None), memories.c.quote.is_not(None)))
        return [row for row in rows if conversation in (row.sessions or ())]


def _overlap(one: str, other: str) -> bool:
    return quotes(one, other) or quotes(other, one)
