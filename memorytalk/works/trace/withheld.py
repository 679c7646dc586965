"""Recognise and mask private text that an agent knows and may repeat where the team can read it.

The team can read a work (a task) and its rounds, which are the messages of its agents' conversations. Only digests of
the private text's phrases are stored, so no copy remains of a text that has since been erased.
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

# A phrase is a run of this many words. Two unrelated texts could share a shorter run by chance.
_PHRASE_WORDS = 5
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
# An escaped line end (`\n`) is matched first and skipped, so that its `n` does not join the next word.
_WORD = re.compile(r"\\n|(?P<word>[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+)")
# A code or a long number is recognisable by itself, even in another sentence.
_DISTINCTIVE_WORD = re.compile(r"(?=.*[0-9]).{6,}")

# The digests, by the number of words in the phrase.
Phrases = Mapping[int, Set[int]]


class Withheld:
    """Store digests of phrases in named lists, and find or mask those phrases in a text.

    The list named by a work's or a conversation's id is masked in its rounds. The list `notes_of(work)` is masked in
    the note that the server writes of the work's progress. `Senders` has lists here too, which it only searches.
    """

    def __init__(self, db: Database) -> None:
        self._db, self._version = db, 0
        # `_version` is part of the cache's key, so incrementing it after a write invalidates every cached list.
        self._phrases = lru_cache(maxsize=32)(self._read)

    def add(self, name: str, texts: Iterable[str], *, but_for: str = "") -> None:
        """Add the phrases of these texts to a list, except those that also occur in `but_for`."""
        if not (phrases := {phrase for text in texts if text not in but_for for phrase in _phrases_of(text)}):
            return
        phrases -= set(_phrases_of(but_for))
        with self._db.write() as connection:
            stored_digests = self._read(name, self._version)
            if new_phrases := [
                (words, digest) for words, digest in phrases if digest not in stored_digests.get(words, ())
            ]:
                connection.execute(withheld.insert(), [{"name": name, "words": n, "digest": d} for n, d in new_phrases])
                self._db.after_commit(self._changed)

    def add_for_reader(self, by: Actor, private: Iterable[str]) -> None:
        """Withhold private texts from a work's rounds, if the reader `by` is an agent or a shell in that work.

        The team can see what such a reader is shown or repeats, so call this before showing the texts to the reader.
        """
        if by.visible_in_work:
            self.add(by.visible_in_work, private)

    def without(self, name: str, text: str) -> str:
        """Return the text with every phrase on the named list masked."""
        return masked_at(text, self.spans(name, text))

    def spans(self, name: str, text: str) -> list[Span]:
        """Return the stretches of the text that are on the named list."""
        if not (phrases := self._phrases(name, self._version)):
            return []
        matches = words_in(text)
        words = [match[0].casefold() for match in matches]
        hidden_indexes = {
            index
            for length, digests in phrases.items()
            for start in range(len(words) - length + 1)
            if _digest(words[start : start + length]) in digests
            for index in range(start, start + length)
        }
        return spans_of(matches, hidden_indexes)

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
    firsts = sorted(at for at in chosen if at - 1 not in chosen)
    lasts = sorted(at for at in chosen if at + 1 not in chosen)
    return [(words[first].start(), words[last].end()) for first, last in zip(firsts, lasts, strict=True)]


def masked_at(text: str, spans: Iterable[Span]) -> str:
    """Replace each stretch with the mask. The stretches may overlap."""
    parts: list[str] = []
    copied_up_to = 0
    for start, end in sorted(spans):
        if start >= copied_up_to:
            parts += [text[copied_up_to:start], MASK]
        copied_up_to = max(copied_up_to, end)
    return "".join([*parts, text[copied_up_to:]])


def notes_of(work: str) -> str:
    return f"{work}/notes"


def _phrases_of(text: str) -> Iterator[tuple[int, int]]:
    """Yield the length in words and the digest of each phrase in a text, and of each distinctive word."""
    words = [word[0].casefold() for word in words_in(text.replace(MASK, ""))]
    if length := min(len(words), _PHRASE_WORDS):
        yield from ((length, _digest(words[start : start + length])) for start in range(len(words) - length + 1))
    yield from ((1, _digest([word])) for word in words if _DISTINCTIVE_WORD.fullmatch(word))


def words_in(text: str) -> list[re.Match[str]]:
    return [found for found in _WORD.finditer(text) if found["word"]]


def _digest(words: Sequence[str]) -> int:
    return int.from_bytes(hashlib.blake2s(" ".join(words).encode(), digest_size=8).digest(), signed=True)
