"""Delete a memory and, on request, blank the round that it came from and the text that repeats it.

A round is one entry of a conversation, and a work is one task. For each work and conversation, `withheld` lists the
texts that must be masked in its rounds.
"""

from dataclasses import dataclass
from functools import partial

from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.memories import Erased, Memory
from memorytalk.errors import Forbidden, Invalid
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.memories.store import Memories, texts_of
from memorytalk.knowledge.sources.learner import Learner
from memorytalk.works.inbox import Inbox
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.trace.rounds import is_visible_to
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works


@dataclass(frozen=True)
class MemoryDeletion:
    _memories: Memories
    _conversations: Conversations
    _trace: Trace
    _inbox: Inbox
    _index: Index
    _learner: Learner
    _works: Works

    def forget(self, ref: str, *, with_round: bool = False, by: Actor) -> Erased:
        memory = self._memories.get(ref, by=by)
        if with_round:
            # Do this first, so that after a crash the memory still exists and the command can be repeated.
            self._blank_round(memory, by)
        self._memories.delete(memory.id, by=by)
        return Erased(id=memory.id, card=memory.card)

    def _blank_round(self, memory: Memory, by: Actor) -> None:
        rounds = self._conversations.stored
        withheld = self._trace.withheld
        if not memory.round or (row := rounds.find(memory.round)) is None:
            raise Invalid(
                Phrase("memory.no_round", "Memory {} came from no round.", memory.id),
                hint="Delete it without --with-round.",
            )
        require(by, Permission.BLANK_ROUND)
        if not is_visible_to(row, by):
            raise Forbidden(
                Phrase("memory.round_not_yours", "Only {} may blank that round.", row.user),
                hint="Delete the memory without --with-round.",
            )
        # The agent still knows the words and may say them again, so have them masked in later rounds too.
        work_or_conversation = row.work or row.conversation
        withheld.add(work_or_conversation, texts_of(memory))
        rounds.blank(row, others=partial(withheld.without, work_or_conversation))
        if row.work:
            self._works.reword_answer(row.work, partial(withheld.without, work_or_conversation))
            self._inbox.reword(row.work, partial(withheld.without, work_or_conversation))
        self._index.discard()  # The search index does not notice a changed round, so it must be rebuilt.
        self._learner.start_again()
        self._memories.erase_quotes_of(memory.round)
