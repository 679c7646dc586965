"""Find the cards that a new card, memory or proposal may repeat or contradict."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from memorytalk.knowledge.briefing.material import BriefMaterial
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.ranker import Question, Ranker, Retriever
from memorytalk.knowledge.recall.relevance import clearly_relevant

_MOST_CARDS = 3


@dataclass(frozen=True)
class SimilarCards:
    _material: BriefMaterial
    _retriever: Retriever

    def cards_like(self, text: str, projects: Collection[str], *, but: Collection[str]) -> list[str]:
        """Return the paths of the few cards on the same subject as the text, whether or not they agree with it."""
        return self.cards_close_to(self._retriever.question(text), projects, but=but)

    def cards_close_to(self, question: Question, projects: Collection[str], *, but: Collection[str]) -> list[str]:
        """Do the same as `cards_like`, for a caller that has already turned the text into a question."""
        scope = replace(self._material.scope(Audience(projects=projects)), layers=["card"])
        question = replace(question, is_whole_text=True)

        def find(ranker: Ranker) -> list[Match]:
            others = [match for match in ranker.ranked(question, scope, _MOST_CARDS + len(but)) if match.key not in but]
            return clearly_relevant(ranker, question, others[:_MOST_CARDS])

        return [match.key for match in self._retriever.query(find)]
