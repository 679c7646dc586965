"""What we add to a prompt, and what a person asks in one to have remembered."""

import re

from memorytalk.base.actor import Actor

AUTOMATIC_PREFIX = "[memory.talk]"
HOW_TO_END = "When this is done, or cannot be, call the memory_talk `finish` tool with the outcome and a summary."
_NOT_THEIR_WORDS = re.compile(r"^ {0,3}(```|~~~).*?(^ {0,3}\1|\Z)|^ {0,3}>[^\n]*", re.MULTILINE | re.DOTALL)
_REQUEST = re.compile(
    r"(?:^[ \t*-]{0,8}|(?<=[.!?] )|(?<=[。！？，]))"
    r"(?P<quote>(?:please |also,? |请)?(?:remember|记住) ?[:：]\s*(?P<content>\S.*))",
    re.IGNORECASE | re.MULTILINE,
)


def requests_in(prompt: str) -> list[tuple[str, str]]:
    """Each thing to remember, with the words that asked for it."""
    found = _REQUEST.finditer(_NOT_THEIR_WORDS.sub("", prompt))
    return [(match["content"].strip(), match["quote"].strip()) for match in found]


def as_relayed(prompt: str, by: Actor) -> str:
    """From an agent, such a request must not pass for a person's."""
    return (
        f"{AUTOMATIC_PREFIX} From {by.credit}:\n{prompt}"
        if by.is_agent and not prompt.startswith(AUTOMATIC_PREFIX) and requests_in(prompt)
        else prompt
    )
