"""Hiding secrets in text that is about to be stored.

A secret is known by its shape, or by its place together with its value. Looking random is never enough, so commit
hashes and ids are kept. Each pattern either cannot fail once begun or gives up within a bounded stretch, which keeps
the time linear.
"""

import re

from memorytalk.base.masking import blocks, commands, names, shapes
from memorytalk.base.masking.values import MASK, Span
from memorytalk.base.text import printable, tidy

__all__ = ["MASK", "mask", "sanitized", "secret_lines"]

# In pasted output, one would hide the start of a secret.
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
# Most of an event's fields. No key is this short.
_LONE_NAME = re.compile(r"\w{0,15}", re.ASCII)
_MOST_PASSES = 8


def mask(text: str) -> str:
    """Masking one secret can bring another within a rule's reach, so it goes on until nothing changes."""
    if _LONE_NAME.fullmatch(text):
        return text
    for _ in range(_MOST_PASSES):
        plain = _COLOUR.sub("", text)
        pieces, kept_from = [], 0
        for start, end in _secrets(plain):
            pieces += [plain[kept_from:start], MASK]
            kept_from = end
        if (masked := "".join([*pieces, plain[kept_from:]])) == text:
            return text
        text = masked
    return MASK  # Only text that was made for the purpose gets here.


def secret_lines(text: str) -> list[int]:
    """The lines, counted from 1, on which a secret or a private block starts."""
    text = _COLOUR.sub("", text)
    lines, line, counted_to = {}, 1, 0
    for start, _ in _secrets(text):
        line += text.count("\n", counted_to, start)
        lines[line], counted_to = True, start
    return list(lines)


def sanitized(text: str) -> str:
    """Fit to store or to pass on. Call it before cutting a text: half of a secret may no longer look like one."""
    return printable(mask(tidy(text))).strip()


def _secrets(text: str) -> list[Span]:
    """In order, and apart from each other."""
    # Searching this is much faster than ignoring case. Only the dotted İ would change its length.
    lower = text.replace("İ", "I").lower()
    spans: list[Span] = []
    for start, end in sorted(span for rules in (blocks, shapes, commands, names) for span in rules.find(text, lower)):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif text[start:end] != MASK:
            spans.append((start, end))
    return spans
