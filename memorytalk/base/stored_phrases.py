"""Recognize our own sentences in text that is stored as plain English, so that the page can translate them.

Rewording one of these sentences leaves the texts that were stored earlier in English.
"""

import re
from collections.abc import Callable
from functools import cache
from inspect import signature

from memorytalk.base.phrases import Phrase, combined

# A sentence is a function that makes a phrase from its arguments, all of which are strings.
Sentence = Callable[..., Phrase]
_ARGUMENT = "\0"
# These are the sentences that say how the start of a work went: its set-up's own lines, and the errors that stop it.
START_SENTENCES: list[Sentence] = []


def start_sentence(sentence: Sentence) -> Sentence:
    """Mark a sentence that may be stored in a set-up's output, or as the reason why a work could not start."""
    START_SENTENCES.append(sentence)
    return sentence


def with_phrase(text: str, *sentences: Sentence, label: str = "") -> str:
    """Return the same text, with a line that consists of `label` and one of the sentences turned into a phrase."""
    if isinstance(text, Phrase):
        return text
    for sentence in sentences:
        if found := _pattern(sentence, label).search(text):
            return combined("{}{}{}", text[: found.start(1)], sentence(*found.groups()[1:]), text[found.end() :])
    return text


@cache
def _pattern(sentence: Sentence, label: str) -> re.Pattern[str]:
    sample = sentence(*[_ARGUMENT] * len(signature(sentence).parameters))
    return re.compile(f"^{re.escape(label)}({re.escape(sample).replace(_ARGUMENT, '(.+)')})$", re.MULTILINE)
