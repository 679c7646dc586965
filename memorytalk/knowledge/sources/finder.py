"""Find and rank a project's sources for one prompt, and pick the part of each that could be quoted.

The sources are decision records (such as ADRs), other documents, commits and past conversations. In a conversation, an
exchange is one prompt with its replies, and is identified by the id of its first round (stored message).
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from memorytalk.base.outline import Outline, outline_of
from memorytalk.base.sources.documents import without_language
from memorytalk.base.terms import is_mostly_unspaced, topic_terms
from memorytalk.base.text import shorten
from memorytalk.knowledge.recall.excerpts import Excerpt
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.ranker import Question, Ranker
from memorytalk.knowledge.recall.relevance import Rarities
from memorytalk.knowledge.recall.scope import COMMITS, CONVERSATIONS, DOCUMENTS, RECORDS, Scope
from memorytalk.knowledge.recall.stems import stem
from memorytalk.knowledge.recall.subjects import subject_of
from memorytalk.knowledge.sources import exchanges, quotations
from memorytalk.knowledge.sources.graph import RecordGraph
from memorytalk.knowledge.sources.store import NO_PROJECT, sizes, stored_exchanges, stored_outline

_RECALLED_LAYERS = (RECORDS, DOCUMENTS, COMMITS, CONVERSATIONS)
# This many of the best matches are fetched from each layer.
_CANDIDATES = {RECORDS: 30, DOCUMENTS: 6, COMMITS: 30, CONVERSATIONS: 4}
# Matching commits add at most this much to a record's score.
_COMMIT_BOOST = 0.2
# The score of a superseded record is multiplied by this.
_SUPERSEDED_FACTOR = 0.85
# Besides the words of the prompt's subject, this many of its first terms are weighed.
_MOST_TOPIC_TERMS = 24


@dataclass(frozen=True)
class Found:
    """A found source has its match in the index, its row from `RecordGraph`, and its score."""

    match: Match
    row: Any
    score: float


class SourceFinder:
    """A source finder ranks sources for one prompt, and caches its results.

    `admits` takes a source's row, and returns whether the source may be given to the reader. `silenced` identifies the
    exchanges that must not be given, because they are muted or out of date.
    """

    def __init__(
        self, ranker: Ranker, question: Question, scope: Scope, admits: Callable[[Any], bool], silenced: Set[int]
    ) -> None:
        self._silenced = silenced
        self._ranker, self.question, self._scope, self._admits = ranker, question, scope, admits
        self.graph = RecordGraph(ranker.db)
        self.subject = subject_of(question.text)
        self._ranked: dict[str, list[Found]] = {}
        self._best: dict[str, list[Found]] = {}
        self._excerpts: dict[int, Excerpt] = {}
        self._passages: dict[int, Excerpt] = {}
        self._matters: dict[int, list[exchanges.PromptAndReplies]] = {}

    def best(self, layer: str) -> list[Found]:
        """Return the admitted sources of one layer, best first, without translations and identical copies."""
        if layer not in self._best:
            self._best[layer] = self._distinct(layer)
        return list(self._best[layer])

    def _distinct(self, layer: str) -> list[Found]:
        by_name: dict[str, Found] = {}
        for found in self._records if layer == RECORDS else self._matches(layer):
            is_copy = layer != CONVERSATIONS and any(found.match.rev == each.match.rev for each in by_name.values())
            if self._admits(found.row) and not is_copy:
                # Of a document and its translations, prefer the version in the prompt's script.
                name = without_language(found.row["key"])
                first = by_name.setdefault(name, found)
                if first is not found and self.is_in_another_script(first) and not self.is_in_another_script(found):
                    by_name[name] = found
        if layer == CONVERSATIONS and self._silenced:
            return list(filter(None, map(self._without_silenced, by_name.values())))
        return list(by_name.values())

    def among(self, documents: Collection[int]) -> list[Found]:
        """Return those of the documents that are admitted, each with its score for the prompt."""
        scores = {found.match.id: found.score for layer in (RECORDS, COMMITS) for found in self.best(layer)}
        matches = (match for match in self._ranker.among(documents, self._scope) if match.layer in _RECALLED_LAYERS)
        found = (Found(match, self.graph.row(match.id), scores.get(match.id, 0)) for match in matches)
        return [each for each in found if self._admits(each.row)]

    @cached_property
    def rarities(self) -> Rarities:
        terms = list(dict.fromkeys([*self.subject, *topic_terms(self.question.text)[:_MOST_TOPIC_TERMS]]))
        by_layer = [self._frequencies(terms, layer) for layer in _RECALLED_LAYERS if self._size(layer)]
        frequencies = {term: sum(counts[at] for counts in by_layer) for at, term in enumerate(terms)}
        return Rarities(frequencies, sum(map(self._size, _RECALLED_LAYERS)), subject=self.subject)

    @cached_property
    def votes(self) -> Mapping[int, float]:
        """Return for each record how well the commits that cite or changed it match the prompt."""
        return self.graph.votes((found.row, found.score**2) for found in self._matches(COMMITS))

    def best_passage(self, found: Found) -> Excerpt:
        if found.match.id not in self._passages:
            self._passages[found.match.id] = quotations.passage_in(self.outline(found), self.rarities.of_stems)
        return self._passages[found.match.id]

    def meaning(self, found: Found) -> float | None:
        """Return the cosine of a source and the prompt, or None if it is unknown or unfit for a fixed threshold."""
        return found.match.meaning if self.question.has_absolute_cosines and found.match.meaning else None

    def is_in_another_script(self, found: Found) -> bool:
        return found.match.unspaced != is_mostly_unspaced(self.question.text)

    def is_only_in_another_script(self, found: Found) -> bool:
        """Return whether a source is in another script than the prompt, and so can match only by its cosine.

        This is false for a translation, because the original document can match instead.
        """
        return self.is_in_another_script(found) and without_language(found.row["key"]) == found.row["key"]

    def excerpt(self, found: Found) -> Excerpt:
        """Return the text to quote: a decision record's decision, or the best-matching part of any other source."""
        if found.match.id not in self._excerpts:
            self._excerpts[found.match.id] = self._excerpt(found)
        return self._excerpts[found.match.id]

    def _excerpt(self, found: Found) -> Excerpt:
        stem_weights = self.rarities.of_stems
        if found.match.layer == CONVERSATIONS:
            return Excerpt(text=exchanges.quotation(self.matter(found), stem_weights))
        if found.match.layer == COMMITS:
            return quotations.reason_in(self.text(found), stem_weights)
        if found.match.layer != RECORDS:
            return self.best_passage(found)
        decision = quotations.decision_for(self.outline(found), found.match.title, stem_weights)
        return decision if decision.text else self.best_passage(found)

    def text(self, found: Found) -> str:
        return self._ranker.text(found.match)

    def outline(self, found: Found) -> Outline:
        return stored_outline(self._ranker.db, found.row["id"]) or outline_of(self.text(found))

    def matter(self, conversation: Found) -> list[exchanges.PromptAndReplies]:
        """Return the run of exchanges in a conversation that best matches the prompt, skipping silenced ones."""
        if conversation.match.id not in self._matters:
            unsilenced = [each for each in self._exchanges(conversation) if each.round not in self._silenced]
            self._matters[conversation.match.id] = (
                exchanges.matter_in(unsilenced, self.rarities.of_stems) if unsilenced else []
            )
        return self._matters[conversation.match.id]

    def core(self, conversation: Found) -> list[exchanges.PromptAndReplies]:
        """Return the leading exchanges of `matter` that are surely about one subject."""
        return exchanges.core_of(self.matter(conversation), set(map(stem, self.subject)))

    def _exchanges(self, conversation: Found) -> list[exchanges.PromptAndReplies]:
        return stored_exchanges(self._ranker.db, conversation.row["id"], self.text(conversation))

    def _without_silenced(self, conversation: Found) -> Found | None:
        """Return a conversation if it still matches without its silenced exchanges.

        Its title is replaced too, since that may come from a silenced prompt.
        """
        if self._silenced.isdisjoint(each.round for each in self._exchanges(conversation)):
            return conversation
        matter = self.matter(conversation)
        if not self.rarities.subject_in(" ".join(each.text for each in matter)):
            return None
        return replace(conversation, match=replace(conversation.match, title=shorten(matter[0].asked, 120)))

    @cached_property
    def _records(self) -> list[Found]:
        """Rank the decision records, and boost those that the best-matching commits cite or changed."""
        if not (records := self._matches(RECORDS)):
            return []
        votes = self.votes
        top_vote = max(votes.values(), default=0) or 1
        boosted = [
            replace(found, score=(found.score + _COMMIT_BOOST * votes[found.match.id] / top_vote) * _weight_of(found))
            for found in records
        ]
        return sorted(boosted, key=lambda found: -found.score)

    def _matches(self, layer: str) -> list[Found]:
        if layer not in self._ranked:
            may_match = self.subject and self._size(layer)
            matches = self._ranker.ranked(self.question, self._within(layer), _CANDIDATES[layer]) if may_match else []
            self._ranked[layer] = [Found(match, self.graph.row(match.id), match.score) for match in matches]
        return self._ranked[layer]

    def _within(self, layer: str) -> Scope:
        return replace(self._scope, layers=[layer])

    def _size(self, layer: str) -> int:
        return self._sizes[layer] if layer in self._scope.layers else 0

    @cached_property
    def _sizes(self) -> Counter[str]:
        projects = [*self._scope.projects, NO_PROJECT] if self._scope.projects else []
        return sizes(self._ranker.db, projects)

    def _frequencies(self, terms: Sequence[str], layer: str) -> list[int]:
        # Commits have a full-text table of their own, and a scope filters them only by project. So the scope covers
        # that whole table if its projects have all the commits.
        is_whole_table = layer == COMMITS and self._size(layer) == self._ranker.tally(Scope([layer]))
        return self._ranker.frequencies_in(self._within(layer), terms, is_whole_table=is_whole_table)


def _weight_of(record: Found) -> float:
    return _SUPERSEDED_FACTOR if record.match.status == "superseded" else 1
