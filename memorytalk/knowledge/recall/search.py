"""Answer an explicit search. Unlike a brief, it covers every project and every kind of item.

The items are metas (cards, issues and other knowledge in git), memories, works (tasks), users, passages of the
projects' sources, and rounds (single messages of conversations).
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import islice

from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.terms import normal, query_terms
from memorytalk.base.text import one_line, shorten
from memorytalk.base.values.recall import FoundMemories, Hit, Mode, SearchResult
from memorytalk.knowledge.memories.filters import ANY, Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import ORIGIN
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds import Kinds
from memorytalk.knowledge.recall.ranker import Question, Ranker, Retriever
from memorytalk.knowledge.recall.scope import CHATS, MEMORIES, NOTES, ROUNDS, WORKS, Scope, label
from memorytalk.knowledge.recall.stems import start_of, stem
from memorytalk.users.accounts import Accounts
from memorytalk.works.trace.withheld import Withheld

_SNIPPET_CHARACTERS = 160
# At least this many matches are fetched if they must be filtered after ranking.
_FETCHED_FOR_FILTERING = 1000
# Only this many of the top hits count as recalled, which stops those memories from fading.
_RECALLED_HITS = 3
# To choose a snippet, only this many of the query's terms, of their occurrences in a text, and of the occurrences in
# one snippet are considered.
_MOST_TERMS, _MOST_OCCURRENCES, _OCCURRENCES_PER_SNIPPET = 64, 200, 12
# Such a function searches the separate index of the projects' sources. It takes a question, the viewer and a limit, and
# returns each match with its text.
SourceSearch = Callable[[Question, str | None, int], list[tuple[Match, str]]]


class Search:
    def __init__(
        self,
        retriever: Retriever,
        kinds: Kinds,
        metas: Metas,
        memories: Memories,
        accounts: Accounts,
        withheld: Withheld,
        in_sources: SourceSearch,
    ) -> None:
        self._retriever, self._kinds, self._metas, self._memories = retriever, kinds, metas, memories
        self._accounts, self._withheld, self._in_sources = accounts, withheld, in_sources

    def __call__(
        self,
        query: str,
        *,
        limit: int,
        layer: str | None = None,
        tags: Collection[str] = (),
        mode: Mode | None = None,
        by: Actor | None = None,
    ) -> SearchResult:
        """Search everything that `by` may read.

        A caller with a tool's API key finds no works, users or rounds. If `by` is None, nothing private is found.
        """
        knowledge_only = bool(layer or tags or (by and not may(by, Permission.READ_WORKS)))
        layers = [self._metas.layers.get(layer).name] if layer else [*self._metas.layers.known, MEMORIES, NOTES]
        scope = Scope(
            layers if knowledge_only else [*layers, WORKS],
            labels=[label("tag", tag) for tag in tags],
            viewer=by.private_owner if by else None,
        )
        question = self._question(query, mode, by)
        query_pattern = _pattern_for([_searchable_start(term) for term in query_terms(query)[:_MOST_TERMS]] or [query])
        trust = self._metas.trust()
        private_texts: list[str] = []

        def as_hits(found: Sequence[tuple[Match, str]]) -> list[Hit]:
            new_hits = [self._hit(match, text, query_pattern, trust) for match, text in found]
            for (match, text), hit in zip(found, new_hits, strict=True):
                if match.owner:  # A chat may be very long, and only its snippet is shown.
                    private_texts.extend([match.title, hit.snippet if match.layer == CHATS else text])
            return new_hits

        def find(ranker: Ranker) -> tuple[list[Hit], list[Hit]]:
            def within(scope: Scope) -> list[Hit]:
                return as_hits([(match, ranker.text(match)) for match in ranker.ranked(question, scope, limit)])

            if knowledge_only:
                return within(scope), []
            return within(scope), within(Scope([ROUNDS], viewer=scope.viewer))

        has_unindexed_rounds = not knowledge_only and self._retriever.documents.unindexed_rounds() > 0
        if has_unindexed_rounds:
            self._retriever.documents.take_in_rounds(by.name if by else None)
        hits, rounds = self._retriever.query(find, with_rounds=has_unindexed_rounds)
        passages = [] if layer or tags else as_hits(self._in_sources(question, scope.viewer, limit))
        # If the results will appear in a work, mask their private texts in that work's record, which the team can read.
        if by:
            self._withheld.add_for_reader(by, private_texts)
        if not knowledge_only:
            hits += self._people(query)
        hits = _page([sorted(hits, key=_best_first), passages, rounds], limit)
        self._retriever.recalled([hit.id for hit in hits[:_RECALLED_HITS] if hit.kind in ("memory", "note")])
        return SearchResult(
            query=query,
            hits=hits,
            counts=Counter(hit.kind for hit in hits),
            mode_used=question.mode,
            rounds_pending=has_unindexed_rounds and self._retriever.documents.unindexed_rounds() > 0,
        )

    def memories(
        self, query: str, wanted: Filter = ANY, *, limit: int, mode: Mode | None = None, by: Actor
    ) -> FoundMemories:
        """Search only the memories that pass a filter."""
        filters = {name: getattr(wanted, name) for name in ("type", "tool", "owner", "work")}
        labels = [label(name, value) for name, value in filters.items() if value is not None]
        scope = Scope(
            {None: [MEMORIES, NOTES], True: [NOTES], False: [MEMORIES]}[wanted.is_note],
            namespace=wanted.namespace,
            labels=labels + [label("tag", tag) for tag in wanted.tags],
            viewer=None if wanted.shared_only else by.private_owner,
        )
        question = self._question(query, mode, by)
        instruction_ids = (
            {each.id for each in self._memories.instructions()} if wanted.is_instruction is not None else ()
        )
        # Instructions are filtered after ranking, so fetch enough matches to fill the page.
        fetch_limit = (
            limit if wanted.is_instruction is None else max(limit + len(instruction_ids), _FETCHED_FOR_FILTERING)
        )
        keys = (
            match.key for match in self._retriever.query(lambda ranker: ranker.ranked(question, scope, fetch_limit))
        )
        ids = [key for key in keys if wanted.is_instruction in (None, key in instruction_ids)][:limit]
        self._retriever.recalled(ids[:_RECALLED_HITS])
        memories_by_id = self._memories.by_ids(ids, by=by)
        return FoundMemories(
            memories=[memories_by_id[key] for key in ids if key in memories_by_id], mode_used=question.mode
        )

    def _question(self, query: str, mode: Mode | None, by: Actor | None) -> Question:
        """Prepare a query for ranking. A person may still be typing, so their last word also matches as a prefix."""
        return replace(self._retriever.question(query, mode), is_typed=not (by and by.is_agent))

    def _hit(self, match: Match, text: str, query_pattern: re.Pattern[str], trust: Trust) -> Hit:
        offset = _snippet_offset(query_pattern, text)
        start = 0 if offset is None else max(text.rfind("\n", 0, offset) + 1, offset - _SNIPPET_CHARACTERS // 4)
        ellipsis = "…" if start and text[start - 1] != "\n" else ""
        kind = self._kinds.of(match)
        hit = Hit(
            kind=match.kind,
            id=match.key,
            title=one_line(match.title) or shorten(text),
            snippet=ellipsis + shorten(text[start : start + _SNIPPET_CHARACTERS * 4], _SNIPPET_CHARACTERS),
            score=match.score,
            why=match.why,
            status=None if kind is self._kinds.passages else match.status or None,
            standing=kind.standing(match, trust),
            line=text.count("\n", 0, start) + 1 if offset is not None and match.layer == ORIGIN else None,
        )
        return kind.linked(hit, match)

    def _people(self, query: str) -> list[Hit]:
        """Find users by scanning them all, since they are few. An exact name ranks first, and a partial one last."""
        wanted = normal(query).casefold().strip()
        hits = []
        for user in self._accounts.all():
            names = [normal(name).casefold() for name in (user.name, user.display_name, user.email)]
            if wanted and any(wanted in name for name in names):
                title = user.display_name or user.name
                score = 2.0 if wanted in names else 0.0
                hits.append(Hit(kind="user", id=user.name, title=title, snippet=user.email, score=score, why="name"))
        return hits


def _best_first(hit: Hit) -> float:
    return -hit.score


def _page(groups: Sequence[list[Hit]], limit: int) -> list[Hit]:
    """Fill a page from the groups in order, reserving up to a fifth of it for each group after the first."""
    reserved = [0, *(min(len(group), limit // 5) for group in groups[1:])]
    page: list[Hit] = []
    for at, group in enumerate(groups):
        page += group[: limit - len(page) - sum(reserved[at + 1 :])]
    return page


def _snippet_offset(query_pattern: re.Pattern[str], text: str) -> int | None:
    """Return where a snippet should start to show the most distinct words of the query.

    The earliest such place wins. Return None if the text has none of the words.
    """
    places = [(found.start(), found[0].casefold()) for found in islice(query_pattern.finditer(text), _MOST_OCCURRENCES)]
    best_offset, best_count = None, 0
    distinct_word_count = len({word for _, word in places})
    for start, (place, _) in enumerate(places):
        if (
            count := len(
                {
                    word
                    for at, word in places[start : start + _OCCURRENCES_PER_SNIPPET]
                    if at < place + _SNIPPET_CHARACTERS
                }
            )
        ) > best_count:
            best_offset, best_count = place, count
        if best_count == distinct_word_count:
            break
    return best_offset


def _searchable_start(term: str) -> str:
    """Return the start that a term's other forms share, or the term itself if that start would match too many words."""
    return start if len(start := start_of(stem(term))) > 2 else term


def _pattern_for(stems: Collection[str]) -> re.Pattern[str]:
    """Return a pattern that matches any of the stems, trying the longest first."""
    return re.compile("|".join(map(re.escape, sorted(stems, key=len, reverse=True))) or "(?!)", re.IGNORECASE)
