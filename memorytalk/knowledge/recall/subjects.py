"""Find the words that say what a prompt is about.

Most prompts steer a task that is under way, as "go ahead" and "commit and push" do. Their words are in every project's
documents, so matching on them brings only noise.
"""

import re
from functools import cache, lru_cache
from pathlib import Path

from memorytalk.base.terms import is_unspaced, topic_terms
from memorytalk.knowledge.recall.stems import stem

# Of a long prompt, only this many characters, and then this many terms, are taken from each end.
_END_CHARACTERS, _END_TERMS = 2000, 24
# This matches the noise in pasted text: URLs, hashes, and the frames and stock phrases of a stack trace.
_PASTED = re.compile(
    r"""https?://\S+ | \b(?=[a-f]*\d)[0-9a-f]{7,}\b | \[(Image|Pasted\ text)\ \#\d+[^\]]*\]
    | ^\s*File\ "[^"]*(-packages|/lib/python|<frozen)[^\n]*(\n\ {4}.*)*
    | ^\s*at\ .*(node_modules|node:|java\.base).* | ^\s*File\ "[^"]*/ | ,\ line\ \d+,\ in\ (<module>)?
    | Traceback\ \(most\ recent\ call\ last\) | During\ handling\ of\ the\ above.* | The\ above\ exception\ was.*""",
    re.VERBOSE | re.MULTILINE,
)
_CONTRACTION = re.compile(r"(?<=\w)n?['’](t|s|d|ll|re|ve|m)\b", re.IGNORECASE)


def without_boilerplate(prompt: str) -> str:
    """Return a prompt without URLs, hashes and stack frames.

    The middle of a long prompt is dropped too. It is usually pasted text, and the request comes before or after that.
    """
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    return _PASTED.sub(" ", prompt)


@lru_cache(maxsize=256)
def subject_of(prompt: str) -> list[str]:
    """Return the terms that name a prompt's subject. Nothing is recalled for a prompt that has none."""
    english, chinese = _everyday_words()
    text = chinese.sub(" ", _CONTRACTION.sub("", without_boilerplate(prompt)))
    terms = (term for term in topic_terms(text) if not (term.isdecimal() and len(term) < 3))
    subject = [term for term in terms if is_unspaced(term) or stem(term) not in english]
    return subject[:_END_TERMS] + subject[_END_TERMS:][-_END_TERMS:]


@cache
def _everyday_words() -> tuple[frozenset[str], re.Pattern[str]]:
    """Return the words that name no subject: the English ones as stems, and the Chinese ones as a pattern."""
    lines = Path(__file__).with_name("everyday_words.txt").read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    chinese = sorted(filter(is_unspaced, words), key=len, reverse=True)
    return frozenset(stem(word) for word in words if word.isascii()), re.compile("|".join(chinese))
