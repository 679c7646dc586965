"""Find what a new memory may repeat or contradict, so that its writer can merge or replace it."""

from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.text_comparison import gist
from memorytalk.base.values.memories import Memory, Similar
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.briefing.similar_cards import SimilarCards
from memorytalk.knowledge.instructions.quotes import subject_stems
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.kinds.metas import gist_of
from memorytalk.knowledge.recall.ranker import Retriever

_MOST_INSTRUCTIONS = 3
# Two texts are alike in wording if more than this share of all their words occurs in both.
_LARGE_OVERLAP = 0.4


@dataclass(frozen=True)
class SimilarKnowledge:
    _memories: Memories
    _instructions: Instructions
    _retriever: Retriever
    _similar_cards: SimilarCards
    _metas: Metas

    def to(self, new: Memory, *, by: Actor) -> list[Similar]:
        """Return the instructions and cards that are similar to a new memory.

        An agent judges the list, so one shared word of the subject is enough to include an instruction.
        """
        projects = [new.project] if new.project else []
        audience = Audience(user=by.private_owner, projects=projects)
        in_force = [each for each in self._instructions.in_force(audience) if each.id not in (new.id, new.challenges)]
        question = self._retriever.question(new.content)
        relevant_ids = self._instructions.matching(question, audience, in_force)
        new_words = set(gist(new.content))
        subject = _subject(new)

        def likeness(old: Memory) -> float:
            old_words = set(gist(old.content))
            overlap = len(new_words & old_words) / max(len(new_words | old_words), 1)
            # Each shared word of the subject is a point, and so is a clear search match. The overlap of all the words
            # adds a fraction, if it is large.
            points = len(subject & _subject(old)) + (old.id in relevant_ids)
            return points + (overlap if overlap > _LARGE_OVERLAP else 0)

        scores = {each.id: score for each in in_force if (score := likeness(each))}
        ids = sorted(scores, key=lambda id: -scores[id])[:_MOST_INSTRUCTIONS]
        memories_by_id = self._memories.by_ids(ids, by=by)
        cards = self._similar_cards.cards_close_to(question, projects, but=[new.challenges or ""])
        return [
            *(
                Similar(kind="instruction", id=id, text=memories_by_id[id].content)
                for id in ids
                if id in memories_by_id
            ),
            *(Similar(kind="card", id=path, text=gist_of(self._metas, path)) for path in cards),
        ]


def _subject(memory: Memory) -> set[str]:
    return subject_stems(memory.content) | subject_stems(memory.quote or "")
