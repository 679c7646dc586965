"""Find the exchanges of past conversations that were chosen for an agent, but must no longer be given.

An exchange is one prompt with its replies, and is identified by the id of its first round (stored message). It is
silenced when a person has muted it, when it became an instruction, or when a newer card or instruction is on the same
matter.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from memorytalk.base.text_comparison import sentences
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.precedence import Cards
from memorytalk.knowledge.recall.matters import Stance
from memorytalk.knowledge.recall.ranker import Retriever
from memorytalk.knowledge.recall.scope import Scope
from memorytalk.knowledge.sources.exchange_ids import parse_exchange_id
from memorytalk.knowledge.sources.exchanges import PromptAndReplies
from memorytalk.works.projects import Projects

_MOST_CARDS = 12


@dataclass(frozen=True)
class Matter:
    """A matter is the run of exchanges on one subject that is about to be given to an agent."""

    project: str
    name: str
    exchanges: list[PromptAndReplies]
    # These are the leading exchanges that are surely about one subject.
    core: list[PromptAndReplies]
    quotation: str

    def touched_by(self, ruling: Stance) -> list[PromptAndReplies]:
        """Return the exchanges that are on the same matter as a card or an instruction.

        The core is compared as a whole, and each later exchange by itself. Of the agent's replies, only the sentences
        in `quotation` are compared.
        """

        def words(exchange: PromptAndReplies) -> str:
            quoted = (each for reply in exchange.replies for each in sentences(reply) if each in self.quotation)
            return "\n".join([exchange.asked, *quoted])

        parts = [self.core, *([each] for each in self.exchanges[len(self.core) :])]
        touched = (part for part in parts if ruling.is_on_matter_of("\n".join(map(words, part)), is_talk=True))
        return [each for part in touched for each in part]

    def with_lead_up(self, rounds: Collection[int]) -> set[int]:
        """Return these rounds, and those of the core's exchanges before them.

        If only a person's correction were silenced, the agent's wrong guess before it would look like the conclusion.
        """
        end = max((at + 1 for at, each in enumerate(self.core) if each.round in rounds), default=0)
        return {each.round for at, each in enumerate(self.exchanges) if at < end or each.round in rounds}


@dataclass(frozen=True)
class Silencer:
    """The silencer checks chosen exchanges against mutes, instructions and cards."""

    _retriever: Retriever
    _cards: Cards
    _memories: Memories
    _projects: Projects

    def rounds_in(self, matters: Sequence[Matter], muted: Collection[str], reader: str | None) -> set[int]:
        """Return the rounds of the exchanges that must be silenced."""
        instructions = self._memories.instructions() if matters else []
        silenced = set[int]()
        for matter in matters:
            in_project = [each for each in instructions if each.project in (None, matter.project)]
            visible_instructions = [each for each in in_project if each.shared or each.owner == reader]
            # An exchange that became an instruction is silenced if the reader can see that instruction, or if the
            # instruction is no longer in force.
            instruction_rounds = {
                each.round for each in (*visible_instructions, *(each for each in instructions if not each.is_in_force))
            }
            silenced |= matter.with_lead_up(
                {
                    *_muted(matter, muted),
                    *(each.round for each in matter.exchanges if str(each.round) in instruction_rounds),
                    *_older_than_instructions(matter, visible_instructions),
                    *self._older_than_cards(matter),
                }
            )
        return silenced

    def _older_than_cards(self, matter: Matter) -> Iterator[int]:
        """Yield the rounds of the exchanges whose matter a card has settled since."""
        projects = [matter.project]
        hidden = self._projects.folders_hidden_from(projects)
        scope = Scope(["card"], status="", projects=projects, hidden_folders=hidden, with_unfit=False)
        for match in self._retriever.query(lambda ranker: ranker.by_words(matter.quotation, scope, _MOST_CARDS)):
            card = self._cards.read(match.key)
            if card and (touched := matter.touched_by(card.ruling)) and (settled := self._cards.settled(card.path)):
                _, settled_at = settled
                yield from _until(settled_at, touched)


def _muted(matter: Matter, muted: Collection[str]) -> Iterator[int]:
    for exchange in filter(None, map(parse_exchange_id, muted)):
        if matter.name.startswith(f"conversation {exchange.conversation} "):
            yield from (each.round for each in matter.exchanges if each.round in exchange.rounds)


def _older_than_instructions(matter: Matter, instructions: Sequence[Memory]) -> Iterator[int]:
    """Yield the rounds of the exchanges whose matter an instruction has covered since."""
    for instruction in instructions:
        said_at = instruction.said_at or ""
        # An instruction that is older than every exchange overrides none, so skip the comparison of their words.
        if not _until(said_at, matter.exchanges):
            continue
        for text in filter(None, (instruction.content, instruction.quote)):
            yield from _until(said_at, matter.touched_by(Stance(text)))


def _until(moment: str, exchanges: Sequence[PromptAndReplies]) -> list[int]:
    """Return the rounds of the exchanges that began at or before a moment."""
    # The first 19 characters of a timestamp are its date and its time to the second.
    return [each.round for each in exchanges if each.time[:19] <= moment[:19]]
