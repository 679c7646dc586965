"""How a card words an answer, and whether two wordings give the same one."""

import re
from collections.abc import Mapping
from typing import Any

from memorytalk.base.terms import is_mostly_unspaced, normal, telling_terms
from memorytalk.base.text import fold, one_line
from memorytalk.base.text_comparison import NEGATIONS, words

_BARE_ANSWER = re.compile(r"(yes|no|是的?|不是?|否|不?要|不?可以|不?用|不?对)([,.!，。！]|$)", re.IGNORECASE)
# How the questions begin that memory.talk itself gives to a new issue. They never go into a card.
_MADE_UP_QUESTIONS = ("Is this still true: ", "Is this true: ", "是否仍然成立：", "是否属实：")
_SMALL_WORDS = frozenset(words("a an the at in on of to for is are be we use using 的 了 在 用 使 时"))


def question_about(title: str, text: str) -> str:
    """Make up the question for a dispute over a card, in the card's language."""
    return f"是否仍然成立：{title}？" if is_mostly_unspaced(text or title) else f"Is this still true: {title}?"


def asked_in(issue: Mapping[str, Any]) -> str:
    """Return the question in an issue's fields, unless it was made up."""
    question: str = issue.get("question", "")
    return "" if question.startswith(_MADE_UP_QUESTIONS) else question


def card_body(question: str, title: str, claim: str, reason: str) -> str:
    """Word a decision. The question comes first, because an answer such as "On upload" says nothing alone."""
    if not question and _BARE_ANSWER.match(claim):
        question = title if title.endswith(("?", "？")) else f"{title}:"
    # A claim may be a card's earlier text, which has its question and its reason already.
    answer = claim if question and _plain(claim).startswith(_plain(question)) else f"{question} {claim}".strip()
    return answer if _plain(reason) in _plain(answer) else f"{answer}\n\n{reason}"


def answer_in(text: str, question: str) -> str:
    """Return a card's text without its question and its reason, ready for comparing."""
    asked = one_line(fold(normal(question)))
    paragraphs = (one_line(each) for each in fold(normal(text)).strip().split("\n\n"))
    first = next(paragraphs)
    return _plain(first.removeprefix(asked) or next(paragraphs, first))


def is_same_text(one: str, other: str) -> bool:
    """Letter case, spacing and the closing punctuation do not count."""
    return _plain(one) == _plain(other)


def says(text: str, claim: str, question: str) -> bool:
    """Whether the text opens with this claim, as a whole clause."""
    said, claimed = answer_in(text, question), answer_in(claim, question)
    return bool(claimed) and re.match(rf"{re.escape(claimed)}($|[,.;:!] |[,;。])", said) is not None


def restates(one: str, other: str, question: str) -> bool:
    """Whether two claims look like one option: one has all the words of the other, and negates nothing more."""
    fewer, more = sorted((_key_words(answer_in(each, question)) for each in (one, other)), key=len)
    return bool(fewer) and fewer <= more and not (more - fewer) & NEGATIONS


def is_same_matter(title: str, text: str, question: str, *options: str) -> bool:
    """Guess whether a decision is about a card that has no question of its own.

    It is if they share a word beyond the title, or if the question asks about little but the title.
    """
    named, said, asked, offered = map(_topics, (title, text, question, " ".join(options)))
    return bool((said - named) & (asked | offered)) or (bool(asked & named) and len(asked - named) <= 1)


def _plain(text: str) -> str:
    return one_line(fold(normal(text))).rstrip(" .!?。") or text.strip()


def _key_words(claim: str) -> set[str]:
    """A small word counts at the end, as in "Plan A" and "Logging on"."""
    found = words(claim)
    return {word.removesuffix("s") for word in [*(w for w in found[:-1] if w not in _SMALL_WORDS), *found[-1:]]}


def _topics(text: str) -> set[str]:
    """Five letters stand for a word, so that "cache" and "cached" are one."""
    return {term[:5].removesuffix("s") for term in telling_terms(text)}
