"""Compare what two texts say, without a model.

When in doubt, the texts count as different, because a single word can reverse a rule's meaning.
"""

import re
import unicodedata
from collections.abc import Iterator

# Each character of these scripts counts as a word. Search, in `terms.py`, treats Korean and Thai specially too.
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN_AND_KANA}]|[^\W_{_HAN_AND_KANA}]+[+#]*")
# A pattern for the punctuation that can end an English sentence.
FULL_STOP = r"[.!?](?<!\b[eE]\.g\.)(?<!\b[iI]\.e\.)(?<!\bvs\.)"
# A pattern for the bullet or number that starts an item of a list.
LIST_MARK = r"[ \t]*(?:[-*•]|[0-9]{1,2}[.)、])"
_SENTENCE_END = re.compile(rf"(?<={FULL_STOP})\s+|(?<=[。！？])|\n")
_FILLER = frozenset(re.findall(r"\w+", "a an the we our is are be it that this please always should must s 的 了"))
NEGATIONS = frozenset(
    re.findall(r"\w+", "no not never t cannot without avoid stop instead rather except unless 除 不 别 没 勿 禁")
)


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def gist(text: str) -> list[str]:
    """Return a text's words without filler words or plural endings."""
    return [word.removesuffix("s") if len(word) > 3 else word for word in words(text) if word not in _FILLER]


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def quotes(quote: str, text: str) -> bool:
    """Tell whether a text contains a quote word for word, ignoring case, spacing and punctuation."""
    return bool(quoted := words(quote)) and f" {' '.join(quoted)} " in f" {' '.join(words(text))} "


def places_of(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each occurrence of a quote, ignoring case, spacing and punctuation."""
    if quotes(quote, text):
        quote_words = words(quote)
        pairs = [(word, match) for match in _WORD.finditer(text) for word in words(match[0])]
        text_words = [word for word, _ in pairs]
        matches = [match for _, match in pairs]
        for at in (
            at
            for at, word in enumerate(text_words)
            if word == quote_words[0] and text_words[at : at + len(quote_words)] == quote_words
        ):
            yield matches[at].start(), matches[at + len(quote_words) - 1].end()


def sentences_around(text: str, part: tuple[int, int]) -> tuple[int, int]:
    """Return the start and the end of the whole sentences that hold a part of a text."""
    start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, part[0])), default=0)
    after = _SENTENCE_END.search(text, part[1])
    return start, after.start() if after else len(text)


def adds_nothing(new: str, known: str) -> bool:
    """Tell whether `new` only repeats `known`, or one sentence of it.

    That text must have all the words of `new` in order, at most twice as many words, and no negation that `new` lacks.
    Filler words are ignored.
    """
    wanted = gist(new)
    return bool(wanted) and any(_says_the_same(gist(passage), wanted) for passage in (known, *sentences(known)))


def _says_the_same(passage: list[str], wanted: list[str]) -> bool:
    remaining = iter(passage)
    is_close = len(passage) <= 2 * len(wanted) and NEGATIONS.intersection(passage) <= set(wanted)
    # `in` consumes the iterator up to the word that it finds, so the words must appear in this order.
    return is_close and all(word in remaining for word in wanted)
