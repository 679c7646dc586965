"""Store the memory that an agent passes to the `remember` tool, with a quote of what the person said.

If the quote is found in the person's prompts, the memory becomes an instruction, which later agents follow. If it is
not found at once, the memory is stored as unreviewed, and is checked again as transcripts arrive.
"""

import threading
import time
from dataclasses import asdict, dataclass, replace

import sqlalchemy as sa

from memorytalk.agents.tool_calls import ToolCall
from memorytalk.base.actor import Actor
from memorytalk.base.clock import instant
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.masking import mask
from memorytalk.base.permissions import Permission, may
from memorytalk.base.text_comparison import quotes
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.briefing.receipts import Receipts, Recipient
from memorytalk.knowledge.instructions.prompts import TypedPrompts, TypedStatement
from memorytalk.knowledge.instructions.quotes import QUOTE_CHARACTERS, states_instruction
from memorytalk.knowledge.instructions.replacements import Replacements
from memorytalk.knowledge.instructions.store import InstructionStore
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX, Draft, checked_values, masked_values
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.memories.tables import memories as table
from memorytalk.knowledge.recall.kinds.memories import instruction_item

# A quote is looked for again for this long. That is days, because a laptop that is shut right after the call to
# `remember` does not send its transcript until it is next opened.
_OPEN_CLAIM_SECONDS = 3 * 24 * 3600
_TOO_LITTLE = (
    "The quote does not itself state this, so it is unreviewed. If the person did lay it down, call again: "
    "quote the words that do, and write `text` in their language and with their terms."
)
_TOO_LONG = (
    f"The quote is over {QUOTE_CHARACTERS} characters, so it is unreviewed. Quote only the sentence that says it."
)
_NOT_FOUND = (
    "The quote is not in a prompt that the person typed in this session, as far as is known yet, or it has been "
    "overturned since. It is unreviewed unless the transcript shows that those words stand."
)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A claim is an agent's assertion that the person said something, with the other arguments of its call."""

    quote: str
    replaces: str | None = None
    shared: bool | None = None
    # This is true if the call named no project. The project in which the words were typed is then used.
    has_default_project: bool = True
    conversation: str | None = None
    made_at: float = 0


class Claims:
    """This class checks claims, and tracks the open ones, whose quotes have not been found yet."""

    def __init__(
        self,
        memories: Memories,
        prompts: TypedPrompts,
        store: InstructionStore,
        replacements: Replacements,
        receipts: Receipts,
    ) -> None:
        self._memories, self._prompts, self._store = memories, prompts, store
        self._replacements, self._receipts = replacements, receipts
        self._lock = threading.Lock()
        open_claims_query = sa.select(table.c.id, table.c.owner).where(table.c.claim.is_not(None))
        # This maps the id of each memory with an open claim to its owner.
        self._open: dict[str, str] = {row.id: row.owner for row in memories.db.rows(open_claims_query)}

    def store(self, draft: Draft, claim: Claim, *, by: Actor) -> tuple[Memory, list[str]]:
        """Store a memory, and return it with remarks on what became of its quote and of what it replaces."""
        values = checked_values(draft)
        draft = replace(draft, **(masked_values(values) if by.is_agent else values))
        target = claim.replaces
        if target:
            target = self._replacements.target(target, draft.namespace, by=by)
        # An agent cannot publish its user's words.
        shared = None if by.is_agent and claim.shared else claim.shared
        claim = replace(claim, quote=mask(claim.quote).strip(), replaces=target, shared=shared, made_at=time.time())
        objection = self._objection_to(claim.quote, draft, by)
        if claim.quote and not objection:
            claim = replace(claim, conversation=self._prompts.conversation_of(by, _project_in(draft.namespace)))
            if statement := self._statement(claim, by.name):
                return self._confirm(draft, claim, statement)
        old = self._memories.by_ids([target], by=by).get(target) if target else None
        is_instruction = draft.paths or (old and old.is_instruction and not by.is_agent)
        memory = self._memories.add(replace(draft, said_at=instant() if is_instruction else None), by=by)
        # The quote could confirm the memory but was not found, so leave the claim open for `check_open`.
        if claim.quote and not objection:
            objection = _NOT_FOUND
            self._memories.mark(memory.id, claim=asdict(claim))
            self._open[memory.id] = by.name
        remarks = [objection, self._replacements.replace(target, memory) if target else ""]
        return self._memories.get(memory.id, by=Actor(by.name)), list(filter(None, remarks))

    @if_there_is_room()
    def hear_prompt(self, recipient: Recipient, prompt: str, *, is_delegated: bool | None) -> None:
        """Handle a hook that is not about a tool call. Store any request in its prompt, such as "Remember that…"."""
        if typed := self._prompts.hear(recipient, prompt, is_delegated=is_delegated):
            self._store.read_prompt(typed)

    def hear_generated(self, recipient: Recipient, prompt: str) -> None:
        """Record that a program wrote this prompt, so that no quote from it counts as the person's."""
        self._prompts.note_generated(recipient, prompt)

    @if_there_is_room()
    def hear_tool(self, tool: ToolCall, recipient: Recipient) -> None:
        """Check the user's open claims again, if this hook reports a call to `remember`.

        The call itself does not say which conversation it comes from, so `store` had to guess. The hook does say, and
        its conversation replaces the guess.
        """
        if self._open and ("remember" in tool.name or "--quote" in tool.arguments.get("command", "")):
            for memory, claim in self._claims(recipient.user):
                if any(quotes(claim.quote, mask(argument)) for argument in tool.arguments.values()):
                    with_conversation = replace(claim, conversation=recipient.main_conversation)
                    self._memories.mark(memory.id, claim=asdict(with_conversation))
            self.check_open(recipient.user)

    def check_open(self, user: str | None = None) -> None:
        """Look again for the quotes that were not found, since more of their transcripts may have been read."""
        with self._lock:
            for memory, claim in self._claims(user):
                caller = Actor(memory.owner, work=memory.work)
                conversation = claim.conversation or self._prompts.conversation_of(caller, memory.project)
                if statement := self._statement(replace(claim, conversation=conversation), memory.owner):
                    draft = Draft(content=memory.content, namespace=memory.namespace, paths=memory.paths)
                    self._confirm(draft, claim, statement, memory)
                elif time.time() > claim.made_at + _OPEN_CLAIM_SECONDS:
                    self._memories.mark(memory.id, claim=None)

    def _objection_to(self, quote: str, draft: Draft, by: Actor) -> str:
        """Return the reason why a quote cannot make this draft an instruction, or an empty string if it can."""
        if not quote:
            return ""
        if not may(by, Permission.READ_WORKS):
            return "A tool's key reaches no conversation, so the quote cannot be checked, and it is unreviewed."
        if len(quote) > QUOTE_CHARACTERS:
            return _TOO_LONG
        return "" if states_instruction(quote, draft.content) else _TOO_LITTLE

    def _statement(self, claim: Claim, user: str) -> TypedStatement | None:
        """Return the person's words that confirm a claim, unless they are not found or have since been overturned."""
        statement = self._prompts.find(claim.quote, claim.conversation, user) if claim.conversation else None
        return None if statement is None or self._store.is_overturned(statement) else statement

    def _confirm(
        self, draft: Draft, claim: Claim, statement: TypedStatement, unreviewed: Memory | None = None
    ) -> tuple[Memory, list[str]]:
        """Store a confirmed claim as an instruction, and apply its `replaces`. Return it with remarks for the agent."""
        recipient = statement.prompt.to
        if claim.has_default_project and recipient.project:
            draft = replace(draft, namespace=PROJECT_PREFIX + recipient.project)
        memory = self._store.record(replace(draft, review=None), statement, shared=claim.shared, unreviewed=unreviewed)
        if not claim.replaces:
            return memory, []
        remark = self._replacements.replace(claim.replaces, memory)
        old_and_new = self._memories.by_ids([claim.replaces, memory.id], by=Actor(memory.owner))
        # Record that this agent knows both instructions as they are now, so that it is not told of its own change.
        self._receipts.said(recipient, [instruction_item(each) for each in old_and_new.values() if each.is_instruction])
        return old_and_new[memory.id], list(filter(None, [remark]))

    def _claims(self, user: str | None) -> list[tuple[Memory, Claim]]:
        open_claims = []
        for id, owner in list(self._open.items()):
            if user in (None, owner):
                claim = self._memories.db.value(sa.select(table.c.claim).filter_by(id=id))
                if claim and (memory := self._memories.by_ids([id], by=Actor(owner)).get(id)):
                    open_claims.append((memory, Claim(**claim)))
                else:
                    self._open.pop(id, None)
        return open_claims


def _project_in(namespace: str | None) -> str | None:
    return namespace and namespace.removeprefix(PROJECT_PREFIX)
