"""Recognize our own sentences in text that is stored as plain English, so that the page can translate them.

If you reword one of these sentences, the texts that were stored earlier no longer match it, and are shown in English.
"""

import re
from collections.abc import Callable
from functools import cache
from inspect import signature

from memorytalk.base.phrases import Phrase, combined

# A sentence is a function that makes a phrase from its arguments, all of which are strings.
Sentence = Callable[..., Phrase]
_ARGUMENT = "\0"
# These sentences say how the start of a work (a task) went. They are the lines that we add to the output of its set-up
# command, and the errors that prevent it from starting.
START_SENTENCES: list[Sentence] = []


def start_sentence(sentence: Sentence) -> Sentence:
    """Mark a sentence that may be stored in a set-up's output, or as the reason why a work could not start."""
    START_SENTENCES.append(sentence)
    return sentence


def with_phrase(text: str, *sentences: Sentence, label: str = "") -> str:
    """Make a stored text translatable, if one of its lines is `label` followed by one of the sentences.

    The result is the same English text, in which that sentence is a phrase.
    """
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
