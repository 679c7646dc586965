"""Reading the index: by words, ranked with BM25, and by listing."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memorytalk.base.phrases import Phrase, joined
from memorytalk.base.terms import query_terms, terms_for_start, unfinished_word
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
from memorytalk.knowledge.recall.shortlist import any_of, rarest_first, shortlist

# Of the title, the text, the context and what is near. A record's context is its decision.
_WEIGHTS, _RECORD_WEIGHTS = "2.0, 1.0, 0.3, 0.3", "5.0, 1.0, 2.0, 0.0"
_OWN_WORDS = "title text context"
_MOST_TERMS = 32
_MOST_SCORED = 500
_COUNTED_TERMS = 400
_FIELDS = "id, kind, layer, key, title, status, pinned, rev, warm_at, unspaced, reviewed, owner"


@dataclass
class Match:
    id: int
    kind: KindName
    layer: str
    key: str
    title: str
    status: str
    pinned: bool
    rev: str
    warm_at: str | None
    unspaced: bool
    reviewed: bool
    # Of what is private.
    owner: str | None
    # BM25, the cosine of the vectors, what is left after fading, and the three as one. Zero where not known.
    words: float = 0.0
    meaning: float = 0.0
    freshness: float = 1.0
    score: float = 0.0

    @property
    def is_memory(self) -> bool:
        return self.layer in (MEMORIES, NOTES)

    @property
    def why(self) -> str:
        # BM25 gives next to nothing for a word that half of the documents have, which in a small index is any word.
        words = Phrase("words {}", f"{self.words:.2f}") if round(self.words, 2) else Phrase("common words only")
        # The figure depends on how rare a word is in everyone's chats, and so would tell of private ones.
        shows_words = bool(self.words) and self.layer not in (CHATS, CONVERSATIONS)
        reasons = [words] * shows_words + [Phrase("meaning {}", f"{self.meaning:.2f}")] * bool(self.meaning)
        reasons += [Phrase("faded to {}", f"{self.freshness:.0%}")] * (self.freshness < 0.99)
        if self.pinned or not self.score:
            return Phrase("pinned" if self.pinned else "recent")
        return Phrase("score {}: {}", f"{self.score:.2f}", joined(", ", reasons or [Phrase("shared words")]))


class Finder:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def by_words(self, query: str, scope: Scope, limit: int, *, is_typed: bool = False) -> list[Match]:
        if not (size := self.tally(scope)):
            return []
        if not (terms := query_terms(query)):
            return self._literal(query.strip(), scope, limit)
        table, most = terms_table(next(iter(scope.layers), "")), max(_MOST_SCORED, 3 * limit)
        terms = self._telling(terms, table)
        if is_typed and (start := unfinished_word(query)) and not self.frequency(start, table):
            terms += terms_for_start(start)
        best = partial(self._best, terms, table, scope, limit)
        if size <= most:
            found = best(among=_in_scope(scope))
        else:
            promising = shortlist({term: self._count(any_of([term]), table) for term in terms}, least=limit, most=most)
            found = best(among=_matching(promising, table)) if promising else []
            if len(found) < limit:  # There are few matches, or the scope lacks the promising ones.
                found = best()
        if doubtful := {match.id for match in found if match.is_memory}:  # Its date or a neighbour may be what matched.
            doubtful -= self.holding(terms, doubtful)
        return [match for match in found if match.id not in doubtful]

    def among(self, ids: Collection[int], scope: Scope) -> list[Match]:
        where, values = scope.sql()
        sql = f"SELECT {_FIELDS} FROM (SELECT value FROM json_each(?)) CROSS JOIN documents ON id = value WHERE {where}"
        return self._matches(sql, [json.dumps(list(ids)), *values])

    def cards_at(self, paths: Sequence[str], scope: Scope) -> list[Match]:
        """In the order of the paths."""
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
        """Layer by layer, so that the index gives the order and nothing has to be sorted."""
        found = []
        for layer in scope.layers:
            where, values = replace(scope, layers=[layer], status=scope.status or "").sql()
            sql = f"SELECT {_FIELDS} FROM documents WHERE {where} ORDER BY id DESC LIMIT ?"
            found += self._matches(sql, [*values, limit])
        return sorted(found, key=lambda match: -match.id)[:limit]

    def count(self, scope: Scope) -> int:
        """Exact for metas. Without labels, it overlooks who may see a memory, and where."""
        return len(self.ids_in(scope)) if scope.labels else self.tally(scope)

    def tally(self, scope: Scope) -> int:
        """At least as many as the scope holds."""
        where, values = scope.tallied_sql()
        return int(self.db.execute(f"SELECT total(documents) FROM tallies WHERE {where}", values).fetchone()[0])

    def size(self) -> int:
        return int(self.db.execute("SELECT total(documents) FROM tallies WHERE layer != ?", [ROUNDS]).fetchone()[0])

    def frequency(self, term: str, table: str = "terms") -> int:
        """How many documents have it among their own words."""
        return self._count(f"{{{_OWN_WORDS}}}: {any_of([term])}", table)

    def frequency_in(self, scope: Scope, term: str) -> int:
        """Count the documents of a scope with one layer that have a term among their own words."""
        table, (where, values) = terms_table(next(iter(scope.layers))), scope.sql()
        sql = f"""SELECT count(*) FROM (
                      SELECT 1 FROM {table} CROSS JOIN documents ON id = {table}.rowid
                      WHERE {table} MATCH ? AND {where} LIMIT 500
                  )"""
        return int(self.db.execute(sql, [f"{{{_OWN_WORDS}}}: {any_of([term])}", *values]).fetchone()[0])

    def holding(self, terms: Iterable[str], ids: Collection[int]) -> set[int]:
        """Those of the documents whose own words include one of the terms."""
        sql = "SELECT rowid FROM terms WHERE terms MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"
        wanted = f"{{{_OWN_WORDS}}}: ({any_of(terms)})"
        return {row[0] for row in self.db.execute(sql, [wanted, json.dumps(list(ids))])}

    def text(self, match: Match) -> str:
        return str(self.db.execute("SELECT text FROM texts WHERE id = ?", [match.id]).fetchone()[0])

    def _matches(self, sql: str, values: list[object]) -> list[Match]:
        return [Match(*row) for row in self.db.execute(sql, values)]

    def _count(self, expression: str, table: str) -> int:
        """Counting stops where more would make no difference."""
        sql = f"SELECT count(*) FROM (SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT 2000)"
        return int(self.db.execute(sql, [expression]).fetchone()[0])

    def _telling(self, terms: list[str], table: str) -> list[str]:
        """A long prompt is searched by its rarest terms: each term costs time for each document that has it."""
        if len(terms) <= _MOST_TERMS:
            return terms
        counts = {term: self.frequency(term, table) for term in terms[:_COUNTED_TERMS]}
        return rarest_first(counts)[:_MOST_TERMS] or terms[:1]

    def _best(self, terms: list[str], table: str, scope: Scope, limit: int, among: Sql | None = None) -> list[Match]:
        """`among` selects the ids to score. Passing over a document takes a tenth of the time of scoring it."""
        where, values = scope.sql()
        if among:
            where, values = f"+{table}.rowid IN ({among[0]}) AND {where}", among[1] + values
        weights = _RECORD_WEIGHTS if table == terms_table(RECORDS) else _WEIGHTS
        # Sorting small rows, and fetching the rest for the winners alone, halves the time.
        sql = f"""SELECT {_FIELDS}, words FROM (
                      SELECT id, -bm25({table}, {weights}) AS words
                      FROM {table} CROSS JOIN documents ON documents.id = {table}.rowid
                      WHERE {table} MATCH ? AND {where} ORDER BY words DESC, id DESC LIMIT ?
                  ) JOIN documents USING (id) ORDER BY words DESC, id DESC"""
        return self._matches(sql, [any_of(terms), *values, limit])

    def _literal(self, text: str, scope: Scope, limit: int) -> list[Match]:
        """A query of symbols alone has no terms, so it is looked for as it stands."""
        where, values = scope.sql()
        sql = f"""SELECT {_FIELDS}, 1.0 FROM documents JOIN texts USING (id)
                  WHERE (instr(title, ?) OR instr(text, ?)) AND {where} ORDER BY id DESC LIMIT ?"""
        return self._matches(sql, [text, text, *values, limit]) if text else []


def _in_scope(scope: Scope) -> Sql:
    where, values = scope.tallied_sql()
    return f"SELECT id FROM documents WHERE {where}", values


def _matching(expression: str, table: str) -> Sql:
    return f"SELECT rowid FROM {table} WHERE {table} MATCH ?", [expression]
