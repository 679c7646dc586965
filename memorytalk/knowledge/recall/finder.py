"""Query the search index by keywords, ranked with BM25, and list or count the documents in a scope."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.terms import query_terms, terms_for_start, topic_terms, unfinished_word
from memorytalk.base.values.recall import KindName
from memorytalk.knowledge.recall.scope import (
    CHATS,
    CONVERSATIONS,
    MEMORIES,
    NOTES,
    RECORDS,
    ROUNDS,
    Scope,
    Sql,
    terms_table,
)
from memorytalk.knowledge.recall.shortlist import all_of, any_of, in_groups, rarest_first, shortlist

# These are the BM25 weights of the columns title, text, context and near.
_WEIGHTS = "2.0, 1.0, 0.3, 0.3"
# A decision record (an ADR) has its decision in the context column, so that column weighs more.
_RECORD_WEIGHTS = "5.0, 1.0, 2.0, 0.0"
# This FTS5 column filter leaves out `near`, which holds a document's date and its neighbours' text.
_OWN_WORDS = "{title text context}: "
# A query with at most this many terms may first be run with all of them required. See `_best_of_many`.
_FEW_TERMS = 3
# A query with more terms than this is reduced to its rarest ones.
_MOST_TERMS = 32
# If a scope has more documents than this, BM25 is first computed only for a shortlist of likely matches.
_MOST_SCORED = 500
# To find a long text's rarest terms, only this many of its first terms are looked up.
_COUNTED_TERMS = 400
# When counting the documents that contain a term, stop at this number.
_MOST_COUNTED = 2000
# `frequencies_in`, which counts within a scope, stops at this lower number.
_MOST_COUNTED_IN_SCOPE = 500
# A query's terms are about equally common if the lowest document count is above this fraction of the highest.
_ABOUT_AS_MANY = 0.7
_FIELDS = "id, kind, layer, key, title, status, pinned, rev, warm_at, unspaced, reviewed, owner"


@dataclass
class Match:
    """A match is a document that a query found, with its scores."""

    id: int
    kind: KindName
    layer: str
    key: str
    title: str
    status: str
    pinned: bool
    rev: str
    # This is when a memory was last written or recalled.
    warm_at: str | None
    # The text is mostly in a script without spaces, such as Chinese.
    unspaced: bool
    reviewed: bool
    # Only a private document has an owner.
    owner: str | None
    # This is the BM25 score, or zero if it is unknown.
    words: float = 0.0
    # This is the cosine similarity with the query, or zero if it is unknown.
    meaning: float = 0.0
    # This factor falls as a memory ages.
    freshness: float = 1.0
    # The score combines the three numbers above. It is zero for a match that was listed without ranking.
    score: float = 0.0

    @property
    def is_memory(self) -> bool:
        return self.layer in (MEMORIES, NOTES)

    @property
    def why(self) -> str:
        """Explain the match's score to a user."""
        if self.pinned:
            return Phrase("reason.pinned", "pinned")
        if not self.score:
            return Phrase("reason.recent", "recent")
        reasons = []
        # A chat's BM25 score depends on how rare a word is in everyone's chats, so showing it would leak private chats.
        if self.words and self.layer not in (CHATS, CONVERSATIONS):
            # BM25 gives next to nothing for a word that half of the documents have, which in a small index is any word.
            if round(self.words, 2):
                reasons.append(Phrase("reason.words", "words {}", f"{self.words:.2f}"))
            else:
                reasons.append(Phrase("reason.common_words", "common words only"))
        if self.meaning:
            reasons.append(Phrase("reason.meaning", "meaning {}", f"{self.meaning:.2f}"))
        if self.freshness < 0.99:
            reasons.append(Phrase("reason.faded", "faded to {}", f"{self.freshness:.0%}"))
        return Phrase(
            "reason.score",
            "score {}: {}",
            f"{self.score:.2f}",
            joined(", ", reasons or [Phrase("reason.shared_words", "shared words")]),
        )


class Finder:
    """A finder runs keyword queries on one connection to the index, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        # This caches how many documents match an FTS5 expression, by table and expression. A finder lasts for one
        # transaction, so the counts cannot go out of date.
        self._cached_counts: dict[tuple[str, str], int] = {}

    def by_words(self, query: str, scope: Scope, limit: int, *, is_typed: bool = False) -> list[Match]:
        """Return the best keyword matches for a query.

        `is_typed` means that a person typed the query and may not have finished its last word. If no document has that
        word, it is also searched for as a prefix.
        """
        if not (scope_size := self.tally(scope)):
            return []
        if not (terms := query_terms(query)):
            return self._literal(query.strip(), scope, limit)
        table = terms_table(next(iter(scope.layers), ""))
        most_scored = max(_MOST_SCORED, 3 * limit)
        terms = self._rarest_terms(terms, table)
        if is_typed and (prefix := unfinished_word(query)) and not self.frequencies([prefix], table)[prefix]:
            terms += terms_for_start(prefix)
        if scope_size <= most_scored:
            found = self._best(any_of(terms), table, scope, limit, among=_in_scope(scope))
        else:
            found = self._best_of_many(terms, table, scope, limit, most_scored)
        # Drop the memories that matched only by their date or by a neighbour's text.
        if indirect_ids := {match.id for match in found if match.is_memory}:
            indirect_ids -= self.holding(terms, indirect_ids)
        return [match for match in found if match.id not in indirect_ids]

    def like(self, text: str, scope: Scope, limit: int) -> list[Match]:
        """Return the documents that share much of a text's wording.

        Unlike in `by_words`, a single common word is not enough for a match.
        """
        counts = self.frequencies(topic_terms(text)[:_COUNTED_TERMS])
        if not (rarest := {term: counts[term] for term in rarest_first(counts)[:_MOST_TERMS]}):
            return []
        return self._best(
            any_of(rarest), "terms", scope, limit, among=_matching(in_groups(rarest, self.size()), "terms")
        )

    def among(self, ids: Collection[int], scope: Scope) -> list[Match]:
        """Return those of the given documents that are in the scope."""
        where, values = scope.sql()
        sql = f"SELECT {_FIELDS} FROM (SELECT value FROM json_each(?)) CROSS JOIN documents ON id = value WHERE {where}"
        return self._matches(sql, [json.dumps(list(ids)), *values])

    def cards_at(self, paths: Sequence[str], scope: Scope) -> list[Match]:
        """Return the cards at these paths that are in the scope, in the order of the paths."""
        sql = """SELECT documents.id FROM json_each(?)
                 CROSS JOIN documents ON (kind, layer, documents.key) = ('meta', 'card', value)"""
        return self.among([row[0] for row in self.db.execute(sql, [json.dumps(paths)])], scope)

    def ids_in(self, scope: Scope) -> list[int]:
        where, values = scope.sql()
        index = "INDEXED BY documents_by_namespace" if scope.namespace is not None else ""
        return [row[0] for row in self.db.execute(f"SELECT id FROM documents {index} WHERE {where}", values)]

    def pinned(self, scope: Scope, limit: int) -> list[Match]:
        where, values = scope.sql()
        sql = f"SELECT {_FIELDS} FROM documents INDEXED BY documents_pinned WHERE pinned AND {where}"
        return self._matches(f"{sql} ORDER BY id DESC LIMIT ?", [*values, limit])

    def latest(self, scope: Scope, limit: int) -> list[Match]:
        """Return the newest documents.

        Each layer is queried separately, so that SQLite reads an index and need not sort.
        """
        found = []
        for layer in scope.layers:
            where, values = replace(scope, layers=[layer], status=scope.status or "").sql()
            sql = f"SELECT {_FIELDS} FROM documents WHERE {where} ORDER BY id DESC LIMIT ?"
            found += self._matches(sql, [*values, limit])
        return sorted(found, key=lambda match: -match.id)[:limit]

    def count(self, scope: Scope) -> int:
        """Count the documents in a scope. The count may be too high, unless the scope has labels.

        Without labels this is `tally`, which filters only by layer, status and folder. It ignores the scope's other
        conditions, such as the owner and the project.
        """
        return len(self.ids_in(scope)) if scope.labels else self.tally(scope)

    def tally(self, scope: Scope) -> int:
        """Return a quick upper bound on the number of documents in a scope, from the `tallies` table of counts."""
        where, values = scope.tallied_sql()
        return int(self.db.execute(f"SELECT total(documents) FROM tallies WHERE {where}", values).fetchone()[0])

    def size(self) -> int:
        """Count all documents except rounds, which are the individual messages of conversations."""
        return int(self.db.execute("SELECT total(documents) FROM tallies WHERE layer != ?", [ROUNDS]).fetchone()[0])

    def frequencies(self, terms: Iterable[str], table: str = "terms") -> dict[str, int]:
        """Count for each term the documents that have it in their title, text or context."""
        return self._counts(terms, table, _OWN_WORDS)

    def frequencies_in(self, scope: Scope, terms: Sequence[str], *, is_whole_table: bool = False) -> list[int]:
        """Count like `frequencies`, but within a scope that has one layer.

        Set `is_whole_table` if the scope covers the layer's whole full-text table. That skips a join, and is far
        quicker.
        """
        table = terms_table(next(iter(scope.layers)))
        where, values = ("1", []) if is_whole_table else scope.sql()
        join = "" if is_whole_table else f"CROSS JOIN documents ON documents.id = {table}.rowid"
        holders = (
            f"SELECT 1 FROM {table} {join} WHERE {table} MATCH wanted.value AND {where} LIMIT {_MOST_COUNTED_IN_SCOPE}"
        )
        sql = f"SELECT (SELECT count(*) FROM ({holders})) FROM json_each(?) wanted"
        wanted = json.dumps([_OWN_WORDS + any_of([term]) for term in terms])
        return [count for (count,) in self.db.execute(sql, [*values, wanted])]

    def holding(self, terms: Iterable[str], ids: Collection[int]) -> set[int]:
        """Return the subset of `ids` whose documents have any of the terms in their title, text or context."""
        sql = "SELECT rowid FROM terms WHERE terms MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"
        wanted = f"{_OWN_WORDS}({any_of(terms)})"
        return {row[0] for row in self.db.execute(sql, [wanted, json.dumps(list(ids))])}

    def own_words(self, match: Match) -> str:
        """Return all the searchable text of a document: its title, its text and its context."""
        row = self.db.execute("SELECT text, context FROM texts WHERE id = ?", [match.id]).fetchone()
        return "\n".join([match.title, *row])

    def text(self, match: Match) -> str:
        """Return a match's text, which is empty if it has been edited or removed since an earlier query found it."""
        row = self.db.execute("SELECT text FROM texts WHERE id = ?", [match.id]).fetchone()
        return str(row[0]) if row else ""

    def _matches(self, sql: str, values: list[object]) -> list[Match]:
        return [Match(*row) for row in self.db.execute(sql, values)]

    def _counts(self, terms: Iterable[str], table: str, columns: str = "") -> dict[str, int]:
        """Count the documents that have each term, up to `_MOST_COUNTED`. `columns` is an FTS5 column filter."""
        expressions = {term: columns + any_of([term]) for term in terms}
        if uncounted := [each for each in expressions.values() if (table, each) not in self._cached_counts]:
            holders = f"SELECT 1 FROM {table} WHERE {table} MATCH value LIMIT {_MOST_COUNTED}"
            sql = f"SELECT value, (SELECT count(*) FROM ({holders})) FROM json_each(?)"
            self._cached_counts |= {
                (table, each): count for each, count in self.db.execute(sql, [json.dumps(uncounted)])
            }
        return {term: self._cached_counts[table, each] for term, each in expressions.items()}

    def _rarest_terms(self, terms: list[str], table: str) -> list[str]:
        """Reduce a long prompt to its rarest terms, because each term costs time for each document that has it."""
        if len(terms) <= _MOST_TERMS:
            return terms
        return rarest_first(self.frequencies(terms[:_COUNTED_TERMS], table))[:_MOST_TERMS] or terms[:1]

    def _best_of_many(self, terms: list[str], table: str, scope: Scope, limit: int, most_scored: int) -> list[Match]:
        """Return the best matches in a large scope, where scoring every match would be slow.

        Narrower queries are tried first. Every match is scored only if those find fewer than `limit` documents.
        """
        counts = self._counts(terms, table)
        best = partial(self._best, table=table, scope=scope, limit=limit)
        # If the query has a few terms that are all common, no rare term singles out the best documents. So first try
        # the documents that have all the terms.
        are_equally_common = min(counts.values()) > max(most_scored, max(counts.values()) * _ABOUT_AS_MANY)
        if are_equally_common and 1 < len(terms) <= _FEW_TERMS and len(found := best(all_of(terms))) == limit:
            return found
        promising = shortlist(counts, least=limit, most=most_scored)
        if promising and len(found := best(any_of(terms), among=_matching(promising, table))) == limit:
            return found
        return best(any_of(terms))

    def _best(self, expression: str, table: str, scope: Scope, limit: int, among: Sql | None = None) -> list[Match]:
        """Return the best matches of an FTS5 expression by BM25.

        `among` is a subquery for the ids to score. Skipping a document takes a tenth of the time of scoring it.
        """
        where, values = scope.sql()
        if among:
            subquery, subquery_values = among
            where, values = f"+{table}.rowid IN ({subquery}) AND {where}", subquery_values + values
        weights = _RECORD_WEIGHTS if table == terms_table(RECORDS) else _WEIGHTS
        # Sort only ids and scores, and fetch the other columns for the top rows alone. That halves the time.
        sql = f"""SELECT {_FIELDS}, words FROM (
                      SELECT id, -bm25({table}, {weights}) AS words
                      FROM {table} CROSS JOIN documents ON documents.id = {table}.rowid
                      WHERE {table} MATCH ? AND {where} ORDER BY words DESC, id DESC LIMIT ?
                  ) JOIN documents USING (id) ORDER BY words DESC, id DESC"""
        return self._matches(sql, [expression, *values, limit])

    def _literal(self, text: str, scope: Scope, limit: int) -> list[Match]:
        """Search for a text as a substring. This is for a query of symbols alone, which has no terms."""
        where, values = scope.sql()
        sql = f"""SELECT {_FIELDS}, 1.0 FROM documents JOIN texts USING (id)
                  WHERE (instr(title, ?) OR instr(text, ?)) AND {where} ORDER BY id DESC LIMIT ?"""
        return self._matches(sql, [text, text, *values, limit]) if text else []


def _in_scope(scope: Scope) -> Sql:
    where, values = scope.tallied_sql()
    return f"SELECT id FROM documents WHERE {where}", values


def _matching(expression: str, table: str) -> Sql:
    return f"SELECT rowid FROM {table} WHERE {table} MATCH ?", [expression]
