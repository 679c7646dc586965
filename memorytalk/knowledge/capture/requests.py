"""Finding what a person asked to have remembered."""

import re

from memorytalk.knowledge.memories.drafts import CONTENT_CHARACTERS

_NOT_THEIR_WORDS = re.compile(r"^ {0,3}(```|~~~).*?(^ {0,3}\1|\Z)|^ {0,3}>[^\n]*", re.MULTILINE | re.DOTALL)
_REQUEST = re.compile(
    r"(?:^[ \t*-]{0,8}|(?<=[.!?] )|(?<=[。！？，]))"
    r"(?P<quote>(?:please |also,? |请)?(?:remember|记住) ?[:：]\s*(?P<content>\S.*))",
    re.IGNORECASE | re.MULTILINE,
)


def requests_in(prompt: str) -> list[tuple[str, str]]:
    """Each thing to remember, with the words that asked for it."""
    found = _REQUEST.finditer(_NOT_THEIR_WORDS.sub("", prompt))
    return [(match["content"][:CONTENT_CHARACTERS].strip(), match["quote"].strip()) for match in found]
