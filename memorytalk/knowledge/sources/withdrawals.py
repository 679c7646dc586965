"""Mute the exchanges in which a dropped or reworded instruction was said, so that recall cannot bring it back.

An exchange is one prompt of a past conversation with its replies, and a round is one stored message.
"""

from dataclasses import dataclass

from memorytalk.base.sql import Database
from memorytalk.base.text_comparison import quotes, sentences
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.recall.matters import Stance
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.conversations import stretches
from memorytalk.knowledge.sources.exchange_ids import exchange_id
from memorytalk.works.trace.tables import rounds

# To find where an instruction was said, this many of the latest prompts are searched, each up to this length.
_MOST_PROMPTS = 2000
_PROMPT_CHARACTERS = 2000


@dataclass(frozen=True)
class Withdrawals:
    _trace: Database
    _choices: Choices

    def mute_exchanges_of(self, memory: Memory, _remaining: str) -> None:
        """Mute the exchanges in which an instruction was said. Any other memory is ignored.

        This is a callback for `Memories.on_withdrawal`, which also passes the text that remains after an edit.
        """
        if not memory.is_instruction:
            return
        ruling = Stance(memory.content)

        def repeats(prompt: str) -> bool:
            return quotes(memory.quote or "", prompt) or any(
                map(ruling.is_on_matter_of, sentences(prompt[:_PROMPT_CHARACTERS]))
            )

        prompts = rounds.select().filter_by(role="human", subagent=None).where(rounds.c.project.is_not(None))
        source_rounds = self._trace.rows(prompts.filter_by(id=int(memory.round))) if memory.round else []
        if memory.times_said > 1 or not source_rounds:  # The memory records only one round, so search for the others.
            candidates = prompts if memory.shared else prompts.filter_by(user=memory.owner)
            if memory.project:  # An instruction that has no project applies in all of them.
                candidates = candidates.filter_by(project=memory.project)
            latest = candidates.order_by(rounds.c.id.desc()).limit(_MOST_PROMPTS)
            source_rounds += [row for row in self._trace.rows(latest) if repeats(row.text)]
        for row in source_rounds:
            for (project, name), (stretch, _) in stretches(self._trace, shared={}, only=row.conversation).items():
                if (project, stretch.work, stretch.user) == (row.project, row.work, row.user):
                    self._choices.mute(project, exchange_id(name, first=row.id, last=row.id), muted=True)
