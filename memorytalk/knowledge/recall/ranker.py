"""Rank documents by combining keyword matching (BM25) with semantic similarity (the cosine of embeddings)."""

import operator
import sqlite3
from array import array
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeVar

from memorytalk.base.clock import instant
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.values.recall import Mode
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.recall.documents import Documents
from memorytalk.knowledge.recall.embedding import Embedder
from memorytalk.knowledge.recall.finder import Finder, Match
from memorytalk.knowledge.recall.scope import MEMORIES, MEMORY_PLACES, NOTES, WITHOUT_VECTORS, Scope
from memorytalk.knowledge.recall.vectors import Vectors

if TYPE_CHECKING:
    from memorytalk.knowledge.recall.matrix import Similarities

T = TypeVar("T")

# At least this many candidates are fetched when similarity or decay may change the keyword order.
_POOL = 100
# Fetch this many of the nearest chunks for each document that is wanted, since a document may have several chunks, and
# some documents are outside the scope.
_CHUNKS_PER_CANDIDATE = 3
# This is the weight of the keyword score in a combined score. The semantic score has the rest.
_WORDS_SHARE = 0.5
# A text in another script than the query's, such as Chinese for an English query, shares no words with the query. So
# its keyword score is raised to this fraction of its semantic score.
_ACROSS_SCRIPTS = 0.7
# Even for an unrelated query, some document is the nearest. So a document that is not a keyword match needs at least
# this cosine.
_LEAST_MEANING = 0.2
_FADE_HALF_LIFE_DAYS = 60
# A memory's score never decays below this fraction.
_LEAST_FRESHNESS = 0.6
# A model's cosines can be compared with fixed thresholds if it gives two unrelated texts less than this.
_MOST_UNRELATED_COSINE = 0.3


@dataclass(frozen=True)
class Question:
    """A question is a query or a prompt, prepared for ranking. It has a vector if the model could embed it."""

    text: str
    mode: Mode
    vector: bytes | None
    # This is true if the model gives unrelated texts a low cosine, so that a cosine can be compared with a fixed
    # threshold.
    has_absolute_cosines: bool
    # This is true if a person typed the text, and so may not have finished its last word.
    is_typed: bool = False
    # This is true if the text is a whole card or memory, and documents that resemble it are wanted.
    is_whole_text: bool = False
    embed: Callable[[str], bytes | None] = field(default=lambda _text: None, compare=False)

    def cosine_with(self, text: str) -> float | None:
        """Return the cosine with a short text that is not indexed, or None if no absolute cosine is available."""
        other = self.embed(text) if self.vector and self.has_absolute_cosines else None
        return _cosine(self.vector, other) if self.vector and other else None


class Ranker(Finder):
    """A ranker adds semantic similarity, and the decay of old memories, to a finder's keyword ranking."""

    def __init__(self, db: sqlite3.Connection, vectors: Vectors) -> None:
        super().__init__(db)
        self._vectors = vectors
        self._similarities_by_vector: dict[bytes, Similarities] = {}

    def ranked(self, question: Question, scope: Scope, limit: int) -> list[Match]:
        # Fetch more than `limit` if similarity or decay may still change the order.
        decaying_scope = replace(scope, layers=[layer for layer in scope.layers if layer in (MEMORIES, NOTES)])
        vector = None if set(scope.layers) <= set(WITHOUT_VECTORS) else question.vector
        pool_size = max(limit, _POOL) if vector is not None or self.tally(decaying_scope) else limit
        matches = self._keyword_matches(question, scope, pool_size)
        for match in matches:
            # Scale the scores so that the best keyword match has 1.
            match.score = match.words / matches[0].words
        if vector is not None:
            matches = self._with_meaning(matches, question, vector, scope, pool_size)
        for match in matches:
            match.freshness = _freshness(match.warm_at)
            match.score *= match.freshness
        return sorted(matches, key=lambda match: -match.score)[:limit]

    def _keyword_matches(self, question: Question, scope: Scope, limit: int) -> list[Match]:
        if question.mode == "semantic":
            return []
        if question.is_whole_text:
            return self.like(question.text, scope, limit)
        return self.by_words(question.text, scope, limit, is_typed=question.is_typed)

    def _with_meaning(
        self, matches: list[Match], question: Question, vector: bytes, scope: Scope, pool_size: int
    ) -> list[Match]:
        """Add the semantically nearest documents to the keyword matches, and give each a combined score."""
        if vector not in self._similarities_by_vector:
            self._similarities_by_vector[vector] = self._vectors.compare(self.db, vector)
        similarities = self._similarities_by_vector[vector]
        nearest = self._nearest(similarities, scope, pool_size)
        cosines = similarities.best(len(similarities), among=[match.id for match in matches])
        for match in matches:
            match.meaning = cosines.get(match.id, 0.0)
        keyword_ids = {match.id for match in matches}
        matches = matches + [
            match for match in nearest if match.id not in keyword_ids and match.meaning >= _LEAST_MEANING
        ]
        # Scale cosines so that the nearest is 1. The scale starts at zero or, if a model's cosines are all high, at the
        # lowest in the pool.
        high = max((match.meaning for match in matches), default=0.0)
        low = nearest[-1].meaning if nearest and not question.has_absolute_cosines else 0.0
        is_query_unspaced = is_mostly_unspaced(question.text)
        for match in matches:
            meaning_score = max(match.meaning - low, 0.0) / (high - low) if high > low else 0.0
            words_score = (
                match.score
                if match.unspaced == is_query_unspaced
                else max(match.score, meaning_score * _ACROSS_SCRIPTS)
            )
            match.score = (
                match.meaning
                if question.mode == "semantic"
                else _WORDS_SHARE * words_score + (1 - _WORDS_SHARE) * meaning_score
            )
        return matches

    def _nearest(self, similarities: "Similarities", scope: Scope, pool_size: int) -> list[Match]:
        """Return the `pool_size` documents in the scope that are semantically nearest to the query."""
        cosines = similarities.best(_CHUNKS_PER_CANDIDATE * pool_size)
        found = self.among(cosines, scope)
        if len(found) < pool_size and len(similarities) > _CHUNKS_PER_CANDIDATE * pool_size:
            # Too few of the nearest chunks were in the scope, so search again within the scope alone.
            cosines = similarities.best(_CHUNKS_PER_CANDIDATE * pool_size, among=self.ids_in(scope))
            found = self.among(cosines, scope)
        for match in found:
            match.meaning = cosines[match.id]
        return sorted(found, key=lambda match: -match.meaning)[:pool_size]


class Retriever:
    """The retriever is the entry point to the main index: it prepares questions, and runs jobs with a `Ranker`."""

    def __init__(self, documents: Documents, vectors: Vectors, embedder: Embedder, memories: Memories) -> None:
        self.documents, self._vectors, self._embedder, self._memories = documents, vectors, embedder, memories
        self._unrelated_cosine: float | None = None
        self._last_embedded: tuple[str, bytes | None] = "", None

    def question(self, text: str, mode: Mode | None = None) -> Question:
        """Prepare a text for ranking. The mode falls back to keywords whenever the model cannot answer at once."""
        has_words = any(character.isalnum() for character in text)
        vector = self._vector_of(text) if mode != "keyword" and has_words else None
        if vector is None:
            return Question(text, "keyword", vector=None, has_absolute_cosines=False)
        return Question(text, mode or "hybrid", vector, self._has_absolute_cosines(), embed=self._embedder.query)

    def query(self, job: Callable[[Ranker], T], *, with_rounds: bool = False) -> T:
        return self.documents.query(lambda db: job(Ranker(db, self._vectors)), with_rounds=with_rounds)

    def recalled(self, memories: Collection[str]) -> None:
        """Record that these memories were recalled now, which restarts the decay of their scores."""
        if memories:
            self._memories.mark_recalled(memories)
            sql = """UPDATE documents SET warm_at = ?1
                     WHERE (kind, layer, key) = (?2, ?3, ?4) AND warm_at < substr(?1, 1, 10)"""
            rows = [(instant(), *place, key) for key in memories for place in MEMORY_PLACES]
            self.documents.query(lambda db: db.executemany(sql, rows))

    def _vector_of(self, text: str) -> bytes | None:
        """Embed a text.

        The last result is cached, because the same prompt is ranked again for each file that the agent touches.
        """
        last_text, vector = self._last_embedded
        if last_text != text or vector is None:
            vector = self._embedder.query(text)
            self._last_embedded = text, vector
        return vector

    def _has_absolute_cosines(self) -> bool:
        """Return whether the model gives two unrelated texts a low cosine.

        Some models, such as e5, put any two texts close together. Their cosines can rank, but cannot meet a threshold.
        """
        if self._unrelated_cosine is None:
            one, other = self._embedder.query("How do I undo a commit?"), self._embedder.query("The soup needs salt.")
            if one is None or other is None:
                return False
            self._unrelated_cosine = _cosine(one, other)
        return self._unrelated_cosine < _MOST_UNRELATED_COSINE


def _cosine(one: bytes, other: bytes) -> float:
    return float(sum(map(operator.mul, array("f", one), array("f", other))))


def _freshness(warm_at: str | None) -> float:
    """Return the factor by which a memory's score has decayed since it was last written or recalled.

    The factor has a floor, so an old memory can still be found. A document without `warm_at`, such as a card, does
    not decay.
    """
    if warm_at is None:
        return 1.0
    days = max((datetime.now(UTC) - datetime.fromisoformat(warm_at)).days, 0)
    return float(_LEAST_FRESHNESS + (1 - _LEAST_FRESHNESS) * 0.5 ** (days / _FADE_HALF_LIFE_DAYS))
