"""The few sentences of a long text that bear most on a question."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from memorytalk.base.sources.documents import split_front_matter
from memorytalk.base.terms import document_terms
from memorytalk.base.text import tokens_in
from memorytalk.knowledge.recall.budget import clipped

_HEADING = re.compile(r"(?:[#=]+ +(\S.*)|(?:[=~^-]{3,} *\n)?(.+)\n[=~^-]{3,} *)(?:\n|$)")
_FENCE = re.compile(r"^ *```", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？\n])")
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ed|es|e|s)$")
_TOKENS = 170


@dataclass(frozen=True)
class Excerpt:
    heading: str
    text: str


def stem(term: str) -> str:
    """Rougher than the index's, which Python cannot call."""
    return _ENDING.sub("", term)


def stems(text: str) -> set[str]:
    return set(map(stem, set(document_terms(text).split())))


def excerpts(text: str) -> Iterator[Excerpt]:
    heading, held, fences = "", "", 0
    for block in re.split(r"\n\s*\n", split_front_matter(text)[1].strip() or text):
        if fences % 2 == 0 and (found := _HEADING.match(block)):  # In code, `#` starts a comment.
            if held.strip():
                yield Excerpt(heading, held.strip())
            heading, held, block = (found[1] or found[2]).strip(), "", block[found.end() :]
        fences += len(_FENCE.findall(block))
        for sentence in _SENTENCE_END.split(f"{block}\n"):
            if held.strip() and tokens_in(held + sentence) > _TOKENS:
                yield Excerpt(heading, held.strip())
                held = ""
            held += clipped(sentence, _TOKENS) if tokens_in(sentence) > _TOKENS else sentence
    if held.strip():
        yield Excerpt(heading, held.strip())


def best_excerpt(text: str, rarity: Mapping[str, float]) -> Excerpt:
    """`rarity` has the question's stems."""

    def worth(excerpt: Excerpt) -> float:
        words = f"{excerpt.heading} {excerpt.text}".casefold()
        return sum(weight for term, weight in rarity.items() if term in words)

    return max(excerpts(text), key=worth, default=Excerpt("", ""))
