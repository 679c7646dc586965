"""Text that an agent knows and may repeat, but that must not be stored where the team reads.

Only digests of its phrases are kept, so the list holds no copy of a text that has since been erased.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.masking.values import MASK, Span
from memorytalk.base.sql import Database
from memorytalk.works.trace.tables import rounds, withheld

# Fewer words in a row are shared by chance.
_RUN = 5
# Chinese and Japanese have no spaces, so each of their characters counts as a word. JSON's line end is no word.
_WORD = re.compile(r"\\n|(?P<word>[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+)")
# A code or a number gives itself away even in another sentence.
_TELLING = re.compile(r"(?=.*[0-9]).{6,}")

# The digests, by the number of words in the phrase.
Phrases = Mapping[int, Set[int]]


class Withheld:
    """Each list has a name: a work's or a conversation's id for its rounds, or `notes_of` a work for its note."""

    def __init__(self, db: Database) -> None:
        self._db, self._version = db, 0
        self._phrases = lru_cache(maxsize=32)(self._read)

    def add(self, name: str, texts: Iterable[str], *, but_for: str = "") -> None:
        if not (found := {phrase for text in texts if text not in but_for for phrase in _phrases_of(text)}):
            return
        found -= set(_phrases_of(but_for))
        with self._db.write() as connection:
            known = self._read(name, self._version)
            if new := [(words, digest) for words, digest in found if digest not in known.get(words, ())]:
                connection.execute(withheld.insert(), [{"name": name, "words": n, "digest": d} for n, d in new])
                self._db.after_commit(self._changed)

    def overheard(self, by: Actor, private: Iterable[str]) -> None:
        """Call it before private text is shown."""
        if by.overheard_in:
            self.add(by.overheard_in, private)

    def without(self, name: str, text: str) -> str:
        return masked_at(text, self.spans(name, text))

    def spans(self, name: str, text: str) -> list[Span]:
        """Return the stretches of the text that are on the named list."""
        if not (phrases := self._phrases(name, self._version)):
            return []
        found = words_in(text)
        words = [word[0].casefold() for word in found]
        hidden = {
            at
            for length, digests in phrases.items()
            for start in range(len(words) - length + 1)
            if _digest(words[start : start + length]) in digests
            for at in range(start, start + length)
        }
        return spans_of(found, hidden)

    def names_under(self, prefix: str) -> list[str]:
        """Return the names of the lists that begin with a prefix."""
        query = sa.select(withheld.c.name).where(withheld.c.name.startswith(prefix, autoescape=True))
        return [row.name for row in self._db.rows(query.distinct())]

    def lists_of(self, works: Collection[str]) -> set[str]:
        """Name the lists that apply in these works: their own, and those of the conversations that they have held."""
        query = sa.select(rounds.c.conversation).where(rounds.c.work.in_(works), rounds.c.conversation.is_not(None))
        conversations = [row.conversation for row in self._db.rows(query.distinct())]
        return {*works, *conversations, *map(in_works, conversations)}

    def _changed(self) -> None:
        self._version += 1

    def _read(self, name: str, _version: int) -> Phrases:
        phrases = defaultdict(set)
        for row in self._db.rows(sa.select(withheld).filter_by(name=name)):
            phrases[row.words].add(row.digest)
        return phrases


def in_works(conversation: str) -> str:
    """Name the list that applies to a conversation only while it is in a work."""
    return f"{conversation}/in works"


def spans_of(words: Sequence[re.Match[str]], chosen: Set[int]) -> list[Span]:
    """Return where the words with these indexes are, with neighbours joined into one stretch."""
    firsts, lasts = (sorted(at for at in chosen if at + step not in chosen) for step in (-1, 1))
    return [(words[first].start(), words[last].end()) for first, last in zip(firsts, lasts, strict=True)]


def masked_at(text: str, spans: Iterable[Span]) -> str:
    """Replace each stretch with the mask. They may overlap."""
    parts: list[str] = []
    copied = 0
    for start, end in sorted(spans):
        if start >= copied:
            parts += [text[copied:start], MASK]
        copied = max(copied, end)
    return "".join([*parts, text[copied:]])


def notes_of(work: str) -> str:
    return f"{work}/notes"


def _phrases_of(text: str) -> Iterator[tuple[int, int]]:
    words = [word[0].casefold() for word in words_in(text.replace(MASK, ""))]
    if length := min(len(words), _RUN):
        yield from ((length, _digest(words[start : start + length])) for start in range(len(words) - length + 1))
    yield from ((1, _digest([word])) for word in words if _TELLING.fullmatch(word))


def words_in(text: str) -> list[re.Match[str]]:
    return [found for found in _WORD.finditer(text) if found["word"]]


def _digest(words: Sequence[str]) -> int:
    return int.from_bytes(hashlib.blake2s(" ".join(words).encode(), digest_size=8).digest(), signed=True)
