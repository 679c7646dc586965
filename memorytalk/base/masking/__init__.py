"""Mask secrets in text that is about to be stored.

A secret is recognised by its format, or by its context together with its value. Looking random is never enough, so
commit hashes and ids remain. Each pattern either cannot fail once it has begun to match, or gives up within a bounded
length, so the time is linear.
"""

import re

from memorytalk.base.masking import blocks, commands, names, shapes
from memorytalk.base.masking.values import MASK, Span
from memorytalk.base.text import printable, tidy, without_colours

__all__ = ["MASK", "mask", "sanitized", "secret_lines"]

# A shortcut for the many texts that are one short word, such as most fields of an event. No secret key is that short.
_LONE_NAME = re.compile(r"\w{0,15}", re.ASCII)
_MOST_PASSES = 8


def mask(text: str) -> str:
    """Replace each secret with `[masked]`. Masking one can expose another, so this repeats until nothing changes."""
    if _LONE_NAME.fullmatch(text):
        return text
    for _ in range(_MOST_PASSES):
        plain = without_colours(text)  # A colour code in pasted output would hide the start of a secret.
        pieces, copy_from = [], 0
        for start, end in _secrets(plain):
            pieces += [plain[copy_from:start], MASK]
            copy_from = end
        if (masked := "".join([*pieces, plain[copy_from:]])) == text:
            return text
        text = masked
    return MASK  # Only deliberately crafted text gets here.


def secret_lines(text: str) -> list[int]:
    """Return the numbers, counted from 1, of the lines on which a secret or a private block starts."""
    text = without_colours(text)
    lines = []
    line, counted_to = 1, 0
    for start, _ in _secrets(text):
        line += text.count("\n", counted_to, start)
        lines.append(line)
        counted_to = start
    return list(dict.fromkeys(lines))


def sanitized(text: str) -> str:
    """Mask and clean a text, so that it can be stored or passed on.

    Call this before cutting a text, because half of a secret may no longer look like one.
    """
    return printable(mask(tidy(text))).strip()


def _secrets(text: str) -> list[Span]:
    """Return the spans of all secrets in order, with overlapping ones merged."""
    # Searching a lower-case copy is much faster than ignoring case. The copy must have the same offsets, and İ is the
    # only letter whose lower case is longer.
    lower = text.replace("İ", "I").lower()
    spans: list[Span] = []
    for start, end in sorted(span for rules in (blocks, shapes, commands, names) for span in rules.find(text, lower)):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif text[start:end] != MASK:
            spans.append((start, end))
    return spans
