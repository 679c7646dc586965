"""Compose the text of a decided card, and guess whether two differently worded answers mean the same."""

import re
from collections.abc import Mapping
from typing import Any

from memorytalk.base.terms import is_mostly_unspaced, normal, topic_terms
from memorytalk.base.text import fold, one_line
from memorytalk.base.text_comparison import NEGATIONS, words

_BARE_ANSWER = re.compile(r"(yes|no|是的?|不是?|否|不?要|不?可以|不?用|不?对)([,.!，。！]|$)", re.IGNORECASE)
# These prefixes mark the questions that memory.talk generates for a new issue. Such a question never goes into a card.
_GENERATED_QUESTIONS = ("Is this still true: ", "Is this true: ", "是否仍然成立：", "是否属实：")
_STOP_WORDS = frozenset(words("a an the at in on of to for is are be we use using 的 了 在 用 使 时"))


def question_about(title: str, text: str) -> str:
    """Generate the question for a dispute over a card, in the card's language."""
    return f"是否仍然成立：{title}？" if is_mostly_unspaced(text or title) else f"Is this still true: {title}?"


def asked_in(issue: Mapping[str, Any]) -> str:
    """Return the question in an issue's fields, or an empty string if it was generated."""
    question: str = issue.get("question", "")
    return "" if question.startswith(_GENERATED_QUESTIONS) else question


def card_body(question: str, title: str, claim: str, reason: str) -> str:
    """Compose a decided card's text. The question comes first, as an answer such as "On upload" is unclear alone."""
    if not question and _BARE_ANSWER.match(claim):
        question = title if title.endswith(("?", "？")) else f"{title}:"
    # A claim may be a card's earlier text, which has its question and its reason already.
    has_question = question and _comparable(claim).startswith(_comparable(question))
    answer = claim if has_question else f"{question} {claim}".strip()
    return answer if _comparable(reason) in _comparable(answer) else f"{answer}\n\n{reason}"


def answer_in(text: str, question: str) -> str:
    """Return a card's text without its question and its reason, ready for comparing."""
    folded_question = one_line(fold(normal(question)))
    paragraphs = (one_line(each) for each in fold(normal(text)).strip().split("\n\n"))
    first = next(paragraphs)
    return _comparable(first.removeprefix(folded_question) or next(paragraphs, first))


def is_same_text(one: str, other: str) -> bool:
    """Compare two texts, ignoring letter case, spacing and closing punctuation."""
    return _comparable(one) == _comparable(other)


def begins_with_claim(text: str, claim: str, question: str) -> bool:
    """Return whether the text's answer begins with the claim, as a whole clause."""
    answer, claimed = answer_in(text, question), answer_in(claim, question)
    return bool(claimed) and re.match(rf"{re.escape(claimed)}($|[,.;:!] |[,;。])", answer) is not None


def restates(one: str, other: str, question: str) -> bool:
    """Guess whether two claims are the same option: one contains all the other's key words, and adds no negation."""
    fewer_words, more_words = sorted((_key_words(answer_in(each, question)) for each in (one, other)), key=len)
    return bool(fewer_words) and fewer_words <= more_words and not (more_words - fewer_words) & NEGATIONS


def is_same_matter(title: str, text: str, question: str, *options: str) -> bool:
    """Guess whether a decision is about a card that has no question of its own.

    The guess is yes if the card's text shares a word with the question or the options, not counting the words of the
    title. It is also yes if the question uses words of the title and at most one other.
    """
    in_title, in_text, in_question, in_options = map(_topics, (title, text, question, " ".join(options)))
    if (in_text - in_title) & (in_question | in_options):
        return True
    return bool(in_question & in_title) and len(in_question - in_title) <= 1


def _comparable(text: str) -> str:
    return one_line(fold(normal(text))).rstrip(" .!?。") or text.strip()


def _key_words(claim: str) -> set[str]:
    """Return a claim's words without stop words. The last word always counts, as in "Plan A" and "Logging on"."""
    all_words = words(claim)
    return {word.removesuffix("s") for word in [*(w for w in all_words[:-1] if w not in _STOP_WORDS), *all_words[-1:]]}


def _topics(text: str) -> set[str]:
    """Return a text's significant terms, cut to five letters so that "cache" and "cached" match."""
    return {term[:5].removesuffix("s") for term in topic_terms(text)}
