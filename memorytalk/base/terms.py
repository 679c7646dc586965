"""Split text into search terms, in the same way for documents and queries.

SQLite's full-text search (FTS5) stems English words, but cannot split identifiers or Chinese. That is done here.
"""

import operator
import re
import unicodedata

# Scripts that are written without spaces, or whose words take endings without one: Chinese, Japanese, Korean, Thai.
_UNSPACED = "\u0e00-\u0e7f\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = f"{_LETTER}++"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|({_WORD})(\+\+|#(?!\w))?")
# Match only from the start of a word. Otherwise a long word, such as pasted hex, is scanned again from each letter.
_COMPOUND = re.compile(rf"(?<!{_LETTER}){_WORD}(?:[-_./:]+{_WORD})+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SYMBOLS = {"++": "plusplus", "#": "sharp"}
_PUNCTUATION = ".,:;!?()[]{}<>'\"`*_|/=-"

_CHINESE_FUNCTION_WORDS = frozenset("的了吗呢吧啊什么怎是我你他她们这那请")
STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can could d did do does
    doing during each for from had has have having he her here hers him his how i if in into is it its just ll m me
    might more most my no nor not of on or other our ours re s she should so some such t than that the their theirs them
    then there these they this those through to too until us ve very was we were what when where which while who whom
    whose why will with would you your yours""".split()  # noqa: SIM905
)


def normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def document_terms(text: str) -> str:
    return " ".join(_terms(normal(text)))


def query_terms(query: str) -> list[str]:
    """Return a query's words and phrases, free of any character that FTS5 would read as syntax."""
    query = normal(query)
    terms = list(dict.fromkeys(_terms(query)))
    # Add `lib/io.py` as a phrase too, so that an exact match ranks above its scattered parts.
    phrases = [document_terms(compound) for compound in _COMPOUND.findall(query) if len(compound) < 200]
    meaningful = [term for term in terms if term not in STOP_WORDS and term not in _CHINESE_FUNCTION_WORDS]
    return list(dict.fromkeys(meaningful + phrases)) or terms


def unfinished_word(query: str) -> str:
    """Return the query's last word if the user may still be typing it, or else ""."""
    found = re.search(f"{_LETTER}{{2,}}$", normal(query[-40:]))
    return found[0].casefold() if found else ""


def terms_for_start(start: str) -> list[str]:
    """Return the terms that match a partly typed word.

    The index holds stems, which may be shorter than what was typed, so shorter prefixes are included. A final y is
    dropped, because the stemmer would turn it into an i.
    """
    shorter = [start[:length] for length in range(max(5, len(start) - 4), len(start)) if start.isalpha()]
    return [*(re.sub("y$", "*", stem) for stem in shorter), start.removesuffix("y") + "*"]


def topic_terms(query: str) -> list[str]:
    """Return the terms that carry a query's topic, without stop words, single characters or Chinese function words."""
    terms = (term for term in dict.fromkeys(_terms(normal(query))) if len(term) > 1 and term not in STOP_WORDS)
    return [term for term in terms if not _CHINESE_FUNCTION_WORDS.intersection(term)]


def is_mostly_unspaced(text: str) -> bool:
    """Tell whether text is mostly in a script such as Chinese. One such character counts as three letters."""
    start = text[:2000]
    return not start.isascii() and sum(map(len, re.findall(f"[{_UNSPACED}]+", start))) * 4 > len(start)


def is_unspaced(term: str) -> bool:
    return re.match(f"[{_UNSPACED}]", term) is not None


def _terms(text: str) -> list[str]:
    terms: list[str] = []
    for chunk in text.split():
        # Most chunks are one plain word, perhaps with punctuation at an end. Skipping `_split` for them saves most of
        # the time.
        word = chunk.strip(_PUNCTUATION)
        if word.isascii() and word.isalnum() and (word.islower() or word[1:].islower()):
            terms.append(word.lower())
        elif word:
            terms += _split(chunk)
    return terms


def _split(text: str) -> list[str]:
    """Split identifiers at changes of case, and unspaced scripts into single characters and overlapping pairs."""
    terms: list[str] = []
    for unspaced_run, word, symbol in _PIECE.findall(text):
        if unspaced_run:
            terms += unspaced_run  # This adds each character as a term.
            terms += map(operator.add, unspaced_run, unspaced_run[1:])
            continue
        terms.append(word.casefold())
        if symbol:
            terms.append(word.casefold() + _SYMBOLS[symbol])
        if not word.islower() and len(parts := _CAMEL_CASE_BOUNDARY.split(word)) > 1:
            terms += map(str.casefold, parts)
    return terms
