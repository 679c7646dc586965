"""Stem words exactly as the search index does, for text that is compared outside the index."""

import sqlite3
import threading
from collections.abc import Collection
from functools import cache, lru_cache

from memorytalk.base.terms import document_terms, is_unspaced

TOKENIZER = "porter unicode61"
_lock = threading.Lock()


@lru_cache(maxsize=50_000)
def stem(term: str) -> str:
    """Return a term's stem. SQLite has no function for that, so the term is put in a scratch index and read back."""
    if is_unspaced(term):
        return term
    with _lock:
        db = _scratch_index()
        db.execute("INSERT INTO scratch VALUES (?)", [term])
        parts = [row[0] for row in db.execute("SELECT term FROM stems ORDER BY offset")]
        db.rollback()
    return " ".join(parts)


def start_of(stem: str) -> str:
    """Return a prefix with which to search a text for the words that have this stem.

    Searching for the prefix is far quicker than stemming a long text. A stem can end in a letter that the word does not
    have in that place, as in `polici` (policy), `file` (filing) and `possibl` (possibility). That letter is therefore
    dropped, but from a short stem only if it may stand for a `y`, as in `kei` (key).
    """
    endings = ("i", "e", "l") if len(stem) > 3 else ("ai", "ei", "oi", "ui")
    return stem[:-1] if len(stem) > 2 and stem.endswith(endings) else stem


def stems_in(text: str, wanted: Collection[str]) -> set[str]:
    """Return those of the wanted stems that a text has."""
    # A word begins with all but the last two letters of its stem, so most words need not be stemmed.
    starts = tuple({each[: max(len(each) - 2, 2)] for each in wanted if each.isascii()})
    terms = (term for term in set(document_terms(text).split()) if not term.isascii() or term.startswith(starts))
    return {found for term in terms if (found := stem(term)) in wanted}


@cache
def _scratch_index() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute(f"CREATE VIRTUAL TABLE scratch USING fts5(term, tokenize = '{TOKENIZER}')")
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(scratch, instance)")
    return db
